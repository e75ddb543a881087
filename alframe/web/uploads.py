"""Files that people drop on a page. They come in small pieces, and wait in a hidden folder for a step to take them."""

import errno
import os
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from flask import Blueprint, abort, request
from pydantic import BaseModel, Field
from werkzeug.exceptions import HTTPException
from werkzeug.security import safe_join

from alframe.disk import clear_drafts, new_draft
from alframe.errors import AlframeError
from alframe.files.finding import as_people_sort
from alframe.framework.registry import Registry
from alframe.limits import MAX_OPEN_UPLOADS, MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES
from alframe.project.training.worker import Worker
from alframe.web.jobs import DISK_FULL, Job, idle_worker
from alframe.web.routing import Json, read_request
from alframe.web.wording import for_screen, options_in

KEPT_SECONDS = 6 * 3600  # since anybody looked at it
MOST_NOTES = 200
FIRST_STEPS = ("read", "words")  # another follows these
GONE = "alframe no longer has these files, as it was stopped or they were discarded. Drop them again."
SKIPPED = "Skipped "  # how the reader's note on a bad file starts
Size = Annotated[int, Field(ge=0)]
# Takes an Upload and, as `given`, a model of the request. It gives the work of a job, which gives JSON.
Step = Callable[..., Callable[[], Json]]


class NoRoom(HTTPException):
    code = 507


class Announced(BaseModel):
    files: Size
    bytes: Size


class Upload:
    """`folder` holds the person's files under `files`, and beside that whatever the steps make of them."""

    def __init__(self, folder: Path, announced: Announced, registry: Registry) -> None:
        self.id, self.folder, self.registry, self.touched = secrets.token_hex(16), folder, registry, time.monotonic()
        self.done: dict[str, Json] = {}  # what each step gave
        self.on_end: Callable[[Job], object] = id  # a step may set this, to tidy up after its job
        self.lock = threading.Lock()
        self._announced, self._sizes, self._received = announced, dict[str, int](), 0
        self._unusable: list[str] = []
        self._step = ""
        self._job: Job | None = None
        (folder / "files").mkdir(parents=True)

    @property
    def paths(self) -> list[Path]:
        """The files and folders that were dropped."""
        if (len(self._sizes), self._received) != (self._announced.files, self._announced.bytes):
            raise AlframeError("Some of the files have not arrived. Drop them again.")
        if not (self.folder / "files").is_dir():
            raise AlframeError(GONE)
        return sorted((self.folder / "files").iterdir(), key=lambda path: as_people_sort(path.name))

    @property
    def is_running(self) -> bool:
        return bool(self._job and self._job.is_running)

    def write(self, name: str, offset: int, piece: bytes) -> None:
        """A piece may come twice. A name can place its file nowhere but in this upload's own folder."""
        had = self._sizes.get(name, 0)
        more, files = max(offset + len(piece) - had, 0), len(self._sizes) + (name not in self._sizes)
        if offset > had or files > self._announced.files or self._received + more > self._announced.bytes or self._job:
            raise AlframeError("The files changed while they were sent. Drop them again.")
        self._sizes[name], self._received = had + more, self._received + more
        try:
            if not (place := safe_join(str(self.folder / "files"), name)):
                raise ValueError(name)
            (path := Path(place)).parent.mkdir(parents=True, exist_ok=True)
            with path.open("r+b" if had else "wb") as file:
                file.seek(offset)
                file.write(piece)
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise NoRoom(DISK_FULL) from error
            self._unusable += [f"{SKIPPED}{name[:200]}: its name cannot be used here. Rename it."] * (not offset)

    def start(self, step: str, make: Callable[[], Json], worker: Worker | None) -> None:
        self._step, self._job = step, Job(make, self._end, worker)

    def stop(self) -> None:
        if self._job:
            self._job.stop()

    def discard(self) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def state(self) -> Json:
        job, is_running = self._job, self.is_running  # asked first, since it may end at any moment
        error = job and not is_running and job.problem and self._shown(job.problem)
        running = {"step": self._step, "work": job.work} if job and is_running else None
        about = {"id": self.id, **self._announced.model_dump(), "is_begun": bool(job)}
        return about | {"running": running, "error": error or None, "done": dict(self.done)}

    def _end(self, job: Job) -> None:
        if job.result is not None:
            notes = [*self._unusable, *job.notes]
            left_out = [self._shown(note.removeprefix(SKIPPED)) for note in notes if note.startswith(SKIPPED)]
            others = list(dict.fromkeys(self._shown(note) for note in notes if not note.startswith(SKIPPED)))
            self.done[self._step] = job.result | {
                "left_out": left_out[:MOST_NOTES],
                "left_out_count": len(left_out),
                "notes": list(filter(None, others))[:MOST_NOTES],
                "options": sorted({option for note in notes for option in options_in(note)}),
            }
            if job.result.get("is_last"):
                shutil.rmtree(self.folder, ignore_errors=True)
        on_end, self.on_end = self.on_end, id
        on_end(job)

    def _shown(self, message: str) -> str:
        return for_screen(message.replace(f"{self.folder / 'files'}{os.sep}", "").replace(f"{self.folder}{os.sep}", ""))


class Uploads:
    """Those of one page's server. What a killed server left in the `folder` is cleared."""

    def __init__(self, folder: Path, registry: Registry) -> None:
        self._registry, self._open = registry, dict[str, Upload]()
        self._idle: list[Worker] = []
        self.move_to(folder)

    def move_to(self, folder: Path) -> None:
        self.folder = folder.resolve()
        clear_drafts(folder)

    def __getitem__(self, key: str) -> Upload:
        upload = self._open.get(key) or abort(410, GONE)
        upload.touched = time.monotonic()
        self._tidy()
        return upload

    @property
    def is_in_use(self) -> bool:
        self._tidy()
        return any(upload.folder.exists() for upload in list(self._open.values()))

    def running(self) -> list[Upload]:
        return [upload for upload in list(self._open.values()) if upload.is_running]

    def begin(self, announced: Announced) -> Upload:
        self._tidy()
        if announced.files > MAX_UPLOAD_FILES or announced.bytes > MAX_UPLOAD_BYTES:
            limit = f"{MAX_UPLOAD_FILES:,} files and {MAX_UPLOAD_BYTES / 1e9:.0f} GB"
            abort(413, f"That is over the limit of {limit} at a time. Drop them in several goes.")
        if sum(upload.folder.exists() for upload in list(self._open.values())) >= MAX_OPEN_UPLOADS:
            abort(429, f"{MAX_OPEN_UPLOADS} uploads are waiting already, which is the limit. Finish or discard some.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if announced.bytes > (free := shutil.disk_usage(self.folder).free):
                sizes = f"These files take {announced.bytes / 1e6:,.0f} MB, and the disk has {free / 1e6:,.0f} MB free"
                raise NoRoom(f"{sizes}. Free some space, and try again.")
            upload = Upload(new_draft(self.folder), announced, self._registry)
        except OSError as error:
            raise NoRoom(f"Nothing can be saved in {self.folder}: {error.strerror}. Check its disk.") from error
        self._open[upload.id] = upload
        self.get_ready()
        return upload

    def get_ready(self) -> None:
        """Have a process waiting, so that the next step starts at once."""
        if not self._idle:
            self._idle.append(idle_worker())

    def start(self, upload: Upload, step: str, make: Callable[[], Json]) -> None:
        idle, self._idle = self._idle, []
        upload.start(step, make, next(iter(idle), None))
        if step in FIRST_STEPS:
            self.get_ready()

    def discard(self, key: str) -> None:
        if upload := self._open.pop(key, None):
            upload.discard()

    def close(self) -> None:
        for key in list(self._open):
            self.discard(key)
        while self._idle:
            self._idle.pop().close()

    def _tidy(self) -> None:
        for key, upload in list(self._open.items()):
            if time.monotonic() - upload.touched > KEPT_SECONDS and not upload.is_running:
                self.discard(key)


def upload_routes(uploads: Uploads, **steps: Step) -> Blueprint:
    routes = Blueprint("uploads", __name__, url_prefix="/api/uploads")

    @routes.post("")
    def begin() -> Json:
        return uploads.begin(read_request(Announced)).state()

    @routes.put("/<key>/<int:offset>")
    def take_piece(key: str, offset: int) -> Json:
        upload = uploads[key]
        try:
            with upload.lock:
                upload.write(request.args["name"], offset, request.get_data(cache=False))
        except Exception:
            uploads.discard(key)
            raise
        return {}

    @routes.get("/<key>")
    def look(key: str) -> Json:
        return uploads[key].state()

    @routes.delete("/<key>")
    def discard(key: str) -> Json:
        uploads.discard(key)
        return {}

    @routes.post("/<key>/stop")
    def stop(key: str) -> Json:
        (upload := uploads[key]).stop()
        return upload.state()

    @routes.post("/<key>/<name>")
    def start(key: str, name: str) -> Json:
        upload, step = uploads[key], steps.get(name) or abort(404)
        given: Any = read_request(get_type_hints(getattr(step, "func", step))["given"])
        with upload.lock:
            upload.stop()
            upload.done.pop(name, None)
            uploads.start(upload, name, step(upload, given))
        return upload.state()

    return routes
