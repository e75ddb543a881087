"""Answers from the page, and taking them back.

A `series` is one question, or one opening of a document. Its requests are numbered, and each is stored once.
"""

from itertools import takewhile
from typing import Literal

from attrs import evolve

from alframe.project import Answer, Project
from alframe.project.log.entries import Entry
from alframe.text.ranges import Range, RangeIndex, intersect_ranges, overlap, subtract_ranges
from alframe.web.calls.questions import Address, question
from alframe.web.cards import card_of_answer
from alframe.web.passages import Place, check_place, named
from alframe.web.routing import ByPerson, ConflictError, Json, Key, Marks, Number, Seconds, call
from alframe.web.screen import Screen
from alframe.web.visibility import with_spans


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


class Withdrawal(Step):
    answer: Number


@call("POST", "screen/answer")
def answer(screen: Screen, given: Answered) -> Json:
    if not screen.project.log.with_key(given.key):
        _store(screen, given)
    if given.finishes:
        screen.project.set_finished(given.person, given.document, True)
    return screen.changed(**question(screen.labelling, given.person, given.then) if given.then else {})


@call("POST", "screen/undo")
def undo(screen: Screen, given: Step) -> Json:
    if entry := screen.project.log.with_key(given.key):
        screen.labelling.undo(given.person, f"{given.key}:undo", entry.id)
    return screen.changed()


@call("POST", "screen/withdraw")
def withdraw(screen: Screen, given: Withdrawal) -> Json:
    screen.labelling.withdraw(given.person, given.answer, given.key)
    return screen.changed()


def _store(screen: Screen, given: Answered) -> None:
    project = screen.project
    place = check_place(project, Place.of(given))
    earlier_tries = []  # at the same question, whose replies were lost
    for entry in _own_since(project, given):
        series, _, number = entry.key.rpartition(":")
        is_here = entry.document == place.document and overlap(entry.statement.extent, place.bounds)
        if series != given.series and entry.kind == "answer" and is_here:
            shown = card_of_answer(screen.labelling, given.person, entry)
            raise ConflictError("You answered this in another tab meanwhile. Check it as it is now.", card=shown)
        if series == given.series and given.how != "document":
            if int(number) > given.number:
                return
            earlier_tries.append(entry.id)
    labels, spans = project.labels.names_for(given.labels), named(project, given.spans)
    if labels is not None:  # a label that was merged while the page was open is still looked for where it was given
        labels |= {span[2] for span in spans}
    if not (ranges := _undisputed(project, given, place)):
        return
    answer = Answer(
        given.person,
        given.key,
        given.document,
        ranges,
        spans,
        labels,
        seen=given.seen,
        origin=given.how,
        focus=given.focus if ranges == [place.bounds] else None,
        suggested=named(project, [mark for mark in given.suggested if mark[2] in project.labels.name_of]),
        seconds=given.seconds,
        replaces=min(earlier_tries, default=given.replaces),
        kind=given.kind,
    )
    screen.labelling.answer(*_blind_apart(answer, given.hidden))


def _blind_apart(answer: Answer, hidden: list[Range]) -> list[Answer]:
    """An answer overrules nobody where their labels were hidden. A whole document may be blind only in part."""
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

    return [part(shown), evolve(part(blind), key=f"{answer.key}-blind", seen=None, seconds=0)]


def _own_since(project: Project, given: Answered) -> list[Entry]:
    """What the person has said since the page was drawn, and that stands."""
    newer = takewhile(lambda entry: entry.id > given.seen, project.log.own(given.person))
    return [entry for entry in newer if project.log.stands(entry.id)]


def _undisputed(project: Project, given: Answered, place: Place) -> list[Range]:
    """The page shows no version of a dispute unless it asks about it. So marking nothing there leaves it open."""
    asked = [given.focus] if given.how == "dispute" and given.focus else []
    answered, disputes = RangeIndex([*given.spans, *given.hidden, *asked]), project.standing.at(*place).disputes
    return subtract_ranges([place.bounds], [found for found in disputes if not answered.touching(*found[:2])])
