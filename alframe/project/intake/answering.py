"""People's answers, withdrawals and undos. The log cannot be mended, so each is checked before it goes in."""

from collections.abc import Collection, Iterator, Sequence
from operator import index
from typing import Literal

from attrs import field, frozen

from alframe.errors import AlframeError
from alframe.project.intake.removing import check_present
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
    batch: str | None = None  # answers that share it are undone together


def record(project: State, answers: Sequence[Answer]) -> list[Entry]:
    if any(answer.document >= len(project.texts.documents) for answer in answers):
        project.refresh()  # another process may have added it
    with project.writing():
        project.append([_entry(project, answer) for answer in answers if not project.log.with_key(answer.key)])
        project.refresh(texts=False)
        entries = [_stored(project, answer.key) for answer in answers]
        for answer, entry in zip(answers, entries, strict=True):
            if not _could_be(project, answer, entry):
                raise _key_in_use(answer.key)
    return entries


def withdraw(project: State, person: str, number: int, key: str) -> Entry:
    with project.writing():
        if not project.log.with_key(key):
            if not project.log.stands(number):
                raise AlframeError("That answer was changed or withdrawn meanwhile. Reload the history.")
            project.append([taking_back("withdraw", project.log.entry(number), _source(person), key)])
    entry = _stored(project, key)
    if (entry.kind, entry.replaces) != ("withdraw", number):
        raise _key_in_use(key)
    return entry


def undo(project: State, person: str, key: str, number: int | None) -> list[Entry]:
    with project.writing():
        log, person = project.log, _source(person).name
        if repeated := log.with_key(key):
            if (repeated.kind, repeated.person) != ("undo", person):
                raise _key_in_use(key)
            undos = [entry for entry in log.by(person) if entry.kind == "undo" and entry.batch == repeated.batch]
            return [log.entry(entry.replaces or 0) for entry in undos]
        last = next(log.own(person), None) if number is None else log.entry(number)
        if last and not (last.is_given and last.person == person and last.kind != "undo"):
            raise AlframeError("That is not an answer of yours, so you cannot undo it. Change it in the history.")
        if not last or log.is_undone(last.id):
            return []
        undone = [entry for entry in log.own(person) if entry.batch == last.batch] if last.batch else [last]
        project.append(
            taking_back("undo", entry, _source(person), f"{key}/{place}" if place else key, batch=key)
            for place, entry in enumerate(undone)
        )
    return undone


def taking_back(kind: Kind, target: Entry, source: Source, key: str, batch: str | None = None) -> Entry:
    statement = Statement(source, [target.statement.extent])
    origin = target.origin if source == target.statement.source else "history"
    return Entry(kind, target.document, statement, key, origin, target.focus, target.id, batch)


def _stored(project: State, key: str) -> Entry:
    entry = project.log.with_key(key)
    assert entry
    return entry


def _could_be(project: State, answer: Answer, entry: Entry) -> bool:
    """Whether the answer may be a repeat of this one. If not, storing its key once would lose it."""
    said, names = entry.statement, project.labels.current_names()  # a label may have changed between two tries
    spans = {(start, end, names[label]) for start, end, label in answer.spans if label in names}
    return (
        (entry.kind, said.source, entry.document) == (answer.kind, _source(answer.person), answer.document)
        and (not said.ranges or any(overlap(place, said.extent) for place in answer.ranges))
        and (answer.kind == "skip" or spans == set(said.spans))
    )


def _key_in_use(key: str) -> AlframeError:
    return AlframeError(f"The key {key!r:.40} belongs to another answer. Give each its own key.")


def _source(person: str) -> Source:
    return Source(checked_name(person, "a person"), "person")


def _entry(project: State, answer: Answer) -> Entry:
    if not 0 <= answer.document < len(project.texts.documents):
        raise AlframeError(f"The project has no document {answer.document}. Reload the page.")
    check_present(project, answer.document)
    ranges = merge_ranges((index(start), index(end)) for start, end in answer.ranges)
    spans = sorted({Mention(*span) for span in answer.spans}) if answer.kind == "answer" else []
    check_known([*(answer.labels or ()), *(span.label for span in spans)], project.labels.names)
    for fault in _faults(project, answer, ranges, spans):
        raise AlframeError(f"The answer {fault}. Correct it, or reload the page.")
    longest = max(LONGEST_ANSWER_SECONDS, SECONDS_A_CHARACTER * sum(end - start for start, end in ranges))
    source, seen = _source(answer.person), answer.seen
    if answer.replaces is not None and project.log.entry(answer.replaces).statement.source != source:
        seen = max(seen or 0, answer.replaces)
    suggested = [Mention(*span) for span in answer.suggested if span[2] in project.labels.id_of]
    seconds = min(answer.seconds, longest) if answer.seconds > 0 else 0
    statement = Statement(source, ranges, spans, answer.labels, suggested, seconds, seen=seen)
    about = answer.key, answer.origin, answer.focus, answer.replaces, answer.batch
    return Entry(answer.kind, answer.document, statement, *about)


def _faults(project: State, answer: Answer, ranges: list[Range], spans: list[Mention]) -> Iterator[str]:
    """What is wrong with an answer. Each check may rely on those before it."""
    text, read = project.texts.documents[answer.document].text, RangeIndex(ranges)
    if not ranges or any(not 0 <= start < end <= len(text) for start, end in answer.ranges):
        yield "is about a range that the document does not have"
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
