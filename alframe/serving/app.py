"""All the routes of `alframe serve`."""

from functools import lru_cache, partial
from pathlib import Path

from flask import Flask
from werkzeug import Response
from werkzeug.exceptions import HTTPException

import alframe.web
from alframe.serving import tagging
from alframe.serving.dropping import take_uploads
from alframe.serving.inception import backend as inception
from alframe.serving.label_studio import backend as label_studio
from alframe.serving.label_studio.mirror import Mirror
from alframe.serving.service import Service
from alframe.text.notes import logger
from alframe.web.guards import guard

SCREEN_FILES = Path(alframe.web.__file__).with_name("static")


def create_app(service: Service, token: str | None = None, mirror: Mirror | None = None) -> Flask:
    """With a `mirror`, Label Studio's annotations are learned from."""
    app = Flask(__name__, static_folder=SCREEN_FILES)
    guard(app, token)
    app.register_blueprint(tagging.routes(service))
    take_uploads(app, service)
    tools = {"label-studio": label_studio.routes(service, mirror), "inception": inception.routes(service)}
    for tool, routes in tools.items():
        routes.after_request(partial(_tell_refusal, tool))
        app.register_blueprint(routes, url_prefix=f"/{tool}")
        if token:  # these tools can send it only in the address
            app.register_blueprint(routes, url_prefix=f"/{token}/{tool}", name=f"{tool} with the token")

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("served.html")

    @app.errorhandler(404)
    @app.errorhandler(405)
    def lost(error: HTTPException) -> tuple[dict[str, str], int]:
        return {"error": f"There is no such call. {tagging.USAGE}"}, error.code or 404

    return app


def _tell_refusal(tool: str, response: Response) -> Response:
    """These tools show nobody why a request failed, and often not even that it did."""
    if response.status_code >= 400 and response.json:
        _warn_once(f"A request to /{tool} was refused: {response.json['error']!r}")
    return response


@lru_cache(100)
def _warn_once(message: str) -> None:
    logger.warning("%s", message)
