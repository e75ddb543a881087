"""Looking back at answers: all of them, and the likely slips."""

from itertools import filterfalse

from alframe.project.log.entries import Entry
from alframe.text.ranges import overlap
from alframe.web import runs
from alframe.web.cards import changed_by
from alframe.web.passages import COMPARED_CONTEXT, Place, drawn, listing, row
from alframe.web.routing import Json, Paged, Phrase, call
from alframe.web.screen import Screen
from alframe.web.visibility import is_withheld


class Filtered(Paged):
    by: Phrase = ""
    q: Phrase = ""


@call("GET", "screen/history")
def history(screen: Screen, given: Filtered) -> Json:
    project, log, wanted = screen.project, screen.project.log, given.q.casefold()
    entries, documents = log.history.newest_first(given.by), project.layout.documents

    def is_hidden(entry: Entry) -> bool:
        return is_withheld(screen.labelling, given.person, entry.person, Place.of(entry))

    if wanted:
        found = (own for own in entries if wanted in documents[own.document].text[own.start : own.end].casefold())
        entries = list(filterfalse(is_hidden, found))

    def draw(entry: Entry) -> Json:
        place, fate = Place.of(entry), log.fate(entry.id)
        author = {"id": entry.id, "person": entry.person, "time": entry.time}
        if is_hidden(entry):
            return author | {"hidden": True}
        return (
            row(project, place, entry.statement.spans)
            | author
            | {
                "kind": entry.kind,
                "how": entry.origin,
                "fate": fate and {"kind": fate.kind, "person": fate.person},
                "changed_by": changed_by(project, entry),
            }
        )

    return listing(entries, given.page, draw)


@call("GET", "screen/review")
def review(screen: Screen, given: Paged) -> Json:
    project, labelling = screen.project, screen.labelling
    labelling.model.ask_for("slips")

    def draw(slip: runs.Doubted) -> Json:
        given_there = [span for span in project.standing.at(*slip.place).spans if overlap(span, slip.place.bounds)]
        answered = row(project, slip.place, given_there, COMPARED_CONTEXT)
        return answered | {"model": drawn(project, slip.model), "chance": slip.chance}

    return listing(runs.slips(labelling), given.page, draw) | {"working": labelling.model.is_working_on("slips")}
