"""What a file that is added means for the labels that a project has."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from alframe.project.layout import Layout
from alframe.project.log.entries import IMPORT, Entry
from alframe.project.state import State
from alframe.text.documents import Document
from alframe.text.ranges import Range, RangeIndex, merge_ranges, subtract_ranges
from alframe.text.statements import Mention, Statement

TELLING_SPANS = 100  # files with this many spans were not labelled for a label that they never use
MOST_SLIPS = 9  # the spans that a correction may drop along with their label


class _Copy(NamedTuple):
    """A sentence of a new text, and how much further on it lies in an earlier one."""

    start: int
    end: int
    shift: int


def unsought_labels(
    project: State, said: Iterable[tuple[int, Statement]], used: Counter[str], others: Collection[str]
) -> list[str]:
    """The labels that some files say nothing about. The files may correct earlier ones, or be for other labels.

    They make the statements `said` about numbered documents. They have so many spans of the labels `used`, and some
    of `others`, which the project lacks.
    """
    if not (unused := [name for name in project.labels.names if name not in used]):
        return []
    marked = defaultdict[int, set[Range]](set)
    for number, statement in said:
        marked[number].update(span[:2] for span in statement.spans if span[2] not in others)
    dropped, corrected = set[tuple[int, Mention]](), set[str]()
    for number, places in marked.items():
        earlier = [entry.statement for entry in _imported(project, number)]
        for statement in project.standing.resolved(earlier).statements if earlier else ():
            for span in (span for span in statement.spans if span.label not in used):
                if span[:2] not in places:
                    dropped.add((number, span))
                if span[:2] in places or (used and all(map(statement.looks_for, used))):
                    corrected.add(span.label)
    is_telling = used.total() >= TELLING_SPANS or bool(others)
    if len(dropped) > MOST_SLIPS:
        return unused if is_telling else sorted({span.label for _, span in dropped})
    return [name for name in unused if is_telling and name not in corrected]


def for_earlier_versions(
    project: State, given: Sequence[Document], split: Sequence[Document]
) -> dict[int, list[Statement]]:
    """What new texts say of the sentences that they share with labelled ones, by the numbers of those.

    A corrected file that gained or lost a word is a new text. Without this, its mistakes would stay in the old one.
    """
    texts, documents = {document.text for document in given}, project.texts.documents
    earlier = [n for n, document in enumerate(documents) if _imported(project, n) and document.text not in texts]
    if not earlier:
        return {}
    layout, sentences = Layout(split), dict[str, tuple[int, Range]]()
    for number, document in enumerate(given):
        if _answers(document):
            sentences |= {words: (number, place) for words, place in _sentences(layout, number)}
    statements = defaultdict[int, list[Statement]](list)
    for old in earlier if sentences else ():
        copies = defaultdict(list)
        for words, place in _sentences(project.layout, old):
            if words in sentences:
                new, (start, end) = sentences[words]
                copies[new].append(_Copy(start, end, place[0] - start))
        for new, own in copies.items():
            # A sentence or two in common, such as a heading, do not make it a version.
            if 2 * sum(end - start for start, end, _ in own) > min(len(documents[old].text), len(given[new].text)):
                statements[old] += [_copied(said, own) for said in _answers(given[new])]
    return statements


def beyond_own_answers(project: State, document: int, said: Statement) -> Statement:
    """A person's labels in a file, less the places that they have answered here. The file may be an old export."""
    log = project.log
    own = [entry for entry in log.of_document(document) if entry.is_given and entry.statement.source == said.source]
    if not own or document >= len(project.texts.documents):
        return said
    found, holes = RangeIndex(said.spans), list[Range]()
    for entry in (entry for entry in own if entry.kind == "answer" and not log.is_undone(entry.id)):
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


def _sentences(layout: Layout, document: int) -> Iterator[tuple[str, Range]]:
    text = layout.documents[document].text
    return ((text[slice(*place)], place) for place in map(layout.extent, layout.sentences(document)))


def _copied(said: Statement, copies: Collection[_Copy]) -> Statement:
    read, found = RangeIndex(merge_ranges(said.ranges)), RangeIndex(said.spans)
    ranges, spans = [], []
    for first, last, shift in copies:
        there = found.touching(first, last)
        if all(first <= span[0] and span[1] <= last for span in there):
            ranges += [(max(start, first) + shift, min(end, last) + shift) for start, end in read.touching(first, last)]
            spans += [Mention(start + shift, end + shift, label) for start, end, label in there]
    return evolve(said, ranges=ranges, spans=spans, suggested=(), seconds=0)
