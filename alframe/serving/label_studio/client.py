"""Calls to Label Studio. They go to the address that the user gave and nowhere else: no proxy, and no redirect."""

import json
from collections.abc import Iterator
from http.client import HTTPException
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, Request

from pydantic import TypeAdapter, ValidationError

from alframe.errors import AlframeError
from alframe.serving.label_studio.payloads import Grant, Page

Shape = TypeVar("Shape")
TIMEOUT = 120
PAGE = 500
TOKEN_HELP = "Set LABEL_STUDIO_API_KEY to a token from its page Account & Settings."


class Missing(AlframeError):
    """Label Studio has no such thing."""


class Client:
    """The token is a personal access token or a legacy one."""

    def __init__(self, url: str, token: str | None = None) -> None:
        if not _is_address(url):
            raise AlframeError(f"{url!r} is not Label Studio's address. Give one such as http://localhost:8080.")
        if token and not (token.isascii() and token.isprintable()):
            raise AlframeError(f"Label Studio's token has odd characters. {TOKEN_HELP}")
        self.url, self.token = url.rstrip("/"), token
        self._is_given, self._access = bool(token), ""
        self._opener = OpenerDirector()
        self._opener.add_handler(HTTPHandler())
        self._opener.add_handler(HTTPSHandler())

    def offer(self, token: str | None) -> None:
        """Label Studio sends a legacy token of its own accord, which serves if the user gave none."""
        if not self._is_given and token and token.isascii() and token.isalnum():
            self.token = token

    def get(self, path: str, shape: type[Shape]) -> Shape:
        return self._read(self.call("GET", path), shape)

    def pages(self, project: int) -> Iterator[Page]:
        """All of a project's tasks, with their annotations. The export would do, but it leaves a file each time."""
        path = f"tasks/?project={project}&fields=all&omit=predictions,drafts&resolve_uri=false&page_size={PAGE}"
        seen = 0
        for number in count(1):
            yield (page := self.get(f"{path}&page={number}", Page))
            seen += len(page.tasks)
            if not page.tasks or seen >= page.total:
                return

    def call(self, method: str, path: str, content: Any = None) -> bytes:
        if not self.token:
            raise AlframeError(f"There is no token for Label Studio. {TOKEN_HELP}")
        if self.token.count(".") != 2:
            return self._checked(*self._send(method, path, content, f"Token {self.token}"))
        # A personal access token buys a short-lived one.
        status, reply = self._send(method, path, content, f"Bearer {self._access}") if self._access else (401, b"")
        if status == 401:
            granted = self._checked(*self._send("POST", "token/refresh/", {"refresh": self.token}))
            self._access = self._read(granted, Grant).access
            status, reply = self._send(method, path, content, f"Bearer {self._access}")
        return self._checked(status, reply)

    def _send(self, method: str, path: str, content: Any, authorization: str = "") -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json"} | ({"Authorization": authorization} if authorization else {})
        data = None if content is None else json.dumps(content).encode()
        request = Request(f"{self.url}/api/{path}", data, headers, method=method)
        try:
            with self._opener.open(request, timeout=TIMEOUT) as reply:
                return reply.status, reply.read()
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise AlframeError(f"Label Studio at {self.url} cannot be reached ({cause}). Check that it runs.") from None

    def _read(self, reply: bytes, shape: type[Shape]) -> Shape:
        try:
            return TypeAdapter(shape).validate_json(reply)
        except ValidationError:
            raise AlframeError(f"{self.url} does not answer as Label Studio does. Check the address.") from None

    def _checked(self, status: int, reply: bytes) -> bytes:
        if status in (401, 403):
            raise AlframeError(f"Label Studio at {self.url} refuses the token. {TOKEN_HELP}")
        if status == 404:
            raise Missing(f"{self.url} does not have what was asked of Label Studio. Check the address.")
        if 300 <= status < 400:
            raise AlframeError(f"{self.url} redirects, and the token does not follow. Give the final address.")
        if status >= 400:
            raise AlframeError(
                f"Label Studio at {self.url} answered {status}: {reply[:300].decode(errors='replace')!r}"
            )
        return reply


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_plain = url.isascii() and not (parts.query or parts.fragment or parts.username)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and is_plain
    except ValueError:
        return False
