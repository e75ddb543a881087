"""The screen on a port."""

import errno
import logging
import re
import secrets
import socket
from typing import Self

from waitress.server import create_server

from alframe import AlframeError
from alframe.limits import MAX_REQUEST_BYTES
from alframe.project import Project
from alframe.project.desk import Desk
from alframe.web.app import create_app
from alframe.web.guards import is_loopback

USUAL_PORTS = range(8570, 8590)
THREADS = 8
TOKEN = re.compile(r"[\w-]{16,200}", re.ASCII)


class Server:
    """It listens from when it is made. Beyond loopback it demands a token, and makes one if given none.

    With no `port` it takes the first usual one that is free, and with 0 any.
    """

    def __init__(
        self, project: Project, host: str = "127.0.0.1", port: int | None = None, token: str | None = None
    ) -> None:
        self.token = token_for(host, token)
        listener = _listen(host, port)
        self.port = listener.getsockname()[1]
        shown = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{self.port}/" + (f"?token={self.token}" if self.token else "")
        self.desk = Desk(project)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
        self._server = create_server(
            create_app(self.desk, self.token),
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=MAX_REQUEST_BYTES,
        )

    def run(self) -> None:
        """Serve until Ctrl-C."""
        self._server.run()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._server.close()
        self.desk.close()


def token_for(host: str, token: str | None) -> str | None:
    if token is None:
        return None if is_loopback(host) else secrets.token_urlsafe(24)
    if not TOKEN.fullmatch(token):
        raise AlframeError("The token is too easy to guess, or has odd characters. Give 16 or more letters and digits.")
    return token


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in (*USUAL_PORTS, 0) if port is None else [port]:
        try:
            return socket.create_server((host, number), family=family)
        except OSError as error:
            cause = "The port is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise AlframeError(f"Cannot listen on {host}, port {port}. {cause}. Choose another --port or --host.")
