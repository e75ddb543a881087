"""Agreement, disputes, flags and guidelines."""

import time
from typing import Annotated

from pydantic import Field

from alframe.errors import AlframeError
from alframe.limits import MAX_DEFINITION_CHARS
from alframe.project.dealing.team import Team
from alframe.project.state import FLAG
from alframe.project.views.agreement import project_agreement
from alframe.project.views.facts import fact_agreement
from alframe.text.resolver import Dispute
from alframe.web import runs
from alframe.web.cards import place_of
from alframe.web.passages import COMPARED_CONTEXT, Place, check_place, listing, row, versions
from alframe.web.routing import ByPerson, Json, Key, Number, Paged, call
from alframe.web.screen import Screen

GUIDELINES = ("page", "guidelines")


class Flagged(ByPerson):
    key: Key
    document: Number
    start: Number
    end: Number
    comment: Annotated[str, Field(max_length=MAX_DEFINITION_CHARS)]


class Closed(ByPerson):
    key: Key
    closed: bool


@call("GET", "screen/agreement")
def agreement(screen: Screen) -> Json:
    return project_agreement(screen.project) | {
        "unfinished": Team(screen.project).unfinished(),
        "facts": fact_agreement(screen.project),
    }


@call("GET", "screen/disputes")
def disputes(screen: Screen, given: Paged) -> Json:
    def draw(item: tuple[Place, Dispute]) -> Json:
        place, dispute = item
        return row(screen.project, place, context=COMPARED_CONTEXT) | {
            "kind": dispute.kind,
            "versions": versions(screen.project, dispute),
        }

    return listing(runs.disputes(screen.labelling), given.page, draw)


@call("GET", "screen/guidelines")
def guidelines(screen: Screen) -> Json:
    return {"text": screen.project.note(*GUIDELINES) or ""}


@call("GET", "screen/flags")
def flags(screen: Screen, given: Paged) -> Json:
    """The open ones first, and of those the newest."""

    def draw(flag: Json) -> Json:
        return row(screen.project, place_of(flag), screen.project.standing.at(*place_of(flag)).spans) | flag

    ordered = sorted(screen.project.flags(), key=lambda flag: (bool(flag["closed_by"]), -flag["time"]))
    return listing(ordered, given.page, draw)


@call("POST", "screen/flag")
def flag(screen: Screen, given: Flagged) -> Json:
    check_place(screen.project, Place.of(given))
    if not (comment := given.comment.strip()):
        raise AlframeError("The flag has no comment. Write what you want to ask.")
    found = given.model_dump() | {"comment": comment, "time": time.time(), "closed_by": None}
    screen.project.set_note(FLAG, given.key, found)
    return screen.changed(flag=found)


@call("POST", "screen/close-flag")
def close_flag(screen: Screen, given: Closed) -> Json:
    if not (found := next((flag for flag in screen.project.flags() if flag["key"] == given.key), None)):
        raise AlframeError("There is no such flag. Reload the page.")
    screen.project.set_note(FLAG, given.key, found | {"closed_by": given.person if given.closed else None})
    return screen.changed()
