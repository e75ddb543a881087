"""The Results view."""

from flask import request
from pydantic import BaseModel

from alframe.project import Answer
from alframe.web.calls.answers import Step
from alframe.web.found import Query, opened
from alframe.web.passages import label_name
from alframe.web.results import catch_up, path_of
from alframe.web.routing import Json, Number, call
from alframe.web.screen import Screen


class Wanted(BaseModel):
    running: bool = True
    everything: bool = False  # and not only the pool


class Verdict(Step):
    document: Number
    mark: tuple[Number, Number, Number]
    is_right: bool


@call("GET", "screen/results", locked=False)
def results(screen: Screen, given: Query) -> Json:
    """Counting may take seconds, so the project is held only while the results catch up with it."""
    person = request.args.get("person", "").strip()
    with screen.results.lock:
        with screen.held(person) as project:
            path, pooled = path_of(project), len(project.pooled())
        state = screen.results.state(path) | {"pooled": pooled, "covers": None}
        if not path.is_file():
            return state
        with opened(path) as found:
            with screen.held(person) as project:
                covers = catch_up(found, project)
            return state | {"covers": covers} | (found.answer(given) if covers else {})


@call("POST", "screen/results")
def start_or_stop(screen: Screen, given: Wanted) -> Json:
    if given.running:
        screen.results.start(screen.project, given.everything)
    elif job := screen.results.jobs.get(path_of(screen.project)):
        job.stop()
    return {}


@call("POST", "screen/verdict")
def judge(screen: Screen, given: Verdict) -> Json:
    """Of one of the model's marks. It says nothing of other labels, or of the words around it."""
    (start, end, number), project = given.mark, screen.project
    label = label_name(project, number)
    said = given.document, [(start, end)], [(start, end, label)] * given.is_right, [label]
    project.answer(Answer(given.person, given.key, *said, origin="document"))
    return screen.changed()
