"""The screen on a port."""

from flask import Flask

from alframe.limits import MAX_REQUEST_BYTES
from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.web.app import create_app
from alframe.web.listening import Listener

USUAL_PORTS = range(8570, 8590)


class Server(Listener):
    """A project's screen. Its model learns in the background until the server is closed."""

    def __init__(
        self, project: Project, host: str = "127.0.0.1", port: int | None = None, token: str | None = None
    ) -> None:
        def make_app(token: str | None) -> Flask:  # only once there is a port, so that a refusal starts no trainer
            self.labelling = Labelling(project)
            return create_app(self.labelling, token)

        super().__init__(make_app, host, port, token, USUAL_PORTS, MAX_REQUEST_BYTES)

    def __exit__(self, *error: object) -> None:
        super().__exit__()
        self.labelling.close()
