"""The home page's calls, and the way from it into each project's screen."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from flask import Flask, abort, g, request
from pydantic import BaseModel, Field
from werkzeug import Response

from alframe.disk import cache_folder
from alframe.errors import AlframeError
from alframe.framework.registry import Registry
from alframe.limits import MAX_REQUEST_BYTES
from alframe.project.archives import SUFFIX, open_archive
from alframe.project.filling import Filling, create, read_texts
from alframe.text.documents import Document
from alframe.web import intake, samples
from alframe.web.downloads import sent_archive, sent_copy
from alframe.web.guards import guard
from alframe.web.home import Home
from alframe.web.routing import Json, Nothing, Phrase, read_request
from alframe.web.screen import IS_OWNER
from alframe.web.uploads import Upload, upload_routes
from alframe.web.wording import for_screen, lines_for_screen

METHODS = ["GET", "POST", "PUT", "DELETE"]


class Named(BaseModel):
    name: Annotated[str, Field(max_length=4096)]


class New(intake.Contents):
    name: Phrase


class Chosen(BaseModel):
    which: Literal["news", "reports"]


def home_app(home: Home, token: str | None = None) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES

    def project_token() -> str | None:
        name = (request.view_args or {}).get("project")
        return home.token_of(name, token) if name and token else None

    guard(app, token, project_token)
    routes = upload_routes(
        home.uploads,
        read=partial(intake.read, "ner"),
        words=intake.read_dictionary,
        create=partial(_new, home),
        sample=partial(_sample, home),
        open=partial(_archive, home),
    )
    app.register_blueprint(routes)

    @app.get("/")
    def page() -> Response:
        home.uploads.get_ready()
        return app.send_static_file("home.html")

    @app.route("/projects/<project>/", methods=METHODS)
    @app.route("/projects/<project>/<path:rest>", methods=METHODS)
    def inside(project: str, rest: str = "") -> Response:
        _, _, name, path = request.environ["PATH_INFO"].split("/", 3)
        moved = {"SCRIPT_NAME": f"{request.environ['SCRIPT_NAME']}/projects/{name}", "PATH_INFO": f"/{path}"}
        try:
            with home.screen(project) as screen:
                return Response.from_app(screen, request.environ | moved | {IS_OWNER: not g.get("is_guest")})
        except AlframeError as error:
            abort(421 if rest else 404, for_screen(str(error)))

    @app.get("/api/home")
    def projects() -> Json:
        def with_links(project: Json) -> Json:
            address, guests = _address(project["name"]), token and home.token_of(project["name"], token)
            return project | {"address": address, "invitation": guests and f"{address}?token={guests}"}

        about = {"folder": str(home.folder), "can_move": not token, "is_making": bool(home.uploads.running())}
        return about | {"projects": list(map(with_links, home.projects()))}

    @app.post("/api/folder")
    def choose_folder() -> Json:
        if token:
            abort(403, "The folder can be changed only while alframe serves this computer alone.")
        home.move_to(Path(read_request(Named).name.strip().strip('"')).expanduser())
        return {}

    @app.post("/api/delete")
    def delete() -> Json:
        home.delete(read_request(Named).name)
        return {}

    @app.get("/api/download/archive")
    def archive() -> Response:
        return sent_archive(home.existing(read_request(Named).name))

    @app.get("/api/download/samples")
    def sample_files() -> Response:
        with tempfile.TemporaryDirectory(dir=cache_folder("mapped")) as scratch:
            samples.write_files(folder := Path(scratch, "alframe-samples"))
            packed = Path(shutil.make_archive(str(folder), "zip", scratch, folder.name))
            return sent_copy(packed, packed.name)

    return app


def _new(home: Home, upload: Upload, given: New) -> Callable[[], Json]:
    texts, contents = intake.texts_read(upload), intake.filling_of(home.uploads, upload, given)
    return partial(_create, home.vacant(given.name), upload.folder, texts, contents, home.registry)


def _sample(home: Home, upload: Upload, given: Chosen) -> Callable[[], Json]:
    sample = samples.SAMPLES[given.which]
    folder = home.vacant(home.free_name(sample.name))
    return partial(_create_sample, sample, folder, upload.folder, home.registry)


def _archive(home: Home, upload: Upload, given: Nothing) -> Callable[[], Json]:
    if len(paths := upload.paths) != 1:
        raise AlframeError(f"Give one archive at a time: a file whose name ends in {SUFFIX}.")
    return partial(_open, paths[0], home.vacant(home.free_name(paths[0].stem)), upload.folder, home.registry)


def _create(
    folder: Path,
    scratch: Path,
    texts: Callable[[], Iterable[Document]],
    contents: Callable[[list[str]], Filling],
    registry: Registry,
) -> Json:
    """It is made in the upload's folder, so that a job which is stopped leaves nothing."""
    shutil.rmtree(draft := scratch / "project", ignore_errors=True)
    lines = create(draft, texts(), contents([]), registry)
    return _moved(draft, folder) | {"lines": lines_for_screen(lines)}


def _open(path: Path, folder: Path, scratch: Path, registry: Registry) -> Json:
    open_archive(path, draft := scratch / "project", registry)
    return _moved(draft, folder) | {"lines": []}


def _moved(draft: Path, folder: Path) -> Json:
    if folder.exists():
        raise AlframeError(f"A project called “{folder.name}” was made meanwhile. Give another name.")
    draft.rename(folder)
    return {"address": _address(folder.name), "is_last": True}


def _address(name: str) -> str:
    return f"projects/{quote(name, '')}/"


def _create_sample(sample: samples.Sample, folder: Path, scratch: Path, registry: Registry) -> Json:
    samples.write_files(files := scratch / "samples")
    texts = partial(read_texts, [files / sample.texts], "ner", registry)
    return _create(folder, scratch, texts, lambda _: sample.filling(files), registry)
