"""Polishing a project's model in a process of its own, while the screen goes on."""

import queue
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from alframe.errors import AlframeError
from alframe.framework.recipes import load_recipe
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.progress import PAUSE, Progress, watching
from alframe.project import Project
from alframe.project.training.report import Report
from alframe.project.training.trainer import Trainer
from alframe.project.training.worker import Inbox
from alframe.web.routing import Json
from alframe.web.wording import for_screen

FILE = "polished.alframe"  # in the project's cache
NOTE = ("page", "polished")
NO_POLISHER = "This needs one of the strong models. Choose one in Settings."


class Polishing:
    """The result is kept with the project, so it outlasts the screen."""

    def __init__(self) -> None:
        self._trainer: Trainer | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._trainer and self._trainer.is_running)

    def state(self, project: Project) -> Json:
        recipe = load_recipe(project.registry, project.settings["recipe"], project.task_name)
        report = self._trainer.report if self._trainer else Report()
        return {
            "obstacle": None if recipe.can_polish else NO_POLISHER,
            "running": self.is_running,
            "work": report.work and report.work._asdict(),
            "problem": report.problem and for_screen(report.problem),
            "summary": (project.note(*NOTE) or {}).get("summary"),
            "done": polished(project),
        }

    def start(self, project: Project) -> None:
        if not self.is_running:
            self._trainer = Trainer(project, _polish)

    def close(self) -> None:
        """Nothing comes of it, and the model of an earlier polishing stays."""
        if self._trainer:
            self._trainer.close()


def polished(project: Project) -> Json | None:
    """If there is a polished model: what it was found to gain, and whether the project is still as it was then."""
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


def _polish(project: Project, inbox: Inbox) -> Iterator[Report]:
    news: queue.SimpleQueue[Progress] = queue.SimpleQueue()

    def run() -> None:
        with watching(news.put):
            version, done = project.version, project.polish()
        project.cache.mkdir(exist_ok=True)
        if done.kept:
            done.tagger.save(project.cache / FILE)
        else:
            (project.cache / FILE).unlink(missing_ok=True)
        project.set_note(*NOTE, {"summary": done.summary, "version": version})

    with ThreadPoolExecutor(1) as pool:
        polishing = pool.submit(run)
        while not polishing.done():
            with suppress(queue.Empty):
                yield Report(work=news.get(timeout=PAUSE))
        polishing.result()
