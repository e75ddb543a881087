"""Which question a person gets: the one that the page's address names."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from alframe.errors import AlframeError
from alframe.facts.items import Item
from alframe.project import Project
from alframe.project.dealing.facts import FactAsk
from alframe.project.labelling import Labelling
from alframe.project.log.entries import Entry, Log
from alframe.project.training.rounds import SLIPS
from alframe.text.ranges import overlap
from alframe.web import runs
from alframe.web.cards import card, card_of_answer, choices, flags_at, other_holder
from alframe.web.fact_cards import card_of_entry, fact_card, fact_disputes, fact_slips
from alframe.web.passages import Place, check_place, drawn, named, sentence_of, whole_sentence
from alframe.web.routing import ByPerson, Json, Number, Phrase, call
from alframe.web.screen import Screen

HOW_OF_RUN = {"search": "search", "review": "review", "disputes": "dispute"}


class Address(BaseModel):
    run: (
        Literal["audit", "finish", "search", "review", "disputes", "spans", "facts", "fact-review", "fact-disputes"]
        | None
    ) = None
    topic: Phrase | None = None  # the one attribute or relation that the run "facts" asks about
    q: Phrase = ""
    exact: bool = False
    label: Number | None = None
    skip: Number = 0  # places of the run to pass over
    back: Number = 0
    answer: Number | None = None
    document: Number | None = None
    start: Number = 0
    end: Number = 0
    marks: Annotated[str, Field(pattern=r"^\d{1,9}(,\d{1,9}){2}(;\d{1,9}(,\d{1,9}){2})?$")] | None = None  # a fact's
    attribute: Phrase | None = None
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
    """A `card`, which is None when nothing is left; a `fact` to ask about; or a whole `document` to read."""
    project = labelling.project
    if address.back and (earlier := _earlier(project.log, person, address.back)):
        return {kind: shown | {"back": len(earlier)} for kind, shown in _again(labelling, person, earlier[-1]).items()}
    if address.answer is not None:
        if not (entry := _as_it_stands(project.log, project.log.entry(address.answer))):
            raise AlframeError("That answer has been taken back.")
        return _again(labelling, person, entry)
    if address.document is not None:
        labelling.bring_in([address.document])
        if address.marks:
            return {"fact": _fact_at(project, address.document, address.marks, address)}
        place = check_place(project, Place.of(address))
        return {"card": _card_at(labelling, person, place, address.how, address.label)}
    if address.run == "review" and SLIPS not in labelling.report.studied:  # as after a restart
        labelling.model.ask_for(SLIPS)
        return {"card": None, "working": labelling.model.is_working_on(SLIPS)}
    if address.run in HOW_OF_RUN:
        return {"card": _next_of_run(labelling, person, address)}
    if address.run in ("fact-review", "fact-disputes"):
        return _next_fact_of_run(labelling, address)
    if project.settings["whole_documents"] and not address.run:
        document = labelling.next_document(person)
        return {"card": None} if document is None else {"document": document}
    if address.run in (None, "facts") and (ask := labelling.next_fact(person, not address.run, address.topic)):
        return {"fact": fact_card(project, ask)}
    found = None if address.run == "facts" else dealt_card(labelling, person, address.run)
    if not (found or address.run) and (ask := labelling.next_fact(person)):
        return {"fact": fact_card(project, ask)}
    return {"card": found}


def dealt_card(labelling: Labelling, person: str, run: str | None) -> Json | None:
    if not (ask := labelling.next(person, run)):
        return None
    return card(labelling, person, Place.of(ask), ask.origin, focus=ask.focus) | {"scores": ask.scores}


def _again(labelling: Labelling, person: str, entry: Entry) -> Json:
    if entry.kind == "fact":
        return {"fact": card_of_entry(labelling.project, entry)}
    return {"card": card_of_answer(labelling, person, entry)}


def _fact_at(project: Project, document: int, marks: str, address: Address) -> Json:
    spans = named(project, [(a, b, label) for a, b, label in (map(int, mark.split(",")) for mark in marks.split(";"))])
    for span in spans:
        check_place(project, Place(document, *span[:2]))
    return fact_card(project, FactAsk(address.how, document, Item(tuple(sorted(spans)), address.attribute)))


def _next_fact_of_run(labelling: Labelling, address: Address) -> Json:
    is_review = address.run == "fact-review"
    listed = [slip[:2] for slip in fact_slips(labelling)] if is_review else fact_disputes(labelling.project)
    if address.skip >= len(listed):
        return {"card": None}
    ask = FactAsk("review" if is_review else "dispute", *listed[address.skip])
    return {"fact": fact_card(labelling.project, ask) | {"left": len(listed) - address.skip}}


def _take_hold(labelling: Labelling, person: str, sentence: int) -> str | None:
    """Keeps others from a sentence, or says who has it already. A blind one is meant for several people."""
    if not (labelling.holder(sentence) or labelling.project.blind[sentence]):
        labelling.hold(person, sentence)
    return other_holder(labelling, person, sentence)


def _earlier(log: Log, person: str, most: int) -> list[Entry]:
    """The person's last answers to questions. One that was changed keeps its turn."""
    firsts = (
        entry
        for entry in log.undoable(person)
        if entry.origin != "document" and ((entry.kind in ("answer", "skip") and not entry.batch) or _is_first(entry))
        if entry.replaces is None or log.entries[entry.replaces - 1].person != person
    )
    standing = (_as_it_stands(log, entry) for entry in firsts)
    return list(islice((entry for entry in standing if entry and entry.person == person), most))


def _is_first(entry: Entry) -> bool:
    """An answer about a fact, other than a change to an earlier one."""
    return entry.kind == "fact" and entry.origin != "history" and bool(entry.facts)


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
