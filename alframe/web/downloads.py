"""The labels, the model and the mentions as files, made in a process of their own."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flask import abort, send_file
from werkzeug import Response

from alframe import AlframeError, Registry, choices
from alframe.project import Project
from alframe.project.worker import Inbox, Worker

NATIVE, SPREADSHEET = "jsonl", "csv"
MODELS = ("model", "fast-model")


def on_offer(project: Project) -> dict[str, Any]:
    """The formats that labels can be written in, with ours first, and whether the model has a fast student."""
    return {"formats": _writers(project.registry), "has_student": bool(project.student)}


def _writers(registry: Registry) -> list[str]:
    names = [entry.name for entry in registry.entries("format") if hasattr(entry.factory, "write")]
    return sorted(names, key=lambda name: name != NATIVE)


def send(project: Project, what: str, format: str | None) -> Response:
    if what not in ("labels", "mentions", *MODELS):
        abort(404)
    format = SPREADSHEET if what == "mentions" else format or NATIVE
    if format not in (known := _writers(project.registry)):
        raise AlframeError(f"There is no format {format!r}. {choices(format, known)}")
    worker = Worker(_make, project.folder.resolve(), project.registry, what, format)
    try:
        [(name, content)] = worker.results()
    finally:
        worker.close()
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)


def _make(inbox: Inbox, folder: Path, registry: Registry, what: str, format: str) -> Iterator[tuple[str, Any]]:
    with Project.open(folder, registry) as project, tempfile.TemporaryDirectory() as scratch:
        if what in MODELS:
            path = Path(scratch, f"{what}.alframe")
            project.tagger(fast=what != "model").save(path)
        else:
            writer = registry.create("format", format)
            # A format that writes a folder also writes a zip.
            path = Path(scratch, what + next(iter(getattr(writer, "writes", writer.suffixes)), ".txt"))
            project.export(path, format, fill=what == "mentions")
        content = path.read_bytes()
    yield path.name, content
