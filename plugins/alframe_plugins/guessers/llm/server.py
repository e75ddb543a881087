"""An OpenAI-compatible server, through the official client."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from attrs import frozen

from alframe import AlframeError, choices, missing_extra
from alframe_plugins.guessers.llm.prompt import Message

KEY_VARIABLE, OPENAI_HOST, OPENAI_VARIABLE = "ALFRAME_LLM_KEY", "api.openai.com", "OPENAI_API_KEY"
NO_KEY = "none"  # the client insists on one
RETRIES = 4  # after a rate limit, a time-out or a server's error, with the client's growing pauses


@frozen
class Reply:
    text: str
    is_cut_off: bool
    tokens: int  # sent and received, by the server's count


class Server:
    def __init__(self, url: str, key_variable: str | None, timeout: float) -> None:
        try:
            import openai
        except ImportError:
            raise missing_extra("Asking an LLM", "llm") from None
        self.url, self._timeout = _checked(url), timeout
        address = urlsplit(self.url)
        self._is_openai = address.hostname == OPENAI_HOST and address.scheme == "https"
        if key_variable and not os.environ.get(key_variable):  # not named, in case it is the key itself
            raise AlframeError("The variable that should hold the key is not set. Set it, and give only its name.")
        own = OPENAI_VARIABLE if self._is_openai and KEY_VARIABLE not in os.environ else KEY_VARIABLE
        self._variable = key_variable or own
        self._key = os.environ.get(self._variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise AlframeError(f"The key in {self._variable} has characters that no key has. Copy it again.")
        # A redirect would send the text elsewhere, and so would a proxy, unless it carries the text encrypted.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=address.scheme == "https")
        self._client = openai.OpenAI(
            base_url=self.url, api_key=self._key or NO_KEY, timeout=timeout, max_retries=RETRIES, http_client=http
        )

    def only_model(self) -> str:
        """The name of the server's model, if it has just one."""
        with self._explained("Name the model with --model."):
            names = [model.id for model in self._client.models.list().data or ()]
        if len(names) != 1:
            raise AlframeError(f"Name a model of {self.url} with --model. {choices('', names[:50])}")
        return names[0]

    def ask(self, model: str, messages: list[Message], most_tokens: int) -> Reply:
        # OpenAI's newer models refuse a temperature and `max_tokens`, which is the name that all other servers know.
        options: dict[str, Any] = (
            {"max_completion_tokens": most_tokens} if self._is_openai else {"max_tokens": most_tokens, "temperature": 0}
        )
        options.update(model=model, messages=messages)
        with self._explained("Check the address, which usually ends in /v1, and --model."):
            reply = self._client.chat.completions.create(**options)
            choice, tokens = reply.choices[0], reply.usage and reply.usage.total_tokens
            return Reply(
                self._keyless(choice.message.content or ""), choice.finish_reason == "length", int(tokens or 0)
            )

    @contextmanager
    def _explained(self, remedy: str) -> Iterator[None]:
        import openai

        try:
            yield
        except openai.APITimeoutError:
            raise AlframeError(f"{self.url} did not reply within {self._timeout:g} seconds. Raise --timeout.") from None
        except openai.APIConnectionError:
            raise AlframeError(f"{self.url} cannot be reached. Check the address, and that the server runs.") from None
        except openai.APIStatusError as error:
            if error.status_code in (401, 403):  # its words may quote a part of the key
                cause = f"refused the key in {self._variable}" if self._key else "wants a key"
                raise AlframeError(f"{self.url} {cause}. Put a valid one in the variable {self._variable}.") from None
            if error.status_code == 429:
                remedy = "It limits how much you may ask. Wait, or lower --parallel."
            elif error.status_code >= 500:
                remedy = "Look at the server's log, or try later."
            elif error.status_code < 400:
                remedy = "It redirects, and text goes only to the address that you give. Give the final one."
            said = " ".join(self._keyless(error.response.text).split())[:200]
            raise AlframeError(f"{self.url} answered with the status {error.status_code} ({said}). {remedy}") from None
        except (AttributeError, TypeError, ValueError, LookupError):  # the client does not check a reply's shape
            raise AlframeError(f"{self.url} did not reply as an OpenAI-compatible server does. {remedy}") from None

    def _keyless(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text  # a shorter one is a stand-in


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
