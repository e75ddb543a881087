"""The labels, the mentions and the model as files. Labelling goes on while they are made."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

from attrs import asdict
from flask import abort, send_file
from pydantic import BaseModel, Field
from werkzeug import Response

from alframe.disk import cache_folder
from alframe.errors import AlframeError, choices
from alframe.files.writing import usual_suffix
from alframe.framework.registry import Entry, Registry
from alframe.project import Project
from alframe.project.archives import SUFFIX, write_archive
from alframe.tags.metrics import BARS
from alframe.web.digests import digest
from alframe.web.polishing import current_polished, polished, polished_model
from alframe.web.routing import ByPerson, Json, Phrase, call
from alframe.web.screen import Screen
from alframe.web.taggers import finished_tagger
from alframe.web.wording import for_screen

T = TypeVar("T")
FEW_WORDS = 100_000
KEPT = "download"  # in the project's cache: the last long download, or as much of it as was made
BLIND = (
    "Some text is still being labelled blind, and an archive would give away the answers there. "
    "Whoever runs alframe can make one on its home page."
)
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
    thorough: bool = False
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None


def writers(registry: Registry) -> list[Entry]:
    ranks = {name: rank for rank, name in enumerate(TITLES)}
    entries = [entry for entry in registry.entries("format") if hasattr(entry.factory, "write")]
    return sorted(entries, key=lambda entry: ranks.get(entry.name, len(ranks)))


@call("GET", "screen/downloads")
def on_offer(screen: Screen) -> Json:
    entries = writers(screen.project.registry)
    formats = [
        {"name": entry.name, "title": TITLES.get(entry.name, entry.name), "help": for_screen(entry.help)}
        for entry in entries
    ]
    return {
        "formats": formats,
        "is_large": _is_large(screen.project),
        "has_student": bool(screen.project.stand_in),
        "polished": polished(screen.project),
        "tradeoff": screen.labelling.report.tradeoff or [{"min_confidence": bar} for bar in BARS],
    }


@call("GET", "omissions", locked=False)
def omissions(screen: Screen, given: Wanted) -> Json:
    """What a format would leave out."""
    return apart(screen, None, partial(_omissions, _checked(screen.project, given)), needs_model=False)


@call("GET", "download/<what>", locked=False)
def download(screen: Screen, given: Wanted, what: str) -> Response:
    if what == "polished-model":
        return send_file(polished_model(screen.project), "application/octet-stream", as_attachment=True)
    if what not in ("labels", *MODELS, *SPREADSHEETS):
        abort(404)
    if what in SPREADSHEETS:
        what, given = "mentions", given.model_copy(update={"format": SPREADSHEETS[what], "fill": True})
    wanted, project = _checked(screen.project, given), screen.project
    with ExitStack() as stack:
        if wanted.fill and _is_large(project):
            stack.enter_context(screen.making.alone)
            make = partial(_kept_file, wanted, what)
        else:
            make = partial(_file, wanted, what, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        path = apart(screen, wanted.person, make, needs_model=wanted.fill or what in MODELS)
        return sent_copy(path, path.name)


@call("GET", "download/archive", locked=False)
def archive(screen: Screen) -> Response:
    with screen.held("") as project:
        if project.blind.any():
            raise AlframeError(BLIND)
    return sent_archive(project.folder)


def sent_archive(folder: Path) -> Response:
    name = folder.resolve().name + SUFFIX
    with tempfile.TemporaryDirectory(dir=cache_folder("mapped")) as scratch:
        write_archive(folder, path := Path(scratch, "archive"))
        return sent_copy(path, name)


def sent_copy(path: Path, name: str) -> Response:
    """The reply outlives the file's folder."""
    copy = tempfile.TemporaryFile(dir=cache_folder("mapped"))  # noqa: SIM115  (the reply closes it)
    with path.open("rb") as made:
        shutil.copyfileobj(made, copy)
    copy.seek(0)
    return send_file(copy, "application/octet-stream", as_attachment=True, download_name=name)


@call("POST", "screen/stop-download")
def stop_download(screen: Screen, given: ByPerson) -> Json:
    screen.making.stop(given.person)
    return {"state": screen.state()}


def _checked(project: Project, wanted: Wanted) -> Wanted:
    if wanted.format not in (known := [entry.name for entry in writers(project.registry)]):
        raise AlframeError(f"There is no format {wanted.format!r}. {choices(wanted.format, known)}")
    return wanted


def _is_large(project: Project) -> bool:
    return len(project.texts.reserve) > 0 or project.layout.size[1] > FEW_WORDS


def apart(screen: Screen, person: str | None, make: Callable[[Project], T], needs_model: bool) -> T:
    """Makes something of the project, opened afresh: in a process of its own, unless starting one would take longer."""
    if needs_model or _is_large(screen.project):
        return screen.making.run(screen.project, person, make)
    with Project.open(screen.project.folder, screen.project.registry) as project:
        return make(project)


def _omissions(wanted: Wanted, project: Project) -> Json:
    project.viewer = wanted.person
    found = project.preview(wanted.format, wanted.by)
    notes = {for_screen(note): count for note, count in found.notes.items()}
    said = {"notes": notes, "error": found.error and for_screen(found.error)}
    return asdict(found) | said | {"unfinished": len(found.unfinished)}


def _kept_file(wanted: Wanted, what: str, project: Project) -> Path:
    """It is made where a later request finds it, or its finished parts, while the project stays the same."""
    folder = project.cache / KEPT / digest((wanted, what, project.version, polished(project)))
    if not folder.is_dir():
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.mkdir(parents=True)
    if not (note := folder / "done").is_file():
        note.write_text(_file(wanted, what, folder, project).name, encoding="utf-8")
    return folder / note.read_text(encoding="utf-8")


def _file(wanted: Wanted, what: str, folder: Path, project: Project) -> Path:
    project.viewer = wanted.person
    if what in MODELS:
        project.tagger(fast=what == "fast-model").save(path := folder / f"{what}.alframe")
        return path
    path = folder / (what + usual_suffix(wanted.format, project.registry))
    # Learning is part of a job's `minutes`.
    fill = wanted.fill and ((current_polished(project) or True) if wanted.minutes else finished_tagger(project))
    options = {"min_confidence", "thorough", "minutes"}
    project.export(path, wanted.format, fill, person=wanted.by, **wanted.model_dump(include=options))
    if len(files := sorted(folder.glob(f"{what}*"))) == 1:
        return path
    with ZipFile(path := folder / f"{what}.zip", "w", ZIP_DEFLATED) as archive:  # columns keep their guesses apart
        for file in files:
            archive.write(file, file.name)
    return path
