"""Polishing a project's model in a process of its own, while the screen goes on."""

from functools import partial
from pathlib import Path

from alframe.errors import AlframeError
from alframe.framework.recipes import load_recipe
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.project import Project
from alframe.project.resolver.sight import MODEL_VIEWER
from alframe.web.jobs import Job, on_project
from alframe.web.routing import Json
from alframe.web.wording import for_screen

FILE = "polished.alframe"  # in the project's cache
NOTE = ("page", "polished")
NO_POLISHER = "This needs one of the strong models. Choose one in Settings."


class Polishing:
    """The result is kept with the project, so it outlasts the screen."""

    def __init__(self) -> None:
        self._job: Job | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._job and self._job.is_running)

    def state(self, project: Project) -> Json:
        recipe = load_recipe(project.registry, project.settings["recipe"], project.task_name)
        problem = self._job and self._job.problem
        return {
            "obstacle": None if recipe.can_polish else NO_POLISHER,
            "running": self.is_running,
            "work": self._job and self._job.work,
            "problem": problem and for_screen(problem),
            "summary": (project.note(*NOTE) or {}).get("summary"),
            "done": polished(project),
        }

    def start(self, project: Project) -> None:
        if not self.is_running:
            viewer = project.viewer and MODEL_VIEWER  # who hears no blind answer
            self._job = Job(on_project(project, partial(_polish, viewer)))

    def close(self) -> None:
        """Nothing comes of it, and the model of an earlier polishing stays."""
        if self._job:
            self._job.stop()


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


def _polish(viewer: str | None, project: Project) -> None:
    project.viewer = viewer
    version, done = project.version, project.polish()
    project.cache.mkdir(exist_ok=True)
    if done.kept:
        done.tagger.save(project.cache / FILE)
    else:
        (project.cache / FILE).unlink(missing_ok=True)
    project.set_note(*NOTE, {"summary": done.summary, "version": version})
