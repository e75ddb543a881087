"""Files that are dropped on the page of `serve`."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from flask import Flask, abort

from alframe.framework.registry import Registry
from alframe.jobs.redacting import redact
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.serving.service import Service
from alframe.serving.tagging import UNTRAINED
from alframe.text.documents import Document
from alframe.web import intake, new_documents
from alframe.web.routing import Json, Nothing
from alframe.web.uploads import Upload, upload_routes

MODEL = "model.alframe"  # in the upload's folder, for its job


def take_uploads(app: Flask, service: Service) -> None:
    def tagger() -> Tagger:
        return (service.newest() or abort(503, service.problem or UNTRAINED)).tagger

    def read(upload: Upload, given: intake.Choices) -> Callable[[], Json]:
        return intake.read(tagger().task_name, upload, given)

    def tag(upload: Upload, given: Nothing) -> Callable[[], Json]:
        tagger().save(upload.folder / MODEL)
        return partial(_tag, intake.texts_read(upload), upload.folder, service.registry)

    def copy(upload: Upload, given: new_documents.Copying) -> Callable[[], Json]:
        tagger().save(upload.folder / MODEL)
        work = partial(redact, upload.folder / MODEL, registry=service.registry)
        return partial(new_documents.make_copies, work, new_documents.copying(upload, given), upload.folder)

    app.register_blueprint(upload_routes(service.uploads, read=read, tag=tag, redact=copy))
    app.register_blueprint(new_documents.found_routes(service.uploads))


def _tag(texts: Callable[[], Iterable[Document]], folder: Path, registry: Registry) -> Json:
    return new_documents.tag(load(folder / MODEL, registry), texts, folder, registry)
