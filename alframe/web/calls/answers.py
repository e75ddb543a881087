"""Answers, from the page and from programs.

A `series` is one question, or one opening of a document. Its requests are numbered, and each is stored once.
"""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Literal

from attrs import evolve

from alframe.project import Answer, Project
from alframe.project.log.entries import Entry
from alframe.text.ranges import Range, RangeIndex, intersect_ranges, overlap, subtract_ranges
from alframe.text.resolver import resolve
from alframe.text.statements import Mention, Source, Statement
from alframe.web.calls.questions import Address, question
from alframe.web.cards import card_of_answer
from alframe.web.passages import Place, check_place, named, sentences_around
from alframe.web.routing import ByPerson, ConflictError, Json, Key, Marks, Number, Seconds, call
from alframe.web.screen import Screen
from alframe.web.visibility import blind_ranges, with_spans


class Step(ByPerson):
    series: Key
    number: Number = 0

    @property
    def key(self) -> str:
        return f"{self.series}:{self.number}"


class Answered(Step):
    kind: Literal["answer", "skip"] = "answer"
    how: str
    document: Number
    start: Number
    end: Number
    focus: tuple[Number, Number] | None = None
    labels: list[Number]  # those that were looked for
    spans: Marks
    suggested: Marks
    seen: Number
    hidden: list[tuple[Number, Number]]  # where other people's labels were not shown
    replaces: Number | None = None
    seconds: Seconds
    finishes: bool = False
    then: Address | None = None  # the next question goes with the reply, which saves a round trip


@call("POST", "screen/answer")
def answer(screen: Screen, given: Answered) -> Json:
    if not screen.project.log.with_key(given.key):
        _store_step(screen, given)
    return screen.changed(**question(screen.labelling, given.person, given.then) if given.then else {})


@call("POST", "screen/undo")
def undo(screen: Screen, given: Step) -> Json:
    if entry := screen.project.log.with_key(given.key):
        screen.labelling.undo(given.person, f"{given.key}:undo", entry.id)
    return screen.changed()


def store(screen: Screen, answer: Answer, hidden: Sequence[Range]) -> None:
    """Where other people's labels were `hidden`, or still are, the answer overrules none of them."""
    place = Place(answer.document, answer.ranges[0][0], answer.ranges[-1][1])
    screen.labelling.answer(*_blind_apart(answer, [*hidden, *blind_ranges(screen.project, place)]))


def sought(project: Project, ids: Iterable[int]) -> frozenset[str] | None:
    """The labels that these ids stand for now; None if that is all of them."""
    names = frozenset(project.labels.name_of[number] for number in ids if number in project.labels.name_of)
    return None if len(names) == len(project.labels.names) else names


def _store_step(screen: Screen, given: Answered) -> None:
    project = screen.project
    place = check_place(project, Place.of(given))
    newer = list(takewhile(lambda entry: entry.id > given.seen, reversed(project.log.by(given.person))))
    elsewhere = [entry for entry in newer if not entry.key.startswith(f"{given.series}:")]
    ranges, spans = _undisputed(project, given, place), named(project, given.spans)
    answer = Answer(
        given.person,
        given.key,
        given.document,
        ranges,
        spans,
        sought(project, [*given.labels, *(mark[2] for mark in given.spans)]),  # one may be newer than the question
        seen=given.seen,
        origin=given.how,
        focus=given.focus if ranges == [place.bounds] else None,
        suggested=named(project, [mark for mark in given.suggested if mark[2] in project.labels.name_of]),
        seconds=given.seconds,
        replaces=given.replaces,
        kind=given.kind,
        finishes=given.finishes,
        unseen={entry.id for entry in elsewhere},
    )
    if given.how == "document":
        _refuse_if_stale(project, given, answer)
    else:
        _refuse_if_answered(screen, given, elsewhere)
        for entry in (entry for entry in newer if entry.id not in answer.unseen and project.log.stands(entry.id)):
            if int(entry.key.rpartition(":")[2]) > given.number:  # a later try has overtaken this one
                return
            project.undo(given.person, f"{entry.key}:undo", entry.id)  # an earlier one, whose reply was lost
    if ranges:
        store(screen, answer, given.hidden)
    elif given.finishes:
        with project.acting(given.person, given.key):
            project.set_finished(given.person, place.document)


def _refuse_if_answered(screen: Screen, given: Answered, elsewhere: Iterable[Entry]) -> None:
    for entry in elsewhere:
        is_here = entry.document == given.document and overlap(entry.statement.extent, (given.start, given.end))
        is_question = entry.kind == "answer" and entry.origin != "document" and not entry.batch
        if is_here and is_question and screen.project.log.stands(entry.id):
            shown = card_of_answer(screen.labelling, given.person, entry)
            raise ConflictError("You answered this in another tab meanwhile. Check it as it is now.", card=shown)


def _refuse_if_stale(project: Project, given: Answered, answer: Answer) -> None:
    """To confirm a sentence or a document would contradict what someone else has said there meanwhile, unseen."""
    place, log = Place.of(given), project.log
    whole = sentences_around(project, place)
    if not (given.finishes or (place.start <= whole.start and whole.end <= place.end)):
        return
    newer = takewhile(lambda entry: entry.id > given.seen, reversed(log.of_document(given.document)))
    unseen = {entry.id for entry in newer if entry.is_given and entry.person != given.person}
    if not unseen:
        return
    theirs = [said for said in project.standing.at(*place).statements if said.number in unseen]
    source, read = Source(given.person, "person"), RangeIndex(subtract_ranges(answer.ranges, given.hidden))
    spans = [Mention(*span) for span in answer.spans]
    for dispute in resolve([*theirs, Statement(source, read.items, spans, answer.labels)]).disputes:
        if read.touching(dispute.start, dispute.end):
            name = min(other.name for other in dispute.versions if other != source)
            raise ConflictError(f"{name} has labelled this document meanwhile. Check it as it is now.", stale=True)


def _blind_apart(answer: Answer, hidden: list[Range]) -> list[Answer]:
    """A whole document may be blind only in part."""
    blind = intersect_ranges(answer.ranges, with_spans(hidden, answer.spans))
    if not blind:
        return [answer]
    if answer.origin != "document" or not (shown := subtract_ranges(answer.ranges, blind)):
        return [evolve(answer, seen=None)]

    def part(ranges: list[Range]) -> Answer:
        index = RangeIndex(ranges)
        spans = [span for span in answer.spans if index.holds(*span[:2])]
        suggested = [span for span in answer.suggested if index.holds(*span[:2])]
        return evolve(answer, ranges=ranges, spans=spans, suggested=suggested, batch=answer.key)

    return [part(shown), evolve(part(blind), key=f"{answer.key}-blind", seen=None, seconds=0, finishes=False)]


def _undisputed(project: Project, given: Answered, place: Place) -> list[Range]:
    """The page shows no version of a dispute unless it asks about it. So marking nothing there leaves it open."""
    asked = [given.focus] if given.how == "dispute" and given.focus else []
    answered, disputes = RangeIndex([*given.spans, *given.hidden, *asked]), project.standing.at(*place).disputes
    return subtract_ranges([place.bounds], [found for found in disputes if not answered.touching(*found[:2])])
