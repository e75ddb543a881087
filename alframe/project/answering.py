"""People's answers, withdrawals and undos. The log cannot be mended, so each is checked before it goes in."""

from collections.abc import Collection, Sequence
from operator import index
from typing import Literal

from attrs import field, frozen

from alframe.errors import AlframeError
from alframe.project.log.entries import Entry, Kind
from alframe.project.log.labels import checked_name
from alframe.project.state import State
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
    with project.writing():
        project.append([_entry(project, answer) for answer in answers if not project.log.with_key(answer.key)])
        project.refresh(texts=False)
        entries = [_stored(project, answer.key) for answer in answers]
        for answer, entry in zip(answers, entries, strict=True):
            if not _could_be(answer, entry):
                raise AlframeError(f"The key {answer.key!r:.40} belongs to another answer. Give each its own key.")
    return entries


def withdraw(project: State, person: str, number: int, key: str) -> Entry:
    with project.writing():
        if not project.log.with_key(key):
            if not project.log.stands(number):
                raise AlframeError("That answer was changed or withdrawn meanwhile. Reload the history.")
            project.append([taking_back("withdraw", project.log.entry(number), _source(person), key)])
    return _stored(project, key)


def undo(project: State, person: str, key: str, number: int | None) -> list[Entry]:
    with project.writing():
        log = project.log
        if repeated := log.with_key(key):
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


def _could_be(answer: Answer, entry: Entry) -> bool:
    """Whether the answer may be a repeat of this one. If not, storing its key once would lose it."""
    is_there = not entry.statement.ranges or any(overlap(place, entry.statement.extent) for place in answer.ranges)
    return is_there and (entry.statement.source, entry.document) == (_source(answer.person), answer.document)


def _source(person: str) -> Source:
    return Source(checked_name(person, "a person"), "person")


def _entry(project: State, answer: Answer) -> Entry:
    if not 0 <= answer.document < len(project.texts.documents):
        raise AlframeError(f"The project has no document {answer.document}. Reload the page.")
    ranges = merge_ranges((index(start), index(end)) for start, end in answer.ranges)
    spans = sorted({Mention(*span) for span in answer.spans}) if answer.kind == "answer" else []
    for fault, holds in _faults(project, answer, ranges, spans).items():
        if holds:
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


def _faults(project: State, answer: Answer, ranges: list[Range], spans: list[Mention]) -> dict[str, bool]:
    text, log, read = project.texts.documents[answer.document].text, project.log, RangeIndex(ranges)
    if not ranges or any(not 0 <= start < end <= len(text) for start, end in answer.ranges):
        return {"is about a range that the document does not have": True}
    named = {*(answer.labels or ()), *(span.label for span in spans)}
    replaced = None if answer.replaces is None else log.entry(answer.replaces)
    faults = {
        "is neither an answer nor a skip": answer.kind not in ("answer", "skip"),
        "has an unknown origin": answer.origin not in ORIGINS,
        "leaves out the words that were asked": bool(answer.focus and not read.holds(*answer.focus)),
        "is newer than the project": not 0 <= (answer.seen or 0) <= log.last,
        "has an unknown label": not named <= project.labels.id_of.keys(),
        "has a span whose label was not looked for": answer.labels is not None and len(named) > len(set(answer.labels)),
        "has a span outside its range": any(not read.holds(*span[:2]) for span in spans),
        "has a span with no word in it": any(not text[span.start : span.end].strip() for span in spans),
        "has spans that overlap": not project.task.nested and _adds_overlap(project, answer.document, spans),
        "changes something other than an answer about this document": bool(
            replaced and (replaced.document != answer.document or replaced.kind not in ("answer", "skip"))
        ),
    }
    if not project.task.spans and answer.kind == "answer":
        tagged = [project.layout.flat(answer.document, *span[:2]) for span in spans]
        asked = range(*project.layout.flat(answer.document, *answer.focus)) if answer.focus else ()
        faults["gives one tag to several words"] = any(end - start > 1 for start, end in tagged)
        faults["gives a word two tags"] = len(set(tagged)) < len(tagged)
        faults["leaves a word that was asked without a tag"] = not {start for start, _ in tagged}.issuperset(asked)
    return faults


def _adds_overlap(project: State, document: int, spans: list[Mention]) -> bool:
    """A flat project may hold overlapping spans from a file, and an answer may keep those."""
    for start, end, group in (cluster for cluster in clusters(spans) if len(cluster[2]) > 1):
        there = {span for said in project.standing.at(document, start, end).statements for span in said.spans}
        if not there.issuperset(group):
            return True
    return False
