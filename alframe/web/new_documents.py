"""Tagging an upload, on a project's screen or on the page of `serve`, and the files that come of it."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, send_file
from pydantic import BaseModel
from werkzeug import Response

from alframe.disk import cache_folder, new_draft, replacing
from alframe.files.writing import write
from alframe.framework.registry import Registry
from alframe.jobs.redacting import Redaction
from alframe.models.familiarity import Watch
from alframe.models.tagger import Tagger
from alframe.progress import reporting
from alframe.tagging import tag_all
from alframe.text.documents import Document
from alframe.web.found import Query, opened
from alframe.web.intake import chosen
from alframe.web.routing import Json, read_request
from alframe.web.uploads import GONE, Upload, Uploads
from alframe.web.wording import for_screen, lines_for_screen

FOUND = "found.db"
FILES = {"workbook": "found.xlsx", "copies": "copies.zip"}


class Copying(BaseModel):
    pseudonyms: bool = False


def tag(tagger: Tagger, texts: Callable[[], Iterable[Document]], folder: Path, registry: Registry) -> Json:
    """The work of a job."""
    tempfile.tempdir = str(folder)  # so that a job which is stopped leaves no text elsewhere
    watch, mentions = Watch.from_card(tagger.card), 0
    with (
        replacing(folder / FOUND) as draft,
        opened(draft, is_new=True) as found,
        closing(tag_all(tagger, texts(), registry=registry)) as tagged,
    ):

        def kept() -> Iterator[Document]:
            nonlocal mentions
            for number, document in enumerate(tagged):
                watch.see([document.text])
                found.put(number, document)
                mentions += len(document.spans)
                yield document

        write(kept(), folder / FILES["workbook"], "xlsx", tagger.task, registry=registry)
        found.finish()
    return {"mentions": mentions, "cautions": [for_screen(watch.notice)] if watch.notice else []}


def copying(upload: Upload, given: Copying) -> dict[str, Any]:
    """The options of `redact`, for `make_copies`."""
    reading = chosen(upload).model_dump(exclude={"complete"})
    return {"files": upload.paths, "pseudonyms": given.pseudonyms, "skip_bad": True, "jobs": 1, **reading}


def make_copies(redact: Callable[..., Redaction], options: dict[str, Any], folder: Path) -> Json:
    """The work of a job."""
    copies = new_draft(cache_folder("mapped"))  # they may not be written inside a project
    try:
        with reporting("Taking the names out", 0, "files") as report:
            report(0)
            done = redact(output=copies, **options)
        shutil.make_archive(str(folder / "copies"), "zip", copies)
    finally:
        shutil.rmtree(copies, ignore_errors=True)
    return report_on(done)


def report_on(done: Redaction) -> Json:
    lines, doubts = lines_for_screen(done.estimate.lines()), [doubt._asdict() for doubt in done.doubts]
    return {"texts": done.texts, "removed": sum(done.removed.values()), "lines": lines, "doubts": doubts}


def found_routes(uploads: Uploads) -> Blueprint:
    routes = Blueprint("found", __name__, url_prefix="/api/uploads/<key>")

    def made(key: str, name: str) -> Path:
        path = uploads[key].folder / name
        return path if path.is_file() else abort(410, GONE)

    @routes.get("/found")
    def browse(key: str) -> Json:
        with opened(made(key, FOUND)) as found:
            return found.answer(read_request(Query))

    @routes.get("/download/<what>")
    def download(key: str, what: str) -> Response:
        return send_file(made(key, FILES.get(what) or abort(404)), "application/octet-stream", True, conditional=False)

    return routes
