"""The HTTP interface. docs/labelling.md lists its calls."""

import mimetypes
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Flask, abort, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from alframe import AlframeError
from alframe.limits import MAX_NAME_CHARS, MAX_REQUEST_BYTES
from alframe.project import listings
from alframe.project.cards import Json
from alframe.project.desk import Desk
from alframe.project.progress import model_state, progress
from alframe.project.store import StorageError
from alframe.web import downloads, fields
from alframe.web.guards import guard

View = Callable[..., Json]
CALLS: list[tuple[str, str, View]] = []


def create_app(desk: Desk, token: str | None = None) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry often says text/plain, which browsers refuse
    app, lock = Flask(__name__), threading.Lock()
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    guard(app, token)

    def at_desk(view: View) -> View:
        @wraps(view)
        def call(**parts: Any) -> Json:
            with lock:
                desk.refresh()
                # A page may outlive its server, and find another project on the same port.
                if request.headers.get("Alframe-Project") not in (None, desk.project.settings["id"]):
                    abort(409, "This address now has another project. Start the first again, or reload the page.")
                return view(desk, **parts)

        return call

    for method, path, view in CALLS:
        app.add_url_rule(f"/api/{path}", view_func=at_desk(view), methods=[method])

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/download/<what>")
    def download(what: str) -> Response:
        """Outside the lock: it can take long, and labelling goes on meanwhile."""
        return downloads.send(desk.project, what, request.args.get("format"))

    @app.errorhandler(AlframeError)
    def refuse(error: AlframeError) -> tuple[Json, int]:
        return {"error": str(error)}, 507 if isinstance(error, StorageError) else 400

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    return app


def call(method: str, path: str) -> Callable[[View], View]:
    def register(view: View) -> View:
        CALLS.append((method, path, view))
        return view

    return register


@call("GET", "state")
def state(desk: Desk) -> Json:
    """What the page shows at all times."""
    project, report = desk.project, desk.trainer.report
    labels = [{"id": label.id, "name": label.name, "definition": label.definition} for label in project.labels.active]
    return {
        "id": project.settings["id"],
        "name": project.folder.resolve().name,
        "has_spans": project.task.spans,
        "metric": project.task.metric,
        "labels": labels,
        "merged": project.labels.current,
        "answers": project.ledger.answered,
        "f1": report.estimate and report.estimate["f1"],
        "stop_reason": report.stop_reason,
        "model": model_state(project, report),
    }


@call("POST", "next")
def next_question(desk: Desk) -> Json:
    return _with_state(desk, desk.next(fields.person(), bool(fields.optional("audit", bool))))


@call("POST", "answer")
def answer(desk: Desk) -> Json:
    """The reply has the next question too, which saves a round trip."""
    desk.answer(fields.answer())
    return _with_state(desk, None) if fields.optional("next", bool) is False else next_question(desk)


@call("POST", "undo")
def undo(desk: Desk) -> Json:
    return _with_state(desk, desk.undo(fields.person(), fields.key()))


@call("POST", "open")
def open_place(desk: Desk) -> Json:
    if number := fields.optional("answer", int):
        return _with_state(desk, desk.revise(number))
    sentence, start, end = (fields.field(name, int) for name in ("sentence", "start", "end"))
    return _with_state(
        desk, desk.open(fields.field("source", str), sentence, start, end, fields.optional("label", int))
    )


@call("GET", "history")
def history(desk: Desk) -> Json:
    return listings.history(desk, _page(), request.args.get("person") or None)


@call("GET", "search")
def search(desk: Desk) -> Json:
    query = request.args.get("q", "")
    if len(query) > MAX_NAME_CHARS:
        raise AlframeError(f"The search is over the limit of {MAX_NAME_CHARS} characters. Look for a shorter phrase.")
    return listings.search(desk, query, _page())


@call("GET", "review")
def review(desk: Desk) -> Json:
    return listings.review(desk, _page(), bool(fields.number("update")))


@call("GET", "browse")
def browse(desk: Desk) -> Json:
    return listings.browse(desk, _page(), fields.number("label"))


@call("GET", "progress")
def progress_so_far(desk: Desk) -> Json:
    return progress(desk.project, desk.trainer.report) | downloads.on_offer(desk.project)


@call("GET", "settings")
def settings(desk: Desk) -> Json:
    project = desk.project
    return {
        "labels": [label._asdict() for label in project.labels.active],
        "recipe": project.recipe_name,
        "recipes": [{"name": entry.name, "help": entry.help} for entry in project.registry.entries("recipe")],
        "audit_every": project.settings["audit_every"],
    }


@call("POST", "settings")
def change_settings(desk: Desk) -> Json:
    with desk.project.changing():
        if recipe := fields.optional("recipe", str):
            desk.project.registry.entry("recipe", recipe)  # a name only: a request may not point at a file
            desk.project.set_recipe(recipe)
        if (every := fields.optional("audit_every", int)) is not None:
            desk.project.set_audit_every(every)
    return _with_state(desk, None)


@call("POST", "labels")
def change_label(desk: Desk) -> Json:
    """Add the label `name` or, given `label`, change that one."""
    project, label = desk.project, fields.optional("label", str)
    if label is None:
        project.add_labels([fields.field("name", str)])
    elif into := fields.optional("merge_into", str):
        project.merge_labels(label, into)
    else:
        name, definition = fields.optional("name", str), fields.optional("definition", str)
        project.edit_label(label, name, definition, fields.items("words", str))
    return _with_state(desk, None)


def _with_state(desk: Desk, card: Json | None) -> Json:
    desk.trainer.follow()
    return {"card": card, "state": state(desk)}


def _page() -> int:
    return fields.number("page") or 0
