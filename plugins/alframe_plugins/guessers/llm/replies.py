"""What an LLM has answered, kept so that no sentence is paid for twice."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Sequence

from alframe import AlframeError
from alframe_plugins.guessers.llm.prompt import Quote, read_reply
from alframe_plugins.guessers.llm.server import Reply

SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (
    question TEXT NOT NULL,  -- a hash of the model's name, the task, and the labels with their definitions
    sentences TEXT NOT NULL,  -- those of the request, as JSON
    reply TEXT NOT NULL,  -- as JSON
    cut_off_at INTEGER  -- the limit on tokens, if the reply reached it
)"""


class Replies:
    """The replies to one `question`, whichever examples and other sentences went with it."""

    def __init__(self, path: str | None, question: object, most_tokens: int) -> None:
        self._question = hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()
        self._most_tokens, self._lock = most_tokens, threading.Lock()
        self.answers: dict[str, list[Quote] | None] = {}  # by sentence; None where asking again would be no use
        try:
            self._database = sqlite3.connect(path or ":memory:", 30, isolation_level=None, check_same_thread=False)
            self._database.execute(SCHEMA)
            query = "SELECT sentences, reply, cut_off_at FROM replies WHERE question = ? ORDER BY rowid"
            for sentences, reply, cut_off_at in self._database.execute(query, [self._question]):
                self._read(json.loads(sentences), json.loads(reply), cut_off_at)
        except (sqlite3.Error, ValueError) as error:
            raise AlframeError(f"{path}: the stored replies cannot be read ({error}). Move the file away.") from None

    def add(self, sentences: Sequence[str], reply: Reply) -> None:
        cut_off_at = self._most_tokens if reply.is_cut_off else None
        with self._lock:
            row = self._question, json.dumps(sentences), json.dumps(reply.text), cut_off_at
            self._database.execute("INSERT INTO replies VALUES (?, ?, ?, ?)", row)
            self._read(sentences, reply.text, cut_off_at)

    def _read(self, sentences: Sequence[str], reply: str, cut_off_at: int | None) -> None:
        """A cut-off reply leaves the rest to be asked again, but for a first sentence that alone filled the limit."""
        for place, (sentence, quotes) in enumerate(zip(sentences, read_reply(reply, len(sentences)), strict=True)):
            if quotes is not None:
                self.answers[sentence] = quotes
            elif cut_off_at is None or (not place and cut_off_at >= self._most_tokens):
                self.answers.setdefault(sentence, None)
