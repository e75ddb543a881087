"""The home page's calls, and the way from it into each project's screen."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from flask import Flask, abort, g, request, send_file
from pydantic import BaseModel, Field
from werkzeug import Response

from alframe.disk import cache_folder
from alframe.errors import AlframeError
from alframe.facts.topics import attribute, relation
from alframe.files.word_lists import read_words
from alframe.framework.registry import Registry
from alframe.limits import MAX_REQUEST_BYTES
from alframe.project.archives import SUFFIX, open_archive
from alframe.project.filling import Filling, create, read_texts
from alframe.text.documents import Document
from alframe.web import taking
from alframe.web.downloads import sent_archive
from alframe.web.guards import guard
from alframe.web.home import Home
from alframe.web.routing import Json, Nothing, Phrase, read_request
from alframe.web.screen import IS_OWNER
from alframe.web.uploads import Upload, upload_routes
from alframe.web.wording import for_screen

METHODS = ["GET", "POST", "PUT", "DELETE"]
SAMPLES = {"news": "Sample news", "reports": "Sample case reports"}
MEANINGS = {
    "person": "Somebody's name, without any title.",
    "organisation": "A company, club, school, council or other body.",
    "place": "A town, region, country, river or street.",
    "drug": "A medicine, by its name or its short form.",
    "effect": "A symptom or an illness, even if the patient did not have it.",
}


class Named(BaseModel):
    name: Annotated[str, Field(max_length=4096)]


class New(taking.Contents):
    name: Phrase


class Sample(BaseModel):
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
        read=partial(taking.read, "ner"),
        words=taking.read_dictionary,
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
            address, own = f"projects/{quote(project['name'], '')}/", token and home.token_of(project["name"], token)
            return project | {"address": address, "invitation": own and f"{address}?token={own}"}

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
    def samples() -> Response:
        packed = tempfile.TemporaryFile()  # noqa: SIM115  (the reply closes it)
        with tempfile.TemporaryDirectory(dir=cache_folder("mapped")) as scratch:
            _write_samples(folder := Path(scratch, "alframe-samples"))
            packed.write(Path(shutil.make_archive(str(folder), "zip", scratch, folder.name)).read_bytes())
        packed.seek(0)
        return send_file(packed, "application/zip", as_attachment=True, download_name="alframe-samples.zip")

    return app


def _new(home: Home, upload: Upload, given: New) -> Callable[[], Json]:
    texts, contents = taking.texts_read(upload), taking.filling_of(home.uploads, upload, given)
    return partial(_create, home.vacant(given.name), upload.folder, texts, contents, home.registry)


def _sample(home: Home, upload: Upload, given: Sample) -> Callable[[], Json]:
    folder = home.vacant(home.free_name(SAMPLES[given.which]))
    return partial(_create_sample, given.which, folder, upload.folder, home.registry)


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
    return _moved(draft, folder) | {"lines": list(filter(None, map(for_screen, lines)))}


def _open(path: Path, folder: Path, scratch: Path, registry: Registry) -> Json:
    open_archive(path, draft := scratch / "project", registry)
    return _moved(draft, folder) | {"lines": []}


def _moved(draft: Path, folder: Path) -> Json:
    if folder.exists():
        raise AlframeError(f"A project called “{folder.name}” was made meanwhile. Give another name.")
    draft.rename(folder)
    return {"address": f"projects/{quote(folder.name, '')}/", "is_last": True}


def _write_samples(folder: Path) -> None:
    from alframe.simulation.practice import write_documents

    write_documents(folder)


def _create_sample(which: str, folder: Path, scratch: Path, registry: Registry) -> Json:
    _write_samples(files := scratch / "samples")
    if which == "news":
        source, labels, lists, topics = "articles", ["person", "organisation", "place"], {"place": "places"}, []
    else:
        source, labels, lists = "abstracts.csv", ["drug", "effect"], {"drug": "drugs", "effect": "effects"}
        topics = [attribute("negation:effect=affirmed,negated"), relation("causes=drug,effect")]
    words = {label: read_words(files / f"{name}.txt") for label, name in lists.items()}
    filling = Filling(
        labels=labels, definitions=[(each, MEANINGS[each]) for each in labels], words=words, topics=topics
    )
    return _create(folder, scratch, partial(read_texts, [files / source], "ner", registry), lambda _: filling, registry)
