"""What a project's screen does with an upload: adding it, tagging it, or making copies of it without names."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Literal

from attrs import evolve
from flask import Flask

from alframe.project import Project, filling, redact
from alframe.project.redacting import staying_labels
from alframe.text.documents import Document
from alframe.web import intake, new_documents
from alframe.web.calls.redaction import check_sight
from alframe.web.jobs import Job, on_project
from alframe.web.routing import ByPerson, Json, Phrase
from alframe.web.screen import Screen
from alframe.web.taggers import cautions, finished_tagger
from alframe.web.uploads import Step, Upload, upload_routes
from alframe.web.wording import lines_for_screen

Texts = Callable[[], Iterable[Document]]


class Adding(intake.Contents, ByPerson):
    kind: Literal["texts", "dictionary", "guesses"] = "texts"
    mapping: dict[str, Phrase] = {}  # noqa: RUF012  (pydantic copies it)


class Copying(new_documents.Copying, ByPerson):
    pass


def take_uploads(app: Flask, screen: Screen) -> None:
    by_name: dict[str, Step] = {"read": read, "add": add, "tag": tag, "redact": copy}
    steps = {name: partial(step, screen) for name, step in by_name.items()}
    app.register_blueprint(upload_routes(screen.uploads, words=intake.read_dictionary, **steps))
    app.register_blueprint(new_documents.found_routes(screen.uploads))


def read(screen: Screen, upload: Upload, given: intake.Choices) -> Callable[[], Json]:
    return intake.read(screen.project.task_name, upload, given)


def add(screen: Screen, upload: Upload, given: Adding) -> Callable[[], Json]:
    texts: Texts = intake.texts_read(upload) if given.kind == "texts" else list
    contents, changes = intake.filling_of(screen.uploads, upload, given), dict[str, Any]()
    if given.kind == "guesses":
        encoding = intake.chosen(upload).encoding
        changes = {"guess_files": upload.paths, "mapping": given.mapping, "encoding": encoding}
    tidy = upload.on_end

    def on_end(job: Job) -> None:
        tidy(job)
        if job.error and screen.uploads.running() in ([], [upload]):
            with Project.open(screen.project.folder, screen.project.registry) as project:
                project.store.drop_unadded_texts()

    upload.on_end = on_end
    return on_project(screen.project, partial(_add, texts, contents, changes, given.person))


def tag(screen: Screen, upload: Upload, given: ByPerson) -> Callable[[], Json]:
    return on_project(screen.project, partial(_tag, intake.texts_read(upload), upload.folder, given.person))


def copy(screen: Screen, upload: Upload, given: Copying) -> Callable[[], Json]:
    return on_project(screen.project, partial(_copy, new_documents.copying(upload, given), upload.folder))


def _add(
    texts: Texts, contents: Callable[[list[str]], filling.Filling], changes: Json, person: str, project: Project
) -> Json:
    lines = filling.add(project, texts(), evolve(contents(list(project.labels.names)), **changes), person)
    return {"lines": lines_for_screen(lines), "is_last": True}


def _tag(texts: Texts, folder: Path, person: str, project: Project) -> Json:
    project.viewer = person
    done = new_documents.tag(tagger := finished_tagger(project), texts, folder, project.registry)
    return done | {"cautions": [*cautions(project, tagger), *done["cautions"]]}


def _copy(options: Json, folder: Path, project: Project) -> Json:
    check_sight(project)
    tagger = None if staying_labels(project) else finished_tagger(project)
    return new_documents.make_copies(partial(redact, project, tagger=tagger), options, folder)
