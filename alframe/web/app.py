"""The HTTP interface. docs/http.md lists the calls that programs can rely on; those under screen/ are the page's."""

from functools import partial
from typing import Any

from flask import Flask, request
from werkzeug import Response

from alframe.limits import MAX_REQUEST_BYTES
from alframe.project.labelling import Labelling
from alframe.project.log.store import StorageError
from alframe.web import calls, downloads  # noqa: F401  (they declare the calls)
from alframe.web.guards import explain_errors, guard
from alframe.web.routing import CALLS, Call, ConflictError, Json, read_request
from alframe.web.screen import Screen
from alframe.web.upload_steps import take_uploads

OTHER_PROJECT = "This address now has another project. Start the first again, or reload the page."


def create_app(labelling: Labelling | Screen, token: str | None = None) -> Flask:
    app = screen_app(labelling if isinstance(labelling, Screen) else Screen(labelling))
    guard(app, token)
    return app


def screen_app(screen: Screen) -> Flask:
    """It lets anybody in."""
    app, project_id = Flask(__name__), screen.project.settings["id"]
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    explain_errors(app)
    take_uploads(app, screen)

    @app.url_value_preprocessor
    def check_project(*_: object) -> None:
        """A page may outlive its server, and find another project on the same port."""
        if request.headers.get("Alframe-Project", project_id) != project_id:
            raise ConflictError(OTHER_PROJECT, other_project=True)

    def answer(call: Call, **parts: str) -> Any:
        given = {"given": read_request(call.given)} if call.given else {}
        if not call.is_locked:
            return call.view(screen, **given, **parts)
        with screen.held(_person(given.get("given"))):
            return call.view(screen, **given, **parts)

    for call in CALLS:
        app.add_url_rule(
            f"/api/{call.path}", f"{call.method} {call.path}", partial(answer, call), methods=[call.method]
        )

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.errorhandler(ConflictError)
    def conflict(error: ConflictError) -> tuple[Json, int]:
        return {"error": str(error), **error.reply}, 409

    @app.errorhandler(StorageError)
    def not_stored(error: StorageError) -> tuple[Json, int]:
        return {"error": str(error)}, 507

    return app


def _person(given: object) -> str:
    if person := getattr(given, "person", None):
        return str(person)
    sent = request.get_json(silent=True) if given and request.method == "POST" else request.args
    return str((sent or {}).get("person", "")).strip()
