"""Looking back: at every action, which can be taken back from there, and at the likely slips."""

from alframe.errors import AlframeError
from alframe.project import Project
from alframe.project.log.entries import IMPORT, SAYING, Entry
from alframe.project.log.store import Out
from alframe.project.views.history import Action, changed_by, in_words
from alframe.text.ranges import overlap
from alframe.web import runs
from alframe.web.passages import COMPARED_CONTEXT, ROW_CONTEXT, ROW_LENGTH, Place, drawn, listing, row
from alframe.web.routing import ByPerson, Json, Key, Paged, Phrase, call
from alframe.web.screen import Screen


class Filtered(Paged):
    by: Phrase = ""
    q: Phrase = ""


class Named(ByPerson):
    action: str  # the key of one of its entries
    key: Key


@call("GET", "screen/history")
def history(screen: Screen, given: Filtered) -> Json:
    project, wanted, documents = screen.project, given.q.casefold(), screen.project.layout.documents

    def has_words(entry: Entry) -> bool:
        return entry.kind in SAYING and entry.document in project.layout and entry.start < entry.end

    def is_wanted(entry: Entry) -> bool:
        return given.by in ("", entry.person) and (
            not wanted
            or (has_words(entry) and wanted in documents[entry.document].text[entry.start : entry.end].casefold())
        )

    def draw(action: Action) -> Json:
        shown = next((entry for entry in action if has_words(entry) and is_wanted(entry)), None)
        return _row(project, action, shown)

    actions = project.log.history()
    if given.by or wanted:
        actions = [action for action in actions if any(map(is_wanted, action))]
    return listing(actions, given.page, draw) | {
        "answers": project.log.answers_by[given.by] if given.by else project.log.answers
    }


@call("POST", "screen/take-back")
def take_back(screen: Screen, given: Named) -> Json:
    if not screen.project.log.undo_of(entry := _entry(screen.project, given)):  # someone may have been quicker
        screen.project.withdraw(given.person, entry.id, given.key)
    return screen.changed()


@call("POST", "screen/bring-back")
def bring_back(screen: Screen, given: Named) -> Json:
    screen.project.bring_back(given.person, _entry(screen.project, given).id, given.key)
    return screen.changed()


@call("GET", "screen/review")
def review(screen: Screen, given: Paged) -> Json:
    project, labelling = screen.project, screen.labelling
    labelling.model.ask_for("slips")

    def draw(slip: runs.Doubted) -> Json:
        given_there = [span for span in project.standing.at(*slip.place).spans if overlap(span, slip.place.bounds)]
        answered = row(project, slip.place, given_there, COMPARED_CONTEXT)
        return answered | {"model": drawn(project, slip.model), "chance": slip.chance}

    return listing(runs.slips(labelling), given.page, draw) | {"working": labelling.model.is_working_on("slips")}


def _entry(project: Project, given: Named) -> Entry:
    if not (entry := project.log.with_key(given.action)):
        raise AlframeError("That is not in the history. Reload it.")
    return entry


def _row(project: Project, action: Action, shown: Entry | None) -> Json:
    """An action, with the words and marks of the entry that is `shown`."""
    log, first = project.log, action[0]
    fate = log.undo_of(first) or (log.fate(first.id) if not first.batch else None)
    is_single = shown and not (first.origin == IMPORT or first.details or (first.origin == "search" and first.batch))
    texts = first.details.get("texts", ())
    erased = project.store.removed(Out.ERASED) if texts else frozenset()
    found: Json = {
        "action": first.key,
        "words": in_words(project, action),
        "person": first.person if first.origin != IMPORT else "",
        "time": first.time,
        "taken_back_by": fate.person if fate and fate.kind in ("undo", "withdraw") else None,
        "changed_by": changed_by(log, shown) if shown and is_single else [],
        "is_final": first.kind != "add" and bool(texts) and erased.issuperset(texts),
        "texts": sum(len(entry.details["new"]) for entry in action if entry.kind == "add"),
        "answer": first.id if is_single and first.origin != "document" else None,
    }
    if first.kind == "remove" and len(texts) == 1:
        is_erasable = texts[0] in project.texts.removed - erased
        found["erasable"] = is_erasable and {"document": texts[0], "name": project.shown_name(texts[0])}
    if not shown:
        is_placed = 0 <= first.document < len(project.layout.documents)
        return found | ({"document": first.document, "name": project.shown_name(first.document)} if is_placed else {})
    said, place = shown.statement, Place.of(shown)
    opening = place._replace(end=min(place.end, place.start + ROW_LENGTH + ROW_CONTEXT))
    then = project.standing.at(*opening, heard=lambda entry: entry.id <= shown.id or entry.kind == "undo").statements
    marks = [span for other in then if other.number == shown.id for span in other.spans]  # with those that it kept
    if found["taken_back_by"] is not None:
        still = (span for span in project.standing.at(*opening).spans if span in said.spans)
        found["confirmed_by"] = sorted({span.source.name for span in still if span.source} - {""})
    return found | row(project, place, marks or said.spans or {span for fact in shown.facts for span in fact.spans})
