"""A model or a project on a port."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from alframe.errors import AlframeError
from alframe.framework.registry import Registry
from alframe.limits import MAX_BACKEND_REQUEST_BYTES
from alframe.project import Project
from alframe.serving.app import create_app
from alframe.serving.label_studio.client import Client
from alframe.serving.label_studio.link import Link
from alframe.serving.label_studio.mirror import Mirror
from alframe.serving.served import ServedProject
from alframe.serving.service import Model, Service
from alframe.web.listening import Listener

USUAL_PORTS = range(9090, 9110)


@contextmanager
def serving(
    source: Path,
    host: str = "127.0.0.1",
    port: int | None = None,
    token: str | None = None,
    label_studio: str | None = None,
    registry: Registry | None = None,
    thorough: bool = False,
) -> Iterator[Listener]:
    """`source` is a model's file or a project's folder, and `label_studio` the only address that is ever called.

    With `thorough`, an encoder reads every word.
    """
    registry = registry or Registry()
    client = Client(label_studio, os.environ.get("LABEL_STUDIO_API_KEY", "").strip()) if label_studio else None
    with ExitStack() as stack:
        service: Service
        if source.is_dir():
            project = stack.enter_context(Project.open(source, registry))
            service = stack.enter_context(closing(ServedProject(project, thorough)))
            mirror = Mirror(service)
        elif client:
            raise AlframeError("--label-studio is for a project, since a model does not learn. Leave it out.")
        else:
            service, mirror = Service(Model.open(source, registry, thorough), registry), None
        stack.callback(service.uploads.close)
        listener = Listener(
            lambda token: create_app(service, token, mirror), host, port, token, USUAL_PORTS, MAX_BACKEND_REQUEST_BYTES
        )
        stack.enter_context(listener)
        if client and mirror:
            stack.enter_context(closing(Link(mirror, client)))
        yield listener
