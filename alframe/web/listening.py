"""An app on a port, with the same safe defaults for the screen and for `alframe serve`."""

import errno
import logging
import mimetypes
import re
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Iterable
from typing import Self

from flask import Flask
from waitress.server import create_server

from alframe.errors import AlframeError
from alframe.web.guards import is_loopback

THREADS = 8
CONNECTIONS = 400  # Windows can wait on no more than 512
IDLE_SECONDS = 15  # after which a connection that says nothing gives up its place
ENDINGS = [ending for ending in signal.Signals if ending.name in ("SIGTERM", "SIGHUP")]  # Windows lacks one
TOKEN = re.compile(r"[\w-]{16,200}", re.ASCII)


class Listener:
    """It listens from when it is made. Beyond loopback it demands a token, and makes one if given none.

    `make_app` is given that token. With no `port` it takes the first usual one that is free, and with 0 any.
    """

    def __init__(
        self,
        make_app: Callable[[str | None], Flask],
        host: str,
        port: int | None,
        token: str | None,
        usual_ports: Iterable[int],
        most_bytes: int,
    ) -> None:
        self.token = token_for(host, token)
        listener = _listen(host, port, usual_ports)
        self.port = listener.getsockname()[1]
        shown = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{self.port}/" + (f"?token={self.token}" if self.token else "")
        # The Windows registry often says text/plain, which browsers refuse.
        mimetypes.add_type("text/javascript", ".js")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
        self._server = create_server(
            make_app(self.token),
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=most_bytes,
            connection_limit=CONNECTIONS,
            channel_timeout=IDLE_SECONDS,
            cleanup_interval=1,
        )

    def run(self) -> None:
        """Serve until Ctrl-C, SIGTERM or the terminal's closing. The caller then goes on to close its project."""
        if threading.current_thread() is threading.main_thread():
            for ending in ENDINGS:
                if signal.getsignal(ending) is not signal.SIG_IGN:  # as SIGHUP is under nohup
                    signal.signal(ending, signal.default_int_handler)
        self._server.run()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._server.close()


def token_for(host: str, token: str | None) -> str | None:
    if token is None:
        return None if is_loopback(host) else secrets.token_urlsafe(24)
    if not TOKEN.fullmatch(token):
        raise AlframeError("The token is too easy to guess, or has odd characters. Give 16 to 200 letters and digits.")
    return token


def _listen(host: str, port: int | None, usual_ports: Iterable[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in (*usual_ports, 0) if port is None else [port]:
        try:
            return socket.create_server((host, number), family=family)
        except OSError as error:
            cause = "The port is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise AlframeError(f"Cannot listen on {host}, port {port}. {cause}. Choose another --port or --host.")
