"""What a file that is added means for the labels that a project has."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrs import evolve

from alframe.project.layout import Layout
from alframe.project.log.entries import IMPORT, Entry
from alframe.project.log.store import digest_of
from alframe.project.state import State
from alframe.text.documents import Document
from alframe.text.ranges import Range, RangeIndex, merge_ranges, subtract_ranges
from alframe.text.statements import Mention, Statement


class _Copy(NamedTuple):
    """A sentence of a new text, and how much further on it lies in an earlier one."""

    start: int
    end: int
    shift: int


def relabelled(project: State, document: int, said: Statement) -> list[Statement]:
    """Where spans are flat, a file's span takes the place of an earlier file's on just the same words.

    That holds even if the file says nothing about the earlier label, as when it mends a mistyped one.
    """
    if said.labels is None or said.source.is_guess or project.task.nested:
        return []
    earlier = [entry.statement for entry in _imported(project, document)]
    stood = project.standing.resolved(earlier).spans if earlier else []
    old = {span[:2]: span.label for span in stood if not said.looks_for(span.label)}
    if not (spans := [span for span in said.spans if span[:2] in old]):
        return []
    labels = frozenset(label for span in spans for label in (span.label, old[span[:2]]))
    return [Statement(said.source, merge_ranges(spans), spans, labels, seen=said.seen)]


def for_earlier_versions(
    project: State, digests: Collection[bytes], given: Sequence[Document], split: Sequence[Document]
) -> dict[int, list[Statement]]:
    """What new texts say of the passages that they share with labelled ones, by the numbers of those.

    A corrected file that gained or lost a word is a new text. Without this, its mistakes would stay in the old one.
    A sentence is shared if the one before or after it is too, since alone it may mean something else.
    `digests` are those of all the new texts, of which `given` has those with answers.
    """
    documents = project.texts.documents
    earlier = [n for n in project.spoken_of() if _imported(project, n) and digest_of(documents[n].text) not in digests]
    if not earlier:
        return {}
    layout, pairs = Layout(split), dict[tuple[str, ...], tuple[int, Sequence[Range]]]()
    for number, document in enumerate(given):
        if _answers(document):
            pairs |= {words: (number, places) for words, places in _neighbours(layout, number)}
    statements = defaultdict[int, list[Statement]](list)
    for old in earlier if pairs else ():
        copies = defaultdict[int, dict[Range, _Copy]](dict)
        for words, places in _neighbours(project.layout, old):
            new, theirs = pairs.get(words, (0, ()))
            for place, (start, end) in zip(places, theirs, strict=False):
                copies[new][place] = _Copy(start, end, place[0] - start)
        for new, shared in copies.items():
            statements[old] += [_copied(said, shared.values()) for said in _answers(given[new])]
    return statements


def beyond_own_answers(project: State, document: int, said: Statement) -> Statement:
    """A person's labels in a file, less the places that they have answered here. The file may be an old export."""
    log = project.log
    given = [entry for entry in log.of_document(document) if entry.is_given and entry.statement.source == said.source]
    if not given or document not in project.layout:
        return said
    found, holes = RangeIndex(said.spans), list[Range]()
    for entry in (entry for entry in given if entry.kind == "answer" and not log.is_undone(entry.id)):
        if all(entry.statement.looks_for(span.label) for span in found.touching(entry.start, entry.end)):
            holes += entry.statement.ranges
    dropped = {span for hole in holes for span in found.touching(*hole)}
    spans = [span for span in said.spans if span not in dropped]
    text, left = project.texts.documents[document].text, subtract_ranges(said.ranges, [*holes, *dropped])
    return evolve(said, ranges=[place for place in left if text[slice(*place)].strip()], spans=spans, seconds=0)


def _imported(project: State, document: int) -> list[Entry]:
    entries = project.log.of_document(document)
    return [entry for entry in entries if entry.origin == IMPORT and not entry.statement.source.is_guess]


def _answers(document: Document) -> list[Statement]:
    return [said for said in document.said() if not said.source.is_guess]


def _neighbours(layout: Layout, document: int) -> Iterator[tuple[tuple[str, ...], Sequence[Range]]]:
    """The words and the places of each two sentences that follow each other."""
    text = layout.documents[document].text
    for places in pairwise(map(layout.extent, layout.sentences(document))):
        yield tuple(text[start:end] for start, end in places), places


def _copied(said: Statement, copies: Collection[_Copy]) -> Statement:
    read, found = RangeIndex(merge_ranges(said.ranges)), RangeIndex(said.spans)
    ranges, spans = [], []
    for first, last, shift in copies:
        there = found.touching(first, last)
        if all(first <= span[0] and span[1] <= last for span in there):
            ranges += [(max(start, first) + shift, min(end, last) + shift) for start, end in read.touching(first, last)]
            spans += [
                Mention(span[0] + shift, span[1] + shift, span[2], identifier=getattr(span, "identifier", None))
                for span in there
            ]
    return evolve(said, ranges=ranges, spans=spans, suggested=(), seconds=0)
