"""The tagger that makes a project's results and downloads."""

import shutil

from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.progress import reporting
from alframe.project import Project
from alframe.web.digests import digest
from alframe.web.polishing import current_polished

UNCHECKED = "This model has learned from word lists and guesses alone. A few minutes of labelling make it much better."
WEAKER = "This is the work of the weaker model, as the stronger one could not be downloaded."
MODELS = "finished"  # in the project's cache


def finished_tagger(project: Project) -> Tagger:
    """The polished one if it is current. Any other is kept while the project stays the same, as it is slow to make."""
    if polished := current_polished(project):
        return polished
    about = project.version, project.settings["overlap"] and project.viewer
    path = project.cache / MODELS / f"{digest(about)}.alframe"
    if path.is_file():
        return load(path, project.registry)
    version = project.version
    with reporting("Learning from the answers", 0, "models") as report:
        report(0)
        tagger = project.tagger()
    if tagger.features.is_slow and tagger.can_save and version == project.version:
        shutil.rmtree(path.parent, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        tagger.save(path)
    return tagger


def cautions(project: Project, tagger: Tagger) -> list[str]:
    """Why its marks may be worse than people expect."""
    is_weaker = bool(project.stand_in and not tagger.features.is_slow)
    return [UNCHECKED] * (not project.standing.answered.any()) + [WEAKER] * is_weaker
