"""The labels, the mentions and the model as files. Each is made in a process of its own, while labelling goes on."""

import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from attrs import asdict
from flask import abort, send_file
from pydantic import BaseModel, Field
from werkzeug import Response

from alframe.errors import AlframeError, choices
from alframe.files.writing import usual_suffix
from alframe.framework.registry import Entry, Registry
from alframe.project import Project
from alframe.project.training.worker import Inbox, Worker
from alframe.web.polishing import polished_model
from alframe.web.routing import Json, Phrase, call
from alframe.web.screen import Screen

MODELS = ("model", "fast-model")
SPREADSHEETS = {"mentions": "csv", "workbook": "xlsx"}
# The formats that most people want come first, under the names that they know.
TITLES = {
    "jsonl": "JSON Lines (alframe's own, holds everything)",
    "columns": "CoNLL (IOB2 columns)",
    "spacy": "spaCy",
    "hf": "Hugging Face",
    "label-studio": "Label Studio",
    "prodigy": "Prodigy",
    "doccano": "doccano",
    "xmi": "INCEpTION (XMI)",
    "webanno": "INCEpTION (WebAnno TSV)",
    "brat": "brat",
    "conllu": "CoNLL-U",
    "csv": "CSV",
    "xlsx": "Excel",
}


class Wanted(BaseModel):
    format: Phrase = "jsonl"
    by: Phrase | None = None  # one person's own version
    fill: bool = False
    min_confidence: Annotated[float, Field(ge=0, le=1)] | None = None


def writers(registry: Registry) -> list[Entry]:
    ranks = {name: rank for rank, name in enumerate(TITLES)}
    entries = [entry for entry in registry.entries("format") if hasattr(entry.factory, "write")]
    return sorted(entries, key=lambda entry: ranks.get(entry.name, len(ranks)))


@call("GET", "screen/downloads")
def on_offer(screen: Screen) -> Json:
    entries = writers(screen.project.registry)
    formats = [
        {"name": entry.name, "title": TITLES.get(entry.name, entry.name), "help": entry.help} for entry in entries
    ]
    return {"formats": formats, "has_student": bool(screen.project.student)}


@call("GET", "omissions", locked=False)
def omissions(screen: Screen, given: Wanted) -> Json:
    """What a format would leave out."""
    return dict(_apart(screen.project, _omissions, given))


@call("GET", "download/<what>", locked=False)
def download(screen: Screen, given: Wanted, what: str) -> Response:
    if what == "polished-model":
        return send_file(polished_model(screen.project), "application/octet-stream", as_attachment=True)
    if what in SPREADSHEETS:
        wanted = given.model_copy(update={"format": SPREADSHEETS[what], "fill": True})
        name, content = _apart(screen.project, _file, wanted, "mentions")
    elif what in ("labels", *MODELS):
        name, content = _apart(screen.project, _file, given, what)
    else:
        abort(404)
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)


def _apart(project: Project, make: Callable[..., Any], wanted: Wanted, *more: str) -> Any:
    if wanted.format not in (known := [entry.name for entry in writers(project.registry)]):
        raise AlframeError(f"There is no format {wanted.format!r}. {choices(wanted.format, known)}")
    with closing(Worker(_with_project, project.folder.resolve(), project.registry, make, wanted, *more)) as worker:
        [result] = worker.results()
    return result


def _with_project(
    inbox: Inbox, folder: Path, registry: Registry, make: Callable[..., Any], *given: Any
) -> Iterator[Any]:
    with Project.open(folder, registry) as project:
        yield make(project, *given)


def _omissions(project: Project, wanted: Wanted) -> Json:
    found = project.preview(wanted.format, wanted.by)
    return asdict(found) | {"unfinished": len(found.unfinished)}


def _file(project: Project, wanted: Wanted, what: str) -> tuple[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        if what in MODELS:
            path = Path(scratch, f"{what}.alframe")
            project.tagger(fast=what == "fast-model").save(path)
        else:
            path = Path(scratch, what + usual_suffix(wanted.format, project.registry))
            project.export(path, wanted.format, wanted.fill, person=wanted.by, min_confidence=wanted.min_confidence)
        return path.name, path.read_bytes()
