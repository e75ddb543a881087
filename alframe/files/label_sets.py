"""What the labels of several files show when they are seen together."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import Factory, define, evolve

from alframe.notes import logger
from alframe.text.documents import Document

SHOWN = 3


@define
class LabelSets:
    """Gathers each file's labels as its documents pass."""

    labels: set[str] = Factory(set)
    _by_file: dict[str, set[str]] = Factory(lambda: defaultdict(set))

    def add(self, file: str, document: Document) -> None:
        for span in document.spans:
            self._by_file[file].add(span[2])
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
        if by_file := self._labels_of_jobs():
            logger.warning(
                "These files have no label in common, and each is read as having none of the others': %s. "
                "If nobody looked for those, give the files to `alframe init`, which keeps them unknown.",
                _described(by_file),
            )

    def narrowed(self, documents: Iterable[tuple[str, Document]]) -> Iterator[Document]:
        """The documents of each file. One that was labelled for another job speaks only of its own labels."""
        if by_file := self._labels_of_jobs():
            logger.warning(
                "These files have no label in common, so each tells only of its own: %s. "
                "If each was labelled for all, join them first with `alframe convert`.",
                _described(by_file),
            )
        for file, document in documents:
            if file in by_file and (said := document.said()):
                yield document.saying(
                    [evolve(one, labels=by_file[file]) if one.labels is None else one for one in said]
                )
            else:
                yield document

    def _labels_of_jobs(self) -> dict[str, frozenset[str]]:
        """Files that share a label, directly or through others, are of one job. With one job, nothing is narrowed."""
        jobs: list[frozenset[str]] = []
        for labels in self._by_file.values():
            joined = frozenset(labels).union(*(job for job in jobs if job & labels))
            jobs = [*(job for job in jobs if not job & labels), joined]
        job_of = {label: job for job in jobs for label in job}
        return {file: job_of[min(labels)] for file, labels in self._by_file.items()} if len(jobs) > 1 else {}


def _described(by_file: dict[str, frozenset[str]]) -> str:
    return _few([f"{file} ({_few(sorted(labels))})" for file, labels in by_file.items()])


def _few(items: list[str]) -> str:
    return ", ".join(items[:SHOWN]) + (f", and {len(items) - SHOWN} more" if len(items) > SHOWN else "")
