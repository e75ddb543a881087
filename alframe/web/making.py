"""The files that are being made for download, each in a process of its own."""

import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from logging.handlers import QueueHandler
from pathlib import Path
from typing import Any, TypeVar

from alframe.errors import AlframeError
from alframe.framework.registry import Registry
from alframe.notes import logger
from alframe.progress import Progress, watching
from alframe.project import Project
from alframe.project.training.worker import Inbox, Worker
from alframe.web.routing import Json

T = TypeVar("T")
STOPPED = "You stopped it. Ask for it again to go on from there."


class Making:
    def __init__(self) -> None:
        self.alone = threading.Lock()  # for a job that takes every core
        self._jobs: dict[Worker, Json] = {}

    def state(self, person: str | None) -> Json | None:
        """How far this person's oldest has come, and what it has said."""
        return next((job for job in list(self._jobs.values()) if job["person"] == person), None)

    def run(self, project: Project, person: str | None, make: Callable[[Project], T]) -> T:
        """What `make` gives for the project, opened afresh."""
        made: dict[str, T] = {}
        with closing(Worker(_job, project.folder.resolve(), project.registry, make)) as worker:
            job = self._jobs[worker] = {"person": person, "work": None, "note": None}
            try:
                for name, value in worker.results():
                    (job if name in job else made)[name] = value
            except AlframeError:
                if worker in self._jobs:
                    raise
                raise AlframeError(STOPPED) from None
            finally:
                self._jobs.pop(worker, None)
        return made["result"]

    def stop(self, person: str | None = None) -> None:
        """This person's, or everyone's."""
        for worker, job in list(self._jobs.items()):
            if person in (None, job["person"]) and self._jobs.pop(worker, None) is not None:
                worker.close()


def _job(inbox: Inbox, folder: Path, registry: Registry, make: Callable[[Project], Any]) -> Iterator[tuple[str, Any]]:
    news: queue.SimpleQueue[Any] = queue.SimpleQueue()
    logger.addHandler(QueueHandler(news))

    def run() -> Any:
        with Project.open(folder, registry) as project, watching(news.put):
            return make(project)

    with ThreadPoolExecutor(1) as pool:
        (making := pool.submit(run)).add_done_callback(news.put)
        for told in iter(news.get, making):
            yield ("work", told._asdict()) if isinstance(told, Progress) else ("note", told.getMessage())
    yield "result", making.result()
