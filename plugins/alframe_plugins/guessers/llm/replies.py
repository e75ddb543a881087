"""What an LLM has answered, kept so that no sentence is paid for twice."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from attrs import frozen

from alframe import AlframeError
from alframe_plugins.guessers.llm.prompt import Quote, read_reply, written_reply

FILE = "replies.db"  # as a project names it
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
                self.answers |= _answers(json.loads(sentences), json.loads(reply))
        except (sqlite3.Error, ValueError) as error:
            raise AlframeError(f"{path}: the stored replies cannot be read ({error}). Move the file away.") from None

    def add(self, sentences: Sequence[str], reply: str) -> None:
        """Only a reply that answers something is stored. What it leaves out is asked again by the next run."""
        if answers := _answers(sentences, reply):
            row = self._question, json.dumps(sentences), json.dumps(reply)
            self._database.execute("INSERT INTO replies (question, sentences, reply) VALUES (?, ?, ?)", row)
            self.answers |= answers


def erase(path: Path, texts: Sequence[str]) -> None:
    """Drop the sentences of these texts. Any reply may echo them, so each keeps only what it quotes from its own."""
    erased = "\0".join(map(_letters, texts))
    try:
        with closing(sqlite3.connect(path, 30)) as database:
            database.execute("PRAGMA secure_delete = ON")
            with database:
                for row, sentences, reply in database.execute("SELECT rowid, sentences, reply FROM replies").fetchall():
                    kept = {
                        sentence: [quote for quote in quotes if _letters(quote[0]) in _letters(sentence)]
                        for sentence, quotes in _answers(json.loads(sentences), json.loads(reply)).items()
                        if _letters(sentence) not in erased
                    }
                    values = json.dumps(list(kept)), json.dumps(written_reply(list(kept.values()))), row
                    database.execute("UPDATE replies SET sentences = ?, reply = ? WHERE rowid = ?", values)
            database.execute("VACUUM")
    except (sqlite3.Error, ValueError) as error:
        raise AlframeError(f"{path}: the stored replies cannot be erased ({error}). Delete the file.") from None


def _answers(sentences: Sequence[str], reply: object) -> dict[str, list[Quote]]:
    if not isinstance(reply, str):  # release 0.2.0 stored whatever it was sent
        return {}
    quoted = zip(sentences, read_reply(reply, len(sentences)), strict=True)
    return {sentence: quotes for sentence, quotes in quoted if quotes is not None}


def _letters(text: str) -> str:
    return "".join(text.split()).casefold()
