"""The screen on a port."""

from functools import partial
from pathlib import Path

from flask import Flask

from alframe.framework.registry import Registry
from alframe.limits import MAX_REQUEST_BYTES
from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.web.app import create_app
from alframe.web.home import Home
from alframe.web.home_app import home_app
from alframe.web.listening import Listener
from alframe.web.screen import Screen

USUAL_PORTS = range(8570, 8590)


class Server(Listener):
    """A project's screen. Its model learns in the background until the server is closed."""

    def __init__(
        self, project: Project, host: str = "127.0.0.1", port: int | None = None, token: str | None = None
    ) -> None:
        def make_app(token: str | None) -> Flask:  # only once there is a port, so that a refusal starts no trainer
            self.labelling = Labelling(project)
            self._screen = Screen(self.labelling)
            return create_app(self._screen, token)

        super().__init__(make_app, host, port, token, USUAL_PORTS, MAX_REQUEST_BYTES)

    def __exit__(self, *error: object) -> None:
        super().__exit__()
        self._screen.close()


class HomeServer(Listener):
    """The home page of a folder of projects, and their screens."""

    def __init__(
        self,
        folder: Path,
        registry: Registry,
        host: str = "127.0.0.1",
        port: int | None = None,
        token: str | None = None,
    ) -> None:
        self.home = Home(folder, registry)
        super().__init__(partial(home_app, self.home), host, port, token, USUAL_PORTS, MAX_REQUEST_BYTES)

    def __exit__(self, *error: object) -> None:
        super().__exit__()
        self.home.close()
