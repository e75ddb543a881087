"""The list of documents, and one document to read."""

import json
from itertools import compress
from typing import Literal

import numpy as np

from alframe.errors import AlframeError
from alframe.project.intake.removing import check_present, check_removable, erase_documents
from alframe.project.state import name_in
from alframe.project.views.audit import settled_shares
from alframe.project.views.search import Sieve
from alframe.text.ranges import bridge_spaces
from alframe.web.cards import flags_at
from alframe.web.fact_cards import said_of_spans
from alframe.web.passages import Place, drawn, listing, passage
from alframe.web.routing import ByPerson, Json, Keyed, Number, Paged, Phrase, call
from alframe.web.runs import Hits
from alframe.web.screen import Screen
from alframe.web.visibility import blind_ranges, unaided

PLACE = "place"
OPENING = 160  # characters


class Listed(Paged):
    q: Phrase = ""
    show: Literal["all", "open", "started", "done"] = "all"


class Chosen(ByPerson):
    document: Number


class Changed(Keyed):
    document: Number
    erase: bool = False


class Position(Chosen):
    position: Number


@call("GET", "screen/documents")
def documents(screen: Screen, given: Listed) -> Json:
    project = screen.project
    shares, finished = project.layout.by_number(settled_shares(project.pool, project.standing)), project.finished()
    done = project.finisher_counts() > 0
    if given.show == "open":  # to this person
        done[[number for number, people in finished.items() if given.person not in people]] = False
    kept = {"all": np.ones_like(done), "open": ~done, "started": (shares > 0) & ~done, "done": done}[given.show]
    hits = Hits(screen.labelling, given.q)
    places, firsts = np.unique(project.pool.document_offsets.searchsorted(hits.sentences, "right") - 1, True)
    first_hits = dict(zip(project.layout.numbers[places].tolist(), firsts.tolist(), strict=True))
    if given.q:
        wanted = given.q.casefold()
        named = [number for number, meta in project.store.fields() if wanted in name_in(meta).casefold()]
        kept &= np.isin(np.arange(len(kept)), [*named, *first_hits, *screen.labelling.in_reserve(given.q)])

    def draw(number: int) -> Json:
        document = project.document(number := int(number))
        at = hits.place(first_hits[number]).start if number in first_hits else None
        if number not in project.layout:
            at = Sieve(given.q).first(document.text)
        start = max((at or 0) - OPENING // 4, 0)
        return {
            "document": number,
            "name": project.shown_name(number),
            "opening": "…" * (start > 0) + document.text[start : start + OPENING],
            "at": at,
            "words": 0 if document.tokens is None else len(document.tokens),
            "share": float(shares[number]),
            "done_by": sorted(finished.get(number, ())),
        }

    return listing(project.texts.numbers[kept[project.texts.numbers]], given.page, draw)


@call("GET", "screen/document")
def document(screen: Screen, given: Chosen) -> Json:
    found = passage(screen.project, _whole(screen, given)) | sheet(screen, given)
    screen.labelling.read_at(given.document, found["place"])
    return found


@call("GET", "screen/sheet")
def sheet(screen: Screen, given: Chosen) -> Json:
    """All about a document but its text."""
    project, person, whole = screen.project, given.person, _whole(screen, given)
    stands, sentences = project.standing.at(whole.document), project.layout.sentences(whole.document)
    is_unaided, numbers = unaided(project)[sentences], project.texts.numbers
    rank = int(numbers.searchsorted(whole.document))
    return {
        "document": whole.document,
        "spans": drawn(project, [*stands.spans, *screen.labelling.suggestions(person, *whole)]),
        "says": said_of_spans(project, whole.document),
        "known": bridge_spaces(stands.known_for(project.labels.names), project.layout.documents[whole.document].text),
        "disputed": [dispute[:2] for dispute in stands.disputes],
        "hidden": blind_ranges(project, whole),
        "unaided": [project.layout.extent(sentence) for sentence in compress(sentences, is_unaided)],
        "labels": project.labels.ids,
        "seen": project.log.last,
        "flags": flags_at(project, whole),
        "done": person in project.finishers(whole.document),
        "place": project.note(PLACE, _key(given)) or 0,
        "rank": rank,
        "before": int(numbers[rank - 1]) if rank else None,
        "after": int(numbers[rank + 1]) if rank + 1 < len(numbers) else None,
    }


@call("POST", "screen/place")
def keep_place(screen: Screen, given: Position) -> Json:
    _whole(screen, given)
    screen.project.set_note(PLACE, _key(given), given.position)
    screen.labelling.read_at(given.document, given.position)
    return {}


@call("POST", "screen/reopen")
def reopen(screen: Screen, given: Changed) -> Json:
    screen.once(given, lambda: screen.project.set_finished(given.person, given.document, False))
    return screen.changed()


@call("POST", "screen/remove")
def remove(screen: Screen, given: Changed) -> Json:
    project = screen.project
    if not given.erase:
        screen.once(given, lambda: project.remove([given.document]))
        return screen.changed()
    check_removable(project, [given.document])
    screen.stop_work()  # no process may write anything of the text afterwards
    erase_documents(project, [given.document], given.person)
    return screen.changed()


def _whole(screen: Screen, given: Chosen) -> Place:
    project = screen.project
    screen.labelling.bring_in([given.document])
    if given.document >= len(project.layout.documents):
        raise AlframeError("The project has no such document. Choose one from the list.")
    check_present(project, given.document)
    return Place(given.document, 0, len(project.layout.documents[given.document].text))


def _key(given: Chosen) -> str:
    return json.dumps([given.person, given.document])
