"""Looking back at answers: all of them, and the likely slips."""

from alframe.project.log.entries import Entry
from alframe.web import runs
from alframe.web.cards import changed_by
from alframe.web.passages import Place, drawn, listing, row, visible
from alframe.web.routing import Json, Paged, Phrase, call
from alframe.web.screen import Screen


class Filtered(Paged):
    by: Phrase = ""
    q: Phrase = ""


@call("GET", "screen/history")
def history(screen: Screen, given: Filtered) -> Json:
    project, log, wanted = screen.project, screen.project.log, given.q.casefold()
    entries, documents = log.history.newest_first(given.by), project.layout.documents
    if wanted:
        entries = [own for own in entries if wanted in documents[own.document].text[own.start : own.end].casefold()]

    def draw(entry: Entry) -> Json:
        place, fate = Place(entry.document, entry.start, entry.end), log.fate(entry.id)
        hidden = entry.person != given.person and screen.labelling.is_blind(given.person, *place)
        return row(project, place, () if hidden else entry.statement.spans) | {
            "id": entry.id,
            "person": entry.person,
            "time": entry.time,
            "kind": entry.kind,
            "how": entry.origin,
            "hidden": hidden,
            "fate": fate and {"kind": fate.kind, "person": fate.person},
            "changed_by": changed_by(project, entry),
        }

    return listing(entries, given.page, draw)


@call("GET", "screen/review")
def review(screen: Screen, given: Paged) -> Json:
    project, labelling = screen.project, screen.labelling
    labelling.model.ask_for("slips")

    def draw(slip: runs.Doubted) -> Json:
        answered = row(project, slip.place, visible(labelling, given.person, slip.place).spans)
        return answered | {"model": drawn(project, slip.model), "chance": slip.chance}

    return listing(runs.slips(labelling), given.page, draw) | {"working": labelling.model.is_working_on("slips")}
