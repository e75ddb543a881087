"""Work that the screen does not wait for, each job in a process of its own."""

import errno
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from logging.handlers import QueueHandler
from pathlib import Path
from typing import Any, TypeVar

from alframe.errors import AlframeError
from alframe.framework.registry import Registry
from alframe.progress import Progress, watching
from alframe.project import Project
from alframe.project.intake.removing import clear_caches
from alframe.project.training.worker import Inbox, Worker
from alframe.text.notes import logger
from alframe.web.routing import Json
from alframe.web.wording import for_screen

T = TypeVar("T")
STOPPED = "You stopped it. Ask for it again to go on from there."
DISK_FULL = "The disk is full. Free some space, and try again."


class Job:
    """Runs `make()`, and then calls `on_end` here, however it ended. It goes on whether or not anybody watches."""

    def __init__(
        self, make: Callable[[], Any], on_end: Callable[["Job"], object] = id, worker: Worker | None = None
    ) -> None:
        self.work: Json | None = None
        self.notes: list[str] = []  # all that it has logged
        self.result: Any = None
        self.error: str | None = None
        self.is_stopped = False
        self._worker, self._ended = worker or idle_worker(), threading.Event()
        self._worker.send(make)
        threading.Thread(target=self._listen, args=(on_end,), daemon=True).start()

    @property
    def is_running(self) -> bool:
        return not self._ended.is_set()

    @property
    def problem(self) -> str | None:
        """Why it failed, unless somebody stopped it."""
        return None if self.is_running or self.is_stopped else self.error

    def state(self) -> Json:
        return {"work": self.work, "note": for_screen(self.notes[-1]) if self.notes else None}

    def wait(self) -> Any:
        self._ended.wait()
        if self.error:
            raise AlframeError(self.error)
        return self.result

    def stop(self) -> None:
        self.is_stopped = True
        self._worker.close()
        self._ended.wait()

    def _listen(self, on_end: Callable[["Job"], object]) -> None:
        try:
            with closing(self._worker):
                for name, value in self._worker.results():
                    self.notes.append(value) if name == "note" else setattr(self, name, value)
        except AlframeError as error:
            self.error = STOPPED if self.is_stopped else str(error)
        try:
            on_end(self)
        finally:
            self._ended.set()


class Making:
    """The files that people are waiting to download."""

    def __init__(self) -> None:
        self.alone = threading.Lock()  # for a job that takes every core
        self._jobs: dict[Job, str | None] = {}

    def state(self, person: str | None) -> Json | None:
        """How far this person's oldest has come, and what it has said."""
        return next((job.state() for job, owner in list(self._jobs.items()) if owner == person), None)

    def run(self, project: Project, person: str | None, make: Callable[[Project], T]) -> T:
        """What `make` gives for the project, opened afresh."""
        self._jobs[job := Job(on_project(project, make))] = person
        try:
            made: T = job.wait()
        finally:
            del self._jobs[job]
        return made

    def stop(self, person: str | None = None) -> None:
        """This person's, or everyone's."""
        for job, owner in list(self._jobs.items()):
            if person in (None, owner):
                job.stop()


def idle_worker() -> Worker:
    """For a job to come. Starting one takes a second or two."""
    return Worker(_job)


def on_project(project: Project, make: Callable[[Project], T]) -> Callable[[], T]:
    """For a job, which opens the project afresh."""
    return partial(_opened, project.folder.resolve(), project.registry, make)


def _opened(folder: Path, registry: Registry, make: Callable[[Project], T]) -> T:
    with Project.open(folder, registry) as project:
        erasures = project.settings["erasures"]
        try:
            return make(project)
        finally:
            if project.store.settings()["erasures"] != erasures:  # by a command, so the job may have written the text
                clear_caches(project)


def _job(inbox: Inbox) -> Iterator[tuple[str, Any]]:
    news: queue.SimpleQueue[Any] = queue.SimpleQueue()
    Registry()  # loads the plugins while it waits
    make = inbox.get()
    logger.addHandler(QueueHandler(news))

    def run() -> Any:
        try:
            with watching(news.put):
                return make()
        except OSError as error:
            raise AlframeError(DISK_FULL) if error.errno == errno.ENOSPC else error from None

    with ThreadPoolExecutor(1) as pool:
        (making := pool.submit(run)).add_done_callback(news.put)
        for told in iter(news.get, making):
            yield ("work", told._asdict()) if isinstance(told, Progress) else ("note", told.getMessage())
    yield "result", making.result()
