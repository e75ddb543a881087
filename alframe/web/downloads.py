"""The labels, the mentions and the model as files. Labelling goes on while they are made."""

import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

from attrs import asdict
from flask import abort, send_file
from pydantic import BaseModel, Field
from werkzeug import Response

from alframe.errors import AlframeError, choices
from alframe.files.writing import usual_suffix
from alframe.framework.registry import Entry, Registry
from alframe.project import Project
from alframe.project.training.worker import Inbox, Worker
from alframe.tags.metrics import BARS
from alframe.web.polishing import current_polished, polished, polished_model
from alframe.web.routing import Json, Phrase, call
from alframe.web.screen import Screen

T = TypeVar("T")
FEW_WORDS = 100_000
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
    **{name: f"CoNLL ({name.upper()} tags)" for name in ("iob1", "bioes", "bilou", "bmes", "io")},
    "layers": "CoNLL (a column for each level of nesting)",
    "untyped": "CoNLL (tags with no label)",
    "doccano-code-points": "doccano (offsets in code points)",
    "doccano-graphemes": "doccano (offsets in graphemes)",
}


class Wanted(BaseModel):
    format: Phrase = "jsonl"
    person: Phrase | None = None  # who asks, and gets no other person's blind answers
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
    return {
        "formats": formats,
        "has_student": bool(screen.project.stand_in),
        "polished": polished(screen.project),
        "tradeoff": screen.labelling.report.tradeoff or [{"min_confidence": bar} for bar in BARS],
    }


@call("GET", "omissions", locked=False)
def omissions(screen: Screen, given: Wanted) -> Json:
    """What a format would leave out."""
    return apart(screen.project, partial(_omissions, _checked(screen.project, given)), needs_model=False)


@call("GET", "download/<what>", locked=False)
def download(screen: Screen, given: Wanted, what: str) -> Response:
    if what == "polished-model":
        return send_file(polished_model(screen.project), "application/octet-stream", as_attachment=True)
    if what not in ("labels", *MODELS, *SPREADSHEETS):
        abort(404)
    if what in SPREADSHEETS:
        what, given = "mentions", given.model_copy(update={"format": SPREADSHEETS[what], "fill": True})
    make = partial(_file, _checked(screen.project, given), what)
    name, content = apart(screen.project, make, needs_model=given.fill or what in MODELS)
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)


def _checked(project: Project, wanted: Wanted) -> Wanted:
    if wanted.format not in (known := [entry.name for entry in writers(project.registry)]):
        raise AlframeError(f"There is no format {wanted.format!r}. {choices(wanted.format, known)}")
    return wanted


def apart(project: Project, make: Callable[[Project], T], needs_model: bool) -> T:
    """Makes something of the project, opened afresh: in a process of its own, unless starting one would take longer."""
    job = project.folder.resolve(), project.registry, make
    result: T
    if needs_model or project.size.words > FEW_WORDS:
        with closing(Worker(_with_project, *job)) as worker:
            [result] = worker.results()
    else:
        [result] = _with_project(Inbox(), *job)
    return result


def _with_project(inbox: Inbox, folder: Path, registry: Registry, make: Callable[[Project], T]) -> Iterator[T]:
    with Project.open(folder, registry) as project:
        yield make(project)


def _omissions(wanted: Wanted, project: Project) -> Json:
    project.viewer = wanted.person
    found = project.preview(wanted.format, wanted.by)
    return asdict(found) | {"unfinished": len(found.unfinished)}


def _file(wanted: Wanted, what: str, project: Project) -> tuple[str, bytes]:
    project.viewer = wanted.person
    with tempfile.TemporaryDirectory() as scratch:
        if what in MODELS:
            path = Path(scratch, f"{what}.alframe")
            project.tagger(fast=what == "fast-model").save(path)
        else:
            path = Path(scratch, what + usual_suffix(wanted.format, project.registry))
            fill = wanted.fill and (current_polished(project) or True)
            project.export(path, wanted.format, fill, person=wanted.by, min_confidence=wanted.min_confidence)
        if len(list(path.parent.iterdir())) > 1:  # columns keep their guesses in a second file
            return f"{what}.zip", _zipped(path.parent)
        return path.name, path.read_bytes()


def _zipped(folder: Path) -> bytes:
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, path.name)
    return content.getvalue()
