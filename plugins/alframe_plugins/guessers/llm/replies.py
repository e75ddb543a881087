"""What an LLM has answered, kept so that no sentence is paid for twice."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence

from attrs import frozen

from alframe import AlframeError
from alframe_plugins.guessers.llm.prompt import Quote, read_reply

SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (
    question TEXT NOT NULL,  -- a hash of the model's name, the task, and the labels with their definitions
    sentences TEXT NOT NULL,  -- those of the request, as JSON
    reply TEXT NOT NULL  -- as JSON
)"""


@frozen
class Reply:
    text: str
    is_cut_off: bool
    tokens: int  # sent and received, by the server's count


class Refused(AlframeError):
    """The server will not take this request, though it may take another."""


class Replies:
    """The replies to one `question`, whichever examples and other sentences went with it."""

    def __init__(self, path: str | None, question: object) -> None:
        self._question = hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()
        self.answers: dict[str, list[Quote]] = {}  # by sentence
        try:
            self._database = sqlite3.connect(path or ":memory:", 30, isolation_level=None, check_same_thread=False)
            self._database.execute(SCHEMA)
            query = "SELECT sentences, reply FROM replies WHERE question = ? ORDER BY rowid"
            for sentences, reply in self._database.execute(query, [self._question]):
                if isinstance(text := json.loads(reply), str):  # release 0.2.0 stored whatever it was sent
                    self.answers |= _answers(json.loads(sentences), text)
        except (sqlite3.Error, ValueError) as error:
            raise AlframeError(f"{path}: the stored replies cannot be read ({error}). Move the file away.") from None

    def add(self, sentences: Sequence[str], reply: str) -> None:
        """Only a reply that answers something is stored. What it leaves out is asked again by the next run."""
        if answers := _answers(sentences, reply):
            row = self._question, json.dumps(sentences), json.dumps(reply)
            self._database.execute("INSERT INTO replies (question, sentences, reply) VALUES (?, ?, ?)", row)
            self.answers |= answers


def _answers(sentences: Sequence[str], reply: str) -> dict[str, list[Quote]]:
    quoted = zip(sentences, read_reply(reply, len(sentences)), strict=True)
    return {sentence: quotes for sentence, quotes in quoted if quotes is not None}
