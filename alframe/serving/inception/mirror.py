"""Keeps a project in line with the documents and annotations in INCEpTION."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from attrs import evolve

from alframe.errors import AlframeError
from alframe.project import Outside
from alframe.serving.inception.payloads import Train
from alframe.serving.served import ServedProject
from alframe.serving.service import fingerprint
from alframe.text.documents import Document
from alframe.text.ranges import Range, RangeIndex, intersect_ranges, merge_ranges
from alframe.text.statements import Source, Statement

TOOL, CURATOR = "inception/", "CURATION_USER"


class Mirror:
    """An answer is named after its layer, INCEpTION project, person, document and sentence."""

    def __init__(self, service: ServedProject) -> None:
        self._service, self._codec = service, service.registry.create("format", "xmi")
        self._taken: dict[str, bytes] = {}  # each document's fingerprint, which spares parsing it again

    def hear(self, asked: Train) -> None:
        """A request brings all of a person's documents, so what it lacks was deleted."""
        layer, feature = asked.metadata.layer, asked.metadata.feature
        of_layer = f"{TOOL}{layer}.{feature}/"
        prefix = f"{of_layer}{asked.metadata.project}/"
        given = {f"{prefix}{cas.user}/{cas.name}": cas for cas in asked.documents}
        digests = {name: fingerprint(cas.xmi) for name, cas in given.items()}
        people = tuple({f"{prefix}{cas.user}/" for cas in asked.documents})
        changed = {
            name: evolve(self._codec.document(cas.xmi, asked.type_system, layer, feature), meta={"id": cas.name})
            for name, cas in given.items()
            if self._taken.get(name) != digests[name]
        }
        answers = {
            f"{name}/{answer.statement.ranges[0][0]}": answer
            for name, document in changed.items()
            for answer in _answers(document, given[name].user)
        }

        def is_gone(name: str) -> bool:
            document = name.rpartition("/")[0]
            return name.startswith(people) and (document in changed or document not in given)

        with self._service.project() as project:
            if answers and not all(name.startswith(of_layer) for name in project.mirrored(TOOL)):
                raise AlframeError(f"This project learns from another layer than {layer}. Serve one for each layer.")
            self._service.take(answers, list(changed.values()), prefix=prefix, is_gone=is_gone)
            self._taken = {name: old for name, old in self._taken.items() if not name.startswith(people)} | digests


def _answers(document: Document, user: str) -> Iterator[Outside]:
    """One for each sentence with an annotation. INCEpTION does not say whether anybody has read the others."""
    answered = document.answered()
    spans, known = RangeIndex(answered.spans), RangeIndex(answered.labelled)
    starts, ends = [0], [len(document.text)]
    if document.tokens is not None and (firsts := document.sentences) is not None:
        starts, ends = document.tokens[firsts[:-1], 0].tolist(), document.tokens[firsts[1:] - 1, 1].tolist()

    def widened(start: int, end: int) -> Range:
        touched = slice(bisect_right(ends, start), bisect_left(starts, end))
        return min([start, *starts[touched]]), max([end, *ends[touched]])

    for start, end in merge_ranges(widened(*span[:2]) for span in spans.items):
        ranges = intersect_ranges([(start, end)], known.touching(start, end))
        statement = Statement(Source(user, "person"), ranges, spans.touching(start, end))
        yield Outside(document, statement, settles=user == CURATOR)
