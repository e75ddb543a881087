"""What the labels of several files show when they are seen together."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from attrs import Factory, define, evolve

from alframe.notes import logger
from alframe.text.documents import Document

TELLING_SPANS = 100  # a file with so many would have met the other file's labels, had anyone looked for them
SHOWN = 3


@define
class LabelSets:
    """Counts each file's labels as its documents pass."""

    labels: set[str] = Factory(set)
    _counts: dict[str, Counter[str]] = Factory(lambda: defaultdict(Counter))

    def add(self, file: str, document: Document) -> None:
        counts = self._counts[file]
        for span in document.spans:
            counts[span[2]] += 1
            self.labels.add(span[2])

    def report_spellings(self) -> None:
        spellings: dict[str, list[str]] = defaultdict(list)
        for label in sorted(self.labels):
            spellings[unicodedata.normalize("NFKC", label).casefold().rstrip(".,;") or label].append(repr(label))
        if alike := [" and ".join(labels) for labels in spellings.values() if len(labels) > 1]:
            logger.warning(
                "Labels that differ only in case or form are kept apart: %s. If they are one, spell them alike.",
                _few(alike),
            )

    def report_other_jobs(self) -> None:
        if own := self._own_labels():
            logger.warning(
                "These files have no label in common, and each is read as having none of the others': %s. "
                "If nobody looked for those, give the files to `alframe init`, which keeps them unknown.",
                _described(own),
            )

    def narrowed(self, documents: list[tuple[str, Document]]) -> Iterator[Document]:
        """The documents of each file. One that was labelled for another job speaks only of its own labels."""
        if own := self._own_labels():
            logger.warning("These files have no label in common, so each tells only of its own: %s.", _described(own))
        for file, document in documents:
            if file in own and (said := document.said()):
                yield document.saying([evolve(one, labels=own[file]) if one.labels is None else one for one in said])
            else:
                yield document

    def _own_labels(self) -> dict[str, frozenset[str]]:
        large = {file: frozenset(counts) for file, counts in self._counts.items() if counts.total() >= TELLING_SPANS}
        sets = set(large.values())
        apart = {labels for labels in sets if any(map(labels.isdisjoint, sets))}
        return {file: labels for file, labels in large.items() if labels in apart}


def _described(own: dict[str, frozenset[str]]) -> str:
    return _few([f"{file} ({_few(sorted(labels))})" for file, labels in own.items()])


def _few(items: list[str]) -> str:
    return ", ".join(items[:SHOWN]) + (f", and {len(items) - SHOWN} more" if len(items) > SHOWN else "")
