"""An OpenAI-compatible server. Its makers' client is not used, as it adds headers from the environment."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal

from alframe import AlframeError, choices
from alframe_plugins.guessers.llm.prompt import Message
from alframe_plugins.guessers.llm.replies import Refused, Reply

KEY_VARIABLE, OPENAI_ORIGIN, OPENAI_VARIABLE = "ALFRAME_LLM_KEY", ("https", "api.openai.com"), "OPENAI_API_KEY"
NO_KEY = "none"  # some servers want a key, and take any
PAUSES, LONGEST_PAUSE = (0.5, 1, 2, 4), 60  # seconds between tries, unless the server asks for others
REFUSALS = (400, 413, 422)  # statuses that may be about the text that was sent, as 403 may
PASSING = (408, 409)  # statuses that another try may not meet, like 429 and all from 500
USUAL_LIMIT, OTHER_LIMIT = "max_tokens", "max_completion_tokens"  # a server may ignore the second in silence


class _Passing(AlframeError):
    """A fault that another try may not meet. The server may name the `pause` before it, in seconds."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause


class _TimedOut(_Passing):
    pass


class Server:
    def __init__(self, url: str, key_variable: str | None, timeout: float) -> None:
        self.url, self._timeout, self._limit_name = _checked(url), timeout, USUAL_LIMIT
        address = urlsplit(self.url)
        if key_variable and not os.environ.get(key_variable):  # not named, in case it is the key itself
            raise AlframeError("The variable that should hold the key is not set. Set it, and give only its name.")
        takes_openais = (address.scheme, address.hostname) == OPENAI_ORIGIN and KEY_VARIABLE not in os.environ
        self._variable = key_variable or (OPENAI_VARIABLE if takes_openais else KEY_VARIABLE)
        self._key = os.environ.get(self._variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise AlframeError(f"The key in {self._variable} has characters that no key has. Copy it again.")

    @contextmanager
    def connected(self) -> Iterator[BlockingPortal]:
        """A thread on which to run `ask`. An exception, such as Ctrl-C's, cancels the requests that are under way."""
        self._client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {self._key or NO_KEY}", "Content-Type": "application/json"},
            timeout=None,  # its limits are for each read, and ours is for the whole request
            # A redirect would send the text elsewhere, and so would a proxy, unless it carries the text encrypted.
            follow_redirects=False,
            trust_env=urlsplit(self.url).scheme == "https",
        )
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(self._client):
            yield portal

    def only_model(self) -> str:
        """The name of the server's model, if it has just one."""
        remedy = "Name the model with --model."
        with self.connected() as portal, self._shape_checked(remedy):
            names = [str(model["id"]) for model in portal.call(self._call, "models", None, remedy)["data"] or ()]
        if len(names) != 1:
            raise AlframeError(f"Name a model of {self.url} with --model. {choices('', names[:50])}")
        return names[0]

    async def ask(self, model: str, messages: list[Message], most_tokens: int) -> Reply:
        """Only the length is limited. All else, such as the temperature, is the model's own default."""
        request, name = {"model": model, "messages": messages}, self._limit_name
        try:
            return await self._completion(request | {name: most_tokens})
        except Refused as refusal:
            if name != USUAL_LIMIT or name not in str(refusal):
                raise
            try:
                reply = await self._completion(request | {OTHER_LIMIT: most_tokens})
            except Refused as second:
                raise refusal if OTHER_LIMIT in str(second) else second from None
        self._limit_name = OTHER_LIMIT
        return reply

    async def _completion(self, request: dict[str, Any]) -> Reply:
        remedy = "Check --model, --max-tokens and the address, which usually ends in /v1."
        with self._shape_checked(remedy):
            reply = await self._call("chat/completions", request, remedy)
            choice, tokens = reply["choices"][0], (reply.get("usage") or {}).get("total_tokens")
            message, ending = choice.get("message") or {}, choice.get("finish_reason")
            if ending == "content_filter" or message.get("refusal"):
                raise Refused(f"{self.url} declined to reply ({self._quoted(choice)}). Choose another server or model.")
            return Reply(self._keyless(_text(message.get("content"))), ending == "length", int(tokens or 0))

    async def _call(self, path: str, request: object, remedy: str) -> Any:
        """The reply's JSON. Passing faults are waited out, but a time-out only once, as each may be paid for."""
        has_timed_out = False
        for pause in PAUSES:
            try:
                return await self._try(path, request, remedy)
            except _Passing as fault:
                if has_timed_out and isinstance(fault, _TimedOut):
                    raise
                has_timed_out |= isinstance(fault, _TimedOut)
                await anyio.sleep(pause if fault.pause is None else min(fault.pause, LONGEST_PAUSE))
        return await self._try(path, request, remedy)

    async def _try(self, path: str, request: object, remedy: str) -> Any:
        method, content = ("GET", None) if request is None else ("POST", json.dumps(request))
        try:
            with anyio.fail_after(self._timeout):
                response = await self._client.request(method, f"{self.url}/{path}", content=content)
        except TimeoutError:
            raise _TimedOut(f"{self.url} did not reply within {self._timeout:g} seconds. Raise --timeout.") from None
        except httpx2.RequestError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise _Passing(f"{self.url} cannot be reached ({cause}). Check the address, and that it runs.") from None
        if not response.is_success:
            raise self._fault(response, remedy)
        reply = response.json()
        # A router has sent its status by the time that the model behind it fails.
        if reply.get("error") or any(choice.get("finish_reason") == "error" for choice in reply.get("choices") or ()):
            raise _Passing(f"{self.url} failed as it replied ({self._quoted(reply)}). Try later.", _pause(response))
        return reply

    def _fault(self, response: httpx2.Response, remedy: str) -> AlframeError:
        status = response.status_code
        if status == 401:  # its words may quote a part of the key
            cause = f"refused the key in {self._variable}" if self._key else "wants a key"
            return AlframeError(f"{self.url} {cause}. Put a valid one in the variable {self._variable}.")
        said = f"{self.url} answered with the status {status} ({self._quoted(response.text)})."
        if status == 429:
            return _Passing(f"{said} It limits how much you may ask. Wait, or lower --parallel.", _pause(response))
        if status in PASSING or status >= 500:
            return _Passing(f"{said} Look at the server's log, or try later.", _pause(response))
        if status < 400:
            return AlframeError(f"{said} It redirects, and text goes only to the address given. Give the final one.")
        if status == 403:
            return Refused(f"{said} Check what the key in {self._variable} is allowed to use.")
        return (Refused if status in REFUSALS else AlframeError)(f"{said} {remedy}")

    @contextmanager
    def _shape_checked(self, remedy: str) -> Iterator[None]:
        try:
            yield
        except AlframeError:
            raise
        except (AttributeError, TypeError, ValueError, LookupError, RecursionError):
            raise AlframeError(f"{self.url} did not reply as an OpenAI-compatible server does. {remedy}") from None

    def _quoted(self, said: object) -> str:
        return "".join(filter(str.isprintable, " ".join(self._keyless(str(said)).split())))[:400]

    def _keyless(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text  # a shorter one is a stand-in


def _text(content: Any) -> str:
    """A message's content is a text, or a list of parts of which some are the model's reasoning."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part.get("type") == "text")


def _pause(response: httpx2.Response) -> float | None:
    for header, seconds in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        if (value := response.headers.get(header, "")).isdecimal():
            return int(value) * seconds
    return None


def _checked(url: str) -> str:
    try:
        address = urlsplit(url)
        is_valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_valid = False
    if "@" in url or "?" in url:
        raise AlframeError(f"The server's address may hold no password or query. Put the key in {KEY_VARIABLE}.")
    if not (is_valid and url.isprintable()):
        raise AlframeError(f"{url!r:.80} is not a server's address. Give one such as http://localhost:11434/v1.")
    return url.rstrip("/").removesuffix("/chat/completions")
