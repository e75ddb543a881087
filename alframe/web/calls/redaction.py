"""Copies of the project's texts with the names taken out. They wait in its cache, so that they can be checked first."""

import json
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from flask import send_file
from pydantic import Field
from werkzeug import Response

from alframe.disk import replacing
from alframe.errors import AlframeError
from alframe.limits import MAX_PLACES_AT_ONCE
from alframe.project import Project
from alframe.project.redacting import STAYING, redact, staying_labels
from alframe.project.training.card import LISTED
from alframe.redaction.estimates import RECALL
from alframe.web.downloads import apart
from alframe.web.new_documents import report_on
from alframe.web.polishing import current_polished
from alframe.web.routing import ByPerson, Json, Key, Number, call
from alframe.web.screen import Screen

COPIES, KEY, REPORT = "copies.zip", "real-names.key", "copies.report"  # in the project's cache
BLIND = "Some text is still being labelled blind, and the copies would give away the answers there. Finish it first."


class Wanted(ByPerson):
    recall: Annotated[float, Field(gt=0, lt=1)] = RECALL
    pseudonyms: bool = False


class Listing(ByPerson):
    names: Annotated[list[Key], Field(max_length=MAX_PLACES_AT_ONCE)]
    remove: Literal["always", "never"] | None  # None takes them off the lists


class Ticking(ByPerson):
    label: Number
    goes: bool


@call("GET", "screen/redaction")
def redaction(screen: Screen) -> Json:
    project = screen.project
    return {"listed": project.notes(LISTED), "staying": staying_labels(project), "made": _made(project)}


@call("POST", "screen/redaction/label")
def tick_label(screen: Screen, given: Ticking) -> Json:
    project = screen.project
    with project.writing():
        for part in project.labels.family(project.labels.named(given.label)):
            project.set_note(STAYING, str(part.id), None if given.goes else True)
    return screen.changed()


@call("POST", "screen/redaction/names")
def list_names(screen: Screen, given: Listing) -> Json:
    with screen.project.writing():
        for name in filter(None, map(str.strip, given.names)):
            screen.project.set_note(LISTED, name, given.remove)
    return screen.changed()


@call("POST", "screen/redaction", locked=False)
def make_copies(screen: Screen, given: Wanted) -> Json:
    apart(screen, given.person, check_sight, needs_model=False)
    return apart(screen, given.person, partial(_make, given), needs_model=True)


@call("GET", "download/copies")
def copies(screen: Screen) -> Response:
    return _sent(screen.project, COPIES, COPIES)


@call("GET", "download/real-names")
def real_names(screen: Screen) -> Response:
    return _sent(screen.project, KEY, "real-names.csv")


def _sent(project: Project, file: str, name: str) -> Response:
    if not ((made := _made(project)) and made["is_current"] and (project.cache / file).is_file()):
        raise AlframeError("There are no such copies of the project as it now is. Make them again.")
    return send_file((project.cache / file).resolve(), "application/octet-stream", True, name, conditional=False)


def _basis(project: Project) -> Json:
    return {"version": list(project.version), "listed": project.notes(LISTED), "staying": staying_labels(project)}


def _made(project: Project) -> Json | None:
    """The report on the last copies, and whether they cover all that has been answered and listed."""
    if not (path := project.cache / REPORT).is_file():
        return None
    made: Json = json.loads(path.read_bytes())
    return {"is_current": made.pop("basis") == _basis(project), **made}


def check_sight(project: Project) -> None:
    if project.blind.any():
        raise AlframeError(BLIND)


def _make(wanted: Wanted, project: Project) -> Json:
    basis, tagger = _basis(project), current_polished(project)
    with tempfile.TemporaryDirectory() as scratch:
        folder, key = Path(scratch, "copies"), Path(scratch, KEY) if wanted.pseudonyms else None
        done = redact(project, (), folder, wanted.recall, tagger=tagger, key=key, jobs=1)
        project.cache.mkdir(exist_ok=True)
        for old in (REPORT, KEY):
            (project.cache / old).unlink(missing_ok=True)
        for file in filter(None, [shutil.make_archive(str(folder), "zip", folder), key]):
            shutil.move(file, project.cache / Path(file).name)
    made = {"basis": basis, **wanted.model_dump(exclude={"person"}), **report_on(done)}
    with replacing(project.cache / REPORT) as draft:
        draft.write_text(json.dumps(made), "utf-8")
    return {}
