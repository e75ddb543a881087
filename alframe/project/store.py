"""The project's SQLite database. A write is on the disk when its transaction ends."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from alframe import AlframeError, Document
from alframe.project.answers import Answer
from alframe.project.labelset import Label

APPLICATION_ID = int.from_bytes(b"alfr")
VERSION = 1
WAIT_SECONDS = 60  # for another process's write, such as adding many texts
WRITTEN = Answer._fields[: Answer._fields.index("id")]  # the database gives the id and the time


class StorageError(AlframeError):
    """The database could not be read or written. Nothing of the failed write was kept."""


class Store:
    """One connection. Its user keeps threads apart."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reporting():
            address = f"{path.resolve().as_uri()}?mode=rw"
            self.connection = sqlite3.connect(
                address, WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
            )
        try:
            self._check_format()
            for pragma in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "trusted_schema = OFF"):
                self.run(f"PRAGMA {pragma}")
        except AlframeError:
            self.close()
            raise

    @staticmethod
    def create(path: Path, **settings: object) -> None:
        try:
            with closing(sqlite3.connect(path)) as connection:
                schema = files("alframe.project").joinpath("schema.sql").read_text(encoding="utf-8")
                connection.executescript(
                    f"BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
                    f"{schema} COMMIT;"
                    "PRAGMA journal_mode = WAL;"  # readers and the writer then never wait for each other
                )
        except sqlite3.Error as error:
            raise StorageError(f"{path.parent}: {error}. Choose a folder with room, on a local disk.") from error
        with closing(Store(path)) as store, store.transaction():
            store.set(**settings)

    def close(self) -> None:
        self.connection.close()

    def run(self, statement: str, *values: object) -> list[Any]:
        with self._reporting():
            return self.connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All or nothing, and one view of the database throughout. Within another, it is part of that one."""
        if self.connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.run("COMMIT")
        finally:
            self.connection.rollback()

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.run("SELECT name, value FROM settings")}

    def set(self, **settings: object) -> None:
        for name, value in settings.items():
            self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def labels(self) -> list[Label]:
        rows = self.run("SELECT id, name, definition, words, merged_into FROM labels ORDER BY id")
        return [Label(*row[:3], json.loads(row[3]), row[4]) for row in rows]  # type: ignore[call-arg]

    def save_label(self, label: Label) -> None:
        self.run(
            "INSERT INTO labels VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT DO UPDATE SET name = ?2, definition = ?3, words = ?4, merged_into = ?5",
            *label[:3],
            json.dumps(label.words),
            label.merged_into,
        )

    def documents(self, after: int) -> list[Document]:
        rows = self.run("SELECT text, tokens, sentences, meta, columns FROM documents WHERE id > ? ORDER BY id", after)
        return [
            Document(
                text.decode("utf-8", "surrogatepass"),
                meta=json.loads(meta),
                tokens=np.frombuffer(tokens, "<i4").astype(np.int64).reshape(-1, 2),
                sentences=np.frombuffer(sentences, "<i4").astype(np.int64),
                columns=json.loads(columns),
            )
            for text, tokens, sentences, meta, columns in rows
        ]

    def digests(self) -> dict[bytes, int]:
        """Each document's number, counting from 0, by the digest of its text."""
        return dict(self.run("SELECT digest, id - 1 FROM documents"))

    def add_document(self, digest: bytes, document: Document) -> None:
        self.run(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            digest,
            document.text.encode("utf-8", "surrogatepass"),
            np.asarray(document.tokens, "<i4").tobytes(),
            np.asarray(document.sentences, "<i4").tobytes(),
            json.dumps(document.meta),
            json.dumps({name: list(values) for name, values in document.columns.items()}),
        )

    def answers(self, after: int) -> list[Answer]:
        rows = self.run(f"SELECT {', '.join(Answer._fields)} FROM answers WHERE id > ? ORDER BY id", after)
        return [Answer._make((*row[:-3], _spans(row[-3]), *row[-2:])) for row in rows]

    def answer_id(self, key: str) -> int | None:
        return next((number for (number,) in self.run("SELECT id FROM answers WHERE key = ?", key)), None)

    def append(self, answers: Iterable[Answer]) -> None:
        """Add those whose key is new."""
        with self.transaction(), self._reporting():
            self.connection.executemany(
                f"INSERT INTO answers ({', '.join(WRITTEN)}) VALUES ({', '.join('?' * len(WRITTEN))}) "
                "ON CONFLICT (key) DO NOTHING",
                ((*answer[: len(WRITTEN) - 1], json.dumps(answer.spans)) for answer in answers),
            )

    def _check_format(self) -> None:
        [(application,)], [(version,)] = self.run("PRAGMA application_id"), self.run("PRAGMA user_version")
        if application != APPLICATION_ID:
            raise AlframeError(f"{self.path} is not a project's database. Make a project with `alframe init`.")
        if version > VERSION:
            raise AlframeError(f"{self.path} has format {version}, and this alframe reads {VERSION}. Upgrade alframe.")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_FULL:
                raise StorageError(f"The disk that holds {self.path} is full. Free some space.") from error
            damaged = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            remedy = "Restore it from a backup." if damaged else "Check the disk's free space and your permissions."
            raise StorageError(f"{self.path}: {error}. {remedy}") from error


def _spans(stored: str) -> Sequence[tuple[int, int, int]]:
    return [(start, end, label) for start, end, label in json.loads(stored)]
