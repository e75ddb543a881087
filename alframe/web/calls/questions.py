"""Which question a person gets: the one that the page's address names."""

from collections.abc import Iterable
from itertools import islice
from typing import Literal

from pydantic import BaseModel

from alframe.errors import AlframeError
from alframe.project.labelling import Labelling
from alframe.project.log.entries import Entry, Log
from alframe.project.training.rounds import SLIPS
from alframe.text.ranges import overlap
from alframe.web import runs
from alframe.web.cards import card, card_of_answer, choices, flags_at, other_holder
from alframe.web.passages import Place, check_place, drawn, sentence_of, whole_sentence
from alframe.web.routing import ByPerson, Json, Number, Phrase, call
from alframe.web.screen import Screen

HOW_OF_RUN = {"search": "search", "review": "review", "disputes": "dispute"}


class Address(BaseModel):
    run: Literal["audit", "finish", "search", "review", "disputes"] | None = None
    q: Phrase = ""
    exact: bool = False
    label: Number | None = None
    skip: Number = 0  # places of the run to pass over
    back: Number = 0
    answer: Number | None = None
    document: Number | None = None
    start: Number = 0
    end: Number = 0
    how: Literal["search", "review", "dispute", "browse"] = "browse"


class Wanted(ByPerson):
    address: Address


class Holding(ByPerson):
    sentence: Number


@call("POST", "screen/card")
def open_card(screen: Screen, given: Wanted) -> Json:
    return question(screen.labelling, given.person, given.address) | {"state": screen.state()}


@call("POST", "screen/hold")
def hold(screen: Screen, given: Holding) -> Json:
    """A page says which sentence it shows, since a server that was restarted does not know."""
    if given.sentence >= screen.project.layout.size[0]:
        return {"holder": None, "flags": []}
    flags = flags_at(screen.project, whole_sentence(screen.project, given.sentence))
    return {"holder": _take_hold(screen.labelling, given.person, given.sentence), "flags": flags}


def question(labelling: Labelling, person: str, address: Address) -> Json:
    """A `card`, which is None when nothing is left; or a `document`, in a project that deals them whole."""
    project = labelling.project
    if address.back and (earlier := _earlier(project.log, person, address.back)):
        return {"card": card_of_answer(labelling, person, earlier[-1]) | {"back": len(earlier)}}
    if address.answer is not None:
        if not (entry := _as_it_stands(project.log, project.log.entry(address.answer))):
            raise AlframeError("That answer has been taken back.")
        return {"card": card_of_answer(labelling, person, entry)}
    if address.document is not None:
        labelling.bring_in([address.document])
        place = check_place(project, Place.of(address))
        return {"card": _card_at(labelling, person, place, address.how, address.label)}
    if address.run == "review" and SLIPS not in labelling.report.studied:  # as after a restart
        labelling.model.ask_for(SLIPS)
        return {"card": None, "working": labelling.model.is_working_on(SLIPS)}
    if address.run in HOW_OF_RUN:
        return {"card": _next_of_run(labelling, person, address)}
    if project.settings["whole_documents"] and not address.run:
        document = labelling.next_document(person)
        return {"card": None} if document is None else {"document": document}
    return {"card": dealt_card(labelling, person, address.run)}


def dealt_card(labelling: Labelling, person: str, run: str | None) -> Json | None:
    if not (ask := labelling.next(person, run)):
        return None
    return card(labelling, person, Place.of(ask), ask.origin, focus=ask.focus) | {"scores": ask.scores}


def _take_hold(labelling: Labelling, person: str, sentence: int) -> str | None:
    """Keeps others from a sentence, or says who has it already. A blind one is meant for several people."""
    if not (labelling.holder(sentence) or labelling.project.blind[sentence]):
        labelling.hold(person, sentence)
    return other_holder(labelling, person, sentence)


def _earlier(log: Log, person: str, most: int) -> list[Entry]:
    """The person's last answers to questions. One that was changed keeps its turn."""
    firsts = (
        entry
        for entry in log.own(person)
        if entry.kind in ("answer", "skip") and entry.origin != "document" and not entry.batch
        if entry.replaces is None or log.entries[entry.replaces - 1].person != person
    )
    standing = (_as_it_stands(log, entry) for entry in firsts)
    return list(islice((entry for entry in standing if entry and entry.person == person), most))


def _as_it_stands(log: Log, entry: Entry) -> Entry | None:
    while (later := log.fate(entry.id)) and later.kind in ("answer", "skip"):
        entry = later
    return entry if log.stands(entry.id) else None


def _next_of_run(labelling: Labelling, person: str, address: Address) -> Json | None:
    places: Iterable[Place]
    if address.run == "search":
        hits = runs.Hits.everywhere(labelling, address.q, address.exact)
        is_open = hits.are_open()
        places, total = hits.places(is_open), int(is_open.sum())
    else:
        listed = runs.slips(labelling) if address.run == "review" else runs.disputes(labelling)
        places, total = (item[0] for item in listed), len(listed)
    free = (place for place in places if not other_holder(labelling, person, sentence_of(labelling.project, place)))
    if not (place := next(islice(free, address.skip, None), None)):
        return None
    found = _card_at(labelling, person, place, HOW_OF_RUN[str(address.run)], address.label)
    return found | {"left": total - address.skip}


def _card_at(labelling: Labelling, person: str, place: Place, how: str, label: int | None) -> Json:
    project = labelling.project
    _take_hold(labelling, person, sentence_of(project, place))
    if how == "dispute":
        dispute = next((found for found in project.standing.at(*place).disputes if overlap(found, place.bounds)), None)
        if dispute:
            place = Place(place.document, dispute.start, dispute.end)
            return card(labelling, person, place, how) | {"versions": choices(project, dispute)}
        how = "browse"  # it was settled meanwhile
    found = card(labelling, person, place, how, label=project.labels.name_of.get(label or 0))
    if how == "review" and (slip := next((slip for slip in runs.slips(labelling) if slip.place == place), None)):
        found["model"] = drawn(project, slip.model)
    return found
