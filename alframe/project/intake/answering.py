"""People's answers. The log cannot be mended, so each is checked, and it keeps what was changed or confirmed."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from operator import index
from typing import Literal

from attrs import evolve, field, frozen

from alframe.errors import AlframeError
from alframe.project.intake.removing import check_numbers, check_present
from alframe.project.log.entries import Entry, Kind
from alframe.project.log.labels import checked_name
from alframe.project.state import State
from alframe.tags.schemes import check_known
from alframe.text.ranges import Range, RangeIndex, clusters, merge_ranges, overlap
from alframe.text.spans import Span
from alframe.text.statements import Mention, Source, Statement

DEALT = ("model", "starter", "word-list", "audit", "second-opinion", "finish")
ORIGINS = (*DEALT, "search", "review", "browse", "history", "document", "dispute")
LONGEST_ANSWER_SECONDS = 120  # more is a break, and does not count as work
SECONDS_A_CHARACTER = 0.2  # unless there was so much to read


@frozen
class Answer:
    """A person read these `ranges` of a document, and found these `spans`. Positions count characters."""

    person: str
    key: str = field(converter=str)  # chosen by the sender, so that a repeated request is stored once
    document: int
    ranges: Sequence[Range]
    spans: Sequence[Span] = ()
    labels: Collection[str] | None = None  # those that were looked for; None for all
    seen: int | None = None  # the last entry of the log when it was shown; None if nobody else's labels were
    origin: str = "model"  # how the question came up
    focus: Range | None = None
    suggested: Sequence[Span] = ()
    seconds: float = 0
    replaces: int | None = None  # the entry that it changes
    kind: Literal["answer", "skip"] = "answer"
    batch: str | None = None  # answers that share it are one action
    finishes: bool = False  # the document is then done
    unseen: Collection[int] = ()  # the person's own entries that were not shown, as when they were made in another tab


def record(project: State, answers: Sequence[Answer]) -> list[Entry]:
    project.bring_in(answer.document for answer in answers)
    with project.writing():
        for group in _in_groups(project, [answer for answer in answers if not project.log.with_key(answer.key)]):
            project.append([entry for answer in group for entry in _entries(project, answer)])
        entries = [_stored(project, answer.key) for answer in answers]
        for answer, entry in zip(answers, entries, strict=True):
            if not _could_be(project, answer, entry):
                raise key_in_use(answer.key)
    return entries


def set_finished(project: State, person: str, document: int, is_finished: bool) -> None:
    check_numbers(project, [document])
    project.bring_in([document])
    with project.acting():
        check_present(project, document)
        source = person_source(person)
        if (source.name in project.log.finishers.get(document, ())) != is_finished:
            kind: Kind = "finish" if is_finished else "reopen"
            project.append([Entry(kind, document, Statement(source, ()), uuid.uuid4().hex, "document")])


def person_source(person: str) -> Source:
    return Source(checked_name(person, "a person"), "person")


def key_in_use(key: str) -> AlframeError:
    return AlframeError(f"The key {key!r:.40} belongs to another answer. Give each its own key.")


def _in_groups(project: State, answers: Sequence[Answer]) -> Iterator[list[Answer]]:
    """An answer is compared with what stands, so one about the same words as another waits for that to be stored."""
    group: list[Answer] = []
    taken = defaultdict[int, list[Range]](list)  # by sentence
    for answer in answers:
        _check_place(project, answer)
        places = [(sentence, at) for at in answer.ranges for sentence in project.layout.touching(answer.document, *at)]
        if any(overlap(place, other) for sentence, place in places for other in taken[sentence]):
            yield group
            group = []
            taken.clear()
        group.append(answer)
        for sentence, place in places:
            taken[sentence].append(place)
    yield group


def _stored(project: State, key: str) -> Entry:
    entry = project.log.with_key(key)
    assert entry
    return entry


def _could_be(project: State, answer: Answer, entry: Entry) -> bool:
    """Whether the answer may be a repeat of this one. If not, storing its key once would lose it."""
    said, names = entry.statement, project.labels.current_names()  # a label may have changed between two tries
    spans = {(start, end, names[label]) for start, end, label in answer.spans if label in names}
    is_same = set(said.spans) <= spans and (entry.origin == "document" or spans <= {*said.spans, *said.kept})
    return (
        (entry.kind, said.source, entry.document) == (answer.kind, person_source(answer.person), answer.document)
        and (not said.ranges or any(overlap(place, said.extent) for place in answer.ranges))
        and (answer.kind == "skip" or is_same)
    )


def _check_place(project: State, answer: Answer) -> None:
    if not 0 <= answer.document < len(project.texts.documents):
        raise AlframeError(f"The project has no document {answer.document}. Reload the page.")
    check_present(project, answer.document)
    size = len(project.texts.documents[answer.document].text)
    if not len(answer.ranges) or any(not 0 <= start < end <= size for start, end in answer.ranges):
        raise AlframeError("The answer is about a range that the document does not have. Correct it.")


def _entries(project: State, answer: Answer) -> Iterator[Entry]:
    ranges = merge_ranges((index(start), index(end)) for start, end in answer.ranges)
    given = {Mention(*span, identifier=getattr(span, "identifier", None)) for span in answer.spans}
    spans = sorted(given) if answer.kind == "answer" else []
    check_known([*(answer.labels or ()), *(span.label for span in spans)], project.labels.names)
    for fault in _faults(project, answer, ranges, spans):
        raise AlframeError(f"The answer {fault}. Correct it, or reload the page.")
    longest = max(LONGEST_ANSWER_SECONDS, SECONDS_A_CHARACTER * sum(end - start for start, end in ranges))
    source, seen = person_source(answer.person), answer.seen
    if answer.replaces is not None and project.log.entry(answer.replaces).statement.source != source:
        seen = max(seen or 0, answer.replaces)
    suggested = [Mention(*span) for span in answer.suggested if span[2] in project.labels.id_of]
    seconds = min(answer.seconds, longest) if answer.seconds > 0 else 0
    said = Statement(source, ranges, spans, answer.labels, suggested, seconds, seen=seen)
    if answer.kind == "answer":
        said = _as_edit(project, answer, said)
    batch = answer.batch and f"{source.name}/{answer.batch}"
    entry = Entry(answer.kind, answer.document, said, answer.key, answer.origin, answer.focus, answer.replaces, batch)
    yield entry
    if answer.finishes:
        yield Entry(
            "finish", answer.document, Statement(source, ()), f"{answer.key}/done", "document", batch=entry.action
        )


def _as_edit(project: State, answer: Answer, said: Statement) -> Statement:
    """Compares an answer with what its author was shown."""

    def was_shown(entry: Entry) -> bool:
        if entry.id in answer.unseen:
            return False
        if said.seen is None:
            return entry.statement.source == said.source or entry.kind != "answer"
        return entry.statement.source == said.source or entry.id <= said.seen

    shown = project.standing.at(answer.document, *said.extent, heard=was_shown)
    if not shown.statements:
        return evolve(said, removed=[])
    read, given, undisputed = RangeIndex(said.ranges), RangeIndex(said.spans), set(shown.spans)
    there = [(span, other.source) for other in shown.statements for span in other.spans if read.touching(*span[:2])]
    # The author's own spans were stored when they were made. To leave someone else's is to confirm it.
    made = {span for span, source in there if source == said.source and span in undisputed}
    earlier = {span: span for span, _ in there}  # with its identifier, and the label that it had before any merge
    spans = sorted(earlier.get(span, span) for span in said.spans if span not in made)

    crowding = RangeIndex(() if project.task.nested else set(spans) - undisputed)

    def is_removed(span: Mention) -> bool:
        across = given.touching(*span[:2])
        is_judged = said.looks_for(span.label) and (read.holds(*span[:2]) or across)
        return span not in across and bool(is_judged or crowding.touching(*span[:2]))

    removed = list({(span, span.label_id): span for span, _ in there if is_removed(span)}.values())
    kept = sorted(map(earlier.__getitem__, earlier.keys() - {*spans, *removed}))
    # A sentence or a document that is confirmed has nothing but the person's marks, whichever those come to be.
    if answer.origin == "document" and project.task.spans:
        changed = RangeIndex([*spans, *removed])
        kept = [span for span in kept if changed.touching(*span[:2])]
    return evolve(said, spans=spans, removed=removed, kept=kept)


def _faults(project: State, answer: Answer, ranges: list[Range], spans: list[Mention]) -> Iterator[str]:
    """What is wrong with an answer. Each check may rely on those before it."""
    text, read = project.texts.documents[answer.document].text, RangeIndex(ranges)
    if answer.kind not in ("answer", "skip"):
        yield "is neither an answer nor a skip"
    if answer.origin not in ORIGINS:
        yield "has an unknown origin"
    if answer.focus and not read.holds(*answer.focus):
        yield "leaves out the words that were asked"
    if not 0 <= (answer.seen or 0) <= project.log.last:
        yield "is newer than the project"
    for start, end, label in spans:
        if answer.labels is not None and label not in answer.labels:
            yield f"has a span whose label was not looked for, {label!r}"
        if not read.holds(start, end):
            yield f"has a span outside its range, at {start}-{end}"
        if not text[start:end].strip():
            yield f"has a span with no word in it, at {start}-{end}"
    if not project.task.nested and _adds_overlap(project, answer.document, spans):
        yield "has spans that overlap"
    if answer.replaces is not None:
        replaced = project.log.entry(answer.replaces)
        if replaced.document != answer.document or replaced.kind not in ("answer", "skip"):
            yield "changes something other than an answer about this document"
    if not project.task.spans and answer.kind == "answer":
        yield from _faults_in_tags(project, answer, spans)


def _faults_in_tags(project: State, answer: Answer, spans: list[Mention]) -> Iterator[str]:
    tagged = [project.layout.flat(answer.document, *span[:2]) for span in spans]
    asked = range(*project.layout.flat(answer.document, *answer.focus)) if answer.focus else ()
    if any(end - start > 1 for start, end in tagged):
        yield "gives one tag to several words"
    if len(set(tagged)) < len(tagged):
        yield "gives a word two tags"
    if not {start for start, _ in tagged}.issuperset(asked):
        yield "leaves a word that was asked without a tag"


def _adds_overlap(project: State, document: int, spans: list[Mention]) -> bool:
    """A flat project may hold overlapping spans from a file, and an answer may keep those."""
    for start, end, group in (cluster for cluster in clusters(spans) if len(cluster[2]) > 1):
        there = {span for said in project.standing.at(document, start, end).statements for span in said.spans}
        if not there.issuperset(group):
            return True
    return False
