"""The HTTP interface. docs/http.md lists the calls that programs can rely on; those under screen/ are the page's."""

import threading
from functools import partial
from typing import Any

from flask import Flask, request
from werkzeug import Response

from alframe.limits import MAX_REQUEST_BYTES
from alframe.project.labelling import Labelling
from alframe.project.log.store import StorageError
from alframe.web import calls, downloads  # noqa: F401  (they declare the calls)
from alframe.web.guards import guard
from alframe.web.routing import CALLS, Call, ConflictError, Json, read_request
from alframe.web.screen import Screen

OTHER_PROJECT = "This address now has another project. Start the first again, or reload the page."


def create_app(labelling: Labelling, token: str | None = None) -> Flask:
    app, screen, lock = Flask(__name__), Screen(labelling), threading.Lock()
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    guard(app, token)
    project_id = labelling.project.settings["id"]

    def answer(call: Call, **parts: str) -> Any:
        # A page may outlive its server, and find another project on the same port.
        if request.headers.get("Alframe-Project", project_id) != project_id:
            raise ConflictError(OTHER_PROJECT, other_project=True)
        given = {"given": read_request(call.given)} if call.given else {}
        if not call.is_locked:
            return call.view(screen, **given, **parts)
        # Every call is answered as its person may see the project. One that names nobody sees no blind answer.
        with lock, labelling.project.seen_by(_person(given.get("given"))):
            labelling.refresh()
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
