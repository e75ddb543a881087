"""Polishing a project's model in a process of its own, while the screen goes on."""

import queue
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from alframe.errors import AlframeError
from alframe.framework.recipes import load_recipe
from alframe.framework.registry import Registry
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.progress import PAUSE, Progress, watching
from alframe.project import Project
from alframe.project.training.worker import Inbox, Worker
from alframe.web.routing import Json

FILE = "polished.alframe"  # in the project's cache
NOTE = ("page", "polished")
NO_POLISHER = "This needs one of the strong models. Choose one in Settings."


class Polishing:
    """The result is kept with the project, so it outlasts the screen."""

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._work: Progress | None = None
        self._problem: str | None = None

    def state(self, project: Project) -> Json:
        recipe = load_recipe(project.registry, project.settings["recipe"], project.task_name)
        return {
            "obstacle": None if recipe.polisher else NO_POLISHER,
            "running": bool(self._worker),
            "work": self._work and self._work._asdict(),
            "problem": self._problem,
            "done": polished(project),
        }

    def start(self, project: Project) -> None:
        if not self._worker:
            self._worker = Worker(_polish, project.folder.resolve(), project.registry)
            self._work = self._problem = None
            threading.Thread(target=self._listen, args=(self._worker,), daemon=True).start()

    def stop(self) -> None:
        """Ends the training early. What was learned by then is judged as usual."""
        if worker := self._worker:
            worker.send("stop")

    def _listen(self, worker: Worker) -> None:
        try:
            with closing(worker):
                for work in worker.results():
                    self._work = work
        except AlframeError as error:
            self._problem = str(error)
        finally:
            self._worker = None


def polished(project: Project) -> Json | None:
    """What the last polishing found, and whether the project is still as it was then."""
    if not ((project.cache / FILE).is_file() and (done := project.note(*NOTE))):
        return None
    return {"summary": done["summary"], "is_current": done["version"] == list(project.version)}


def polished_model(project: Project) -> Path:
    if not (path := project.cache / FILE).is_file():
        raise AlframeError("There is no polished model yet. Make one under Progress.")
    return path.resolve()


def current_polished(project: Project) -> Tagger | None:
    done = polished(project)
    return load(polished_model(project), project.registry) if done and done["is_current"] else None


def _polish(inbox: Inbox, folder: Path, registry: Registry) -> Iterator[Progress]:
    news: queue.SimpleQueue[Progress] = queue.SimpleQueue()
    stop = threading.Event()

    def run() -> None:
        with Project.open(folder, registry) as project, watching(news.put):
            version, done = project.version, project.polish(stop=stop)
            project.cache.mkdir(exist_ok=True)
            done.tagger.save(project.cache / FILE)
            project.set_note(*NOTE, {"summary": done.summary, "version": version})

    with ThreadPoolExecutor(1) as pool:
        polishing = pool.submit(run)
        while not polishing.done():
            if not inbox.empty():
                stop.set()
            with suppress(queue.Empty):
                yield news.get(timeout=PAUSE)
        polishing.result()
