"""What the labels of several files show when they are seen together."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import Factory, define, evolve

from alframe.text.documents import Document
from alframe.text.notes import logger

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
        remedy = "If nobody looked for those, give the files to `alframe init`, which keeps them unknown."
        self._warn_of_jobs("and each is read as having none of the others'", remedy)

    def narrowed(self, documents: Iterable[tuple[str, Document]]) -> Iterator[Document]:
        """The documents of each file. One that was labelled for another job speaks only of its own labels."""
        remedy = "If each was labelled for all, join them first with `alframe convert`."
        by_file = self._warn_of_jobs("so each tells only of its own", remedy)
        for file, document in documents:
            if file in by_file and (said := document.said()):
                yield document.saying(
                    [evolve(one, labels=by_file[file]) if one.labels is None else one for one in said]
                )
            else:
                yield document

    def _warn_of_jobs(self, outcome: str, remedy: str) -> dict[str, frozenset[str]]:
        """Warns if there are several jobs, and gives each file's job's labels. Files that share a label are of one."""
        jobs: list[frozenset[str]] = []
        for labels in self._by_file.values():
            joined = frozenset(labels).union(*(job for job in jobs if job & labels))
            jobs = [*(job for job in jobs if not job & labels), joined]
        if len(jobs) < 2:
            return {}
        by_file = {file: next(job for job in jobs if job & labels) for file, labels in self._by_file.items()}
        files = _few([f"{file} ({_few(sorted(labels))})" for file, labels in by_file.items()])
        logger.warning("These files have no label in common, %s: %s. %s", outcome, files, remedy)
        return by_file


def _few(items: list[str]) -> str:
    return ", ".join(items[:SHOWN]) + (f", and {len(items) - SHOWN} more" if len(items) > SHOWN else "")
