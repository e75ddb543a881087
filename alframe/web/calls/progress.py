"""How the project stands, and polishing its model."""

from pydantic import BaseModel

from alframe.project.views.progress import progress
from alframe.web import downloads
from alframe.web.routing import Json, call
from alframe.web.screen import Screen


class Running(BaseModel):
    running: bool


@call("GET", "state")
def state(screen: Screen) -> Json:
    return screen.state()


@call("GET", "progress")
def progress_so_far(screen: Screen) -> Json:
    formats = [entry.name for entry in downloads.writers(screen.project.registry)]
    offered = {"formats": formats, "has_student": bool(screen.project.stand_in)}
    return progress(screen.project, screen.labelling.report) | offered


@call("GET", "screen/progress")
def progress_with_outlook(screen: Screen) -> Json:
    screen.labelling.model.ask_for("outlook")
    return progress(screen.project, screen.labelling.report)


@call("GET", "screen/polish")
def polishing(screen: Screen) -> Json:
    return screen.polishing.state(screen.project)


@call("POST", "screen/polish")
def start_or_stop_polishing(screen: Screen, given: Running) -> Json:
    if given.running:
        screen.polishing.start(screen.project)
    else:
        screen.polishing.close()
    return screen.changed()
