"""The project's SQLite database. A write is on the disk when its transaction ends."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from enum import IntFlag
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from alframe.arrays import Ints
from alframe.errors import AlframeError
from alframe.project.log.labels import Label, Merged
from alframe.project.log.rows import Row, compact
from alframe.text.documents import Document

APPLICATION_ID = int.from_bytes(b"alfr")
VERSION = 3
SETTINGS: dict[str, Any] = {
    "recipe": "default",
    "recipe_is_optional": False,  # nobody asked for it, so with no network its stand-in may be saved
    "strategy": None,
    "splitter": "default",
    "seed": 0,
    "audit_every": 6,
    "overlap": 0,
    "readers": 2,
    "whole_documents": False,
    "even_draws": False,  # of the shared text. A project from an earlier release keeps the draws that it had.
    "topics": [],  # each attribute's or relation's name, its values, and the ids of the labels that it is for
    "former_names": {},  # of the labels that were renamed, with their ids
    # Each of these counts changes: of any setting or label, of the word lists and patterns, of the pool's
    # tokens, when texts are split again or removed, and of the texts that are erased.
    "revision": 0,
    "lists": 0,
    "splits": 0,
    "erasures": 0,
}
WAIT_SECONDS = 60  # for another process's write
MOST_VALUES = 999  # in one query, for older SQLite
POOL = "places JOIN documents USING (number)"
UNWRITABLE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)


class Out(IntFlag):
    """Why a text is out of the project."""

    REMOVED = 1
    NOT_ADDED = 2  # its adding was taken back
    ERASED = 4
    ANY = 7


class StorageError(AlframeError):
    """The database could not be read or written. Nothing of the failed write was kept."""

    @property
    def is_unwritable(self) -> bool:
        return _code(self.__cause__) in UNWRITABLE


class Store:
    """One connection. Its user keeps threads apart."""

    connection: sqlite3.Connection

    def __init__(self, path: Path) -> None:
        self.path = path
        self._settings: tuple[object, dict[str, Any]] = None, {}
        try:
            self._connect("mode=rw")
        except StorageError as error:
            # Even reading makes files beside the database. A stopped project has all in its one file, and needs none.
            journal = path.with_name(f"{path.name}-wal")
            if not error.is_unwritable or (journal.exists() and journal.stat().st_size):
                raise
            self._connect("immutable=1")

    @classmethod
    @contextmanager
    def creating(cls, path: Path, **settings: object) -> Iterator["Store"]:
        """A new database. It has no other file beside it, so that it can be renamed."""
        with _reporting(path), closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        with closing(cls(path)) as store:
            store.run("PRAGMA journal_mode = MEMORY")
            with store.transaction():
                store.make_tables()
                store.set(**SETTINGS | settings)
            yield store
            store.run("PRAGMA journal_mode = WAL")  # readers and the writer then never wait for each other

    @property
    def version(self) -> int:
        return int(self.run("PRAGMA user_version")[0][0])

    def make_tables(self) -> None:
        # `executescript` would commit the transaction that this is part of.
        for statement in files(__package__).joinpath("schema.sql").read_text(encoding="utf-8").split(";\n\n"):
            self.run(statement)
        self.run(f"PRAGMA user_version = {VERSION}")

    def copy_to(self, path: Path) -> None:
        with _reporting(self.path), closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            self.connection.backup(copy)

    def move_to_memory(self) -> None:
        """Go on with a copy, and leave the file as it is."""
        with _reporting(self.path), closing(self.connection) as on_disk:
            self.connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            on_disk.backup(self.connection)

    def close(self) -> None:
        self.connection.close()

    def run(self, statement: str, *values: object) -> list[Any]:
        with _reporting(self.path):
            return self.connection.execute(statement, values).fetchall()

    def each(self, statement: str, *values: object) -> Iterator[Any]:
        """The rows, one at a time."""
        with _reporting(self.path), closing(self.connection.execute(statement, values)) as rows:
            yield from rows

    def run_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction(), _reporting(self.path):
            self.connection.executemany(statement, rows)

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

    def bytes_used(self) -> int:
        pages, free, size = (self.run(f"PRAGMA {name}")[0][0] for name in ("page_count", "freelist_count", "page_size"))
        return int((pages - free) * size)

    def settings(self) -> dict[str, Any]:
        if (stored := self.run("SELECT name, value FROM settings")) != self._settings[0]:  # each request reads them
            self._settings = stored, SETTINGS | {name: json.loads(value) for name, value in stored}
        return self._settings[1]

    def set(self, **settings: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in settings.items()]
        self.run_each("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    def notes(self, kind: str) -> dict[str, Any]:
        rows = self.run("SELECT key, value FROM notes WHERE kind = ? ORDER BY rowid", kind)
        return {key: json.loads(value) for key, value in rows}

    def note(self, kind: str, key: str) -> Any:
        rows = self.run("SELECT value FROM notes WHERE kind = ? AND key = ?", kind, key)
        return json.loads(rows[0][0]) if rows else None

    def set_note(self, kind: str, key: str, value: object) -> None:
        if value is None:
            self.run("DELETE FROM notes WHERE kind = ? AND key = ?", kind, key)
        else:
            self.run("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", kind, key, json.dumps(value))

    def labels(self) -> list[Label]:
        rows = self.run("SELECT * FROM labels ORDER BY id")
        return [
            Label(number, name, definition, json.loads(words), json.loads(patterns), into, Merged(how), bool(deleted))
            for number, name, definition, words, patterns, into, how, deleted in rows
        ]

    def save_labels(self, labels: Iterable[Label]) -> None:
        rows = [(*label[:3], json.dumps(label.words), json.dumps(label.patterns), *label[5:]) for label in labels]
        self.run_each("INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def count_documents(self) -> int:
        return int(self.run("SELECT ifnull(max(number) + 1, 0) FROM documents")[0][0])

    def documents(self, numbers: Iterable[int], even_removed: bool = False) -> Iterator[Document]:
        """A removed one holds its place, with its fields but no text."""
        query = "SELECT text, tokens, sentences, meta, columns, removed AND ? FROM documents JOIN texts USING (digest)"
        for number in numbers:
            yield _document(*self.run(f"{query} WHERE number = ?", not even_removed, int(number))[0])

    def fields(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each document's number, with its `meta`."""
        rows = self.each("SELECT number, meta FROM documents JOIN texts USING (digest)")
        return ((number, json.loads(meta)) for number, meta in rows)

    def removed(self, why: Out = Out.ANY) -> frozenset[int]:
        return frozenset(number for (number,) in self.run("SELECT number FROM documents WHERE removed & ?", int(why)))

    def mark_removed(self, numbers: Iterable[int], why: Out, is_out: bool) -> None:
        rows = ((int(why), int(why) * is_out, number) for number in numbers)
        self.run_each("UPDATE documents SET removed = removed & ~? | ? WHERE number = ?", rows)

    def blank(self, numbers: Iterable[int]) -> None:
        """Keep nothing of these erased texts but their digests, by which they stay out."""
        chosen = "(SELECT value FROM json_each(?))", json.dumps(sorted(numbers))
        emptied = "text = x'', tokens = x'', sentences = x'00000000', meta = '{}', columns = '{}'"
        digests = f"(SELECT digest FROM documents WHERE number IN {chosen[0]})"
        self.run(f"UPDATE texts SET {emptied} WHERE digest IN {digests}", chosen[1])
        self.run(f"UPDATE documents SET lots = NULL WHERE number IN {chosen[0]}", chosen[1])
        self.run(f"UPDATE log SET said = '{{}}', mirrors = NULL WHERE document IN {chosen[0]}", chosen[1])
        self.drop_unadded_texts()

    def drop_unadded_texts(self) -> None:
        """Those that a failed `add` left."""
        self.run("DELETE FROM texts WHERE digest NOT IN (SELECT digest FROM documents)")

    def forget_digest(self, number: int) -> None:
        """An erased text can then be added as a new one."""
        [(digest,)], other = self.run("SELECT digest FROM documents WHERE number = ?", number), b"erased %d" % number
        self.run("PRAGMA defer_foreign_keys = ON")
        for table in ("texts", "documents"):
            self.run(f"UPDATE {table} SET digest = ? WHERE digest = ?", other, digest)

    def scrub(self) -> None:
        """Write the file afresh and empty its journal, so that neither holds what was deleted."""
        self.run("VACUUM")
        if self.run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise StorageError(f"Another program is reading {self.path}. Stop it, and erase the text again.")

    def numbers_of(self, digests: Sequence[bytes]) -> dict[bytes, int]:
        """The numbers of those that are documents of the project."""
        numbers: dict[bytes, int] = {}
        for first in range(0, len(digests), MOST_VALUES):
            some = digests[first : first + MOST_VALUES]
            marks = ", ".join("?" * len(some))
            numbers.update(self.run(f"SELECT digest, number FROM documents WHERE digest IN ({marks})", *some))
        return numbers

    def save_texts(self, documents: Iterable[Document], again: bool = False) -> None:
        """Texts that are in the project already stay as they are, unless `again`."""
        rows = [
            (
                digest_of(document.text),
                document.text.encode("utf-8", "surrogatepass"),
                packed(document.tokens),
                packed(document.sentences),
                compact(document.meta),
                json.dumps({name: list(values) for name, values in document.columns.items()}),
            )
            for document in documents
        ]
        unless = "" if again else " WHERE NOT EXISTS (SELECT 1 FROM documents WHERE digest = ?1)"
        self.run_each(f"INSERT OR REPLACE INTO texts SELECT ?1, ?2, ?3, ?4, ?5, ?6{unless}", rows)

    def add_documents(self, digests: Iterable[bytes]) -> None:
        rows = enumerate(digests, self.count_documents())
        self.run_each("INSERT INTO documents (number, digest) VALUES (?, ?)", rows)

    def lots(self) -> Ints:
        """For the sentences that were numbered afresh, the numbers that they had at first."""
        rows = self.run(f"SELECT lots FROM {POOL} WHERE place >= 0 AND lots IS NOT NULL AND NOT removed ORDER BY place")
        return unpacked(b"".join(lots for (lots,) in rows))

    def save_lots(self, by_document: Mapping[int, Ints]) -> None:
        rows = ((packed(lots), number) for number, lots in by_document.items())
        self.run_each("UPDATE documents SET lots = ? WHERE number = ?", rows)

    def rows(self, after: int = 0) -> list[Row]:
        return list(map(Row._make, self.run("SELECT * FROM log WHERE id > ? ORDER BY id", after)))

    def append(self, rows: Iterable[Row]) -> None:
        """Add those whose key is new."""
        marks = ", ".join("?" * len(Row._fields))
        # SQLite would take a NumPy number for a string of bytes.
        plain = ([value.item() if isinstance(value, np.generic) else value for value in row] for row in rows)
        self.run_each(f"INSERT INTO log VALUES ({marks}) ON CONFLICT (key) DO NOTHING", plain)

    def _connect(self, options: str) -> None:
        with _reporting(self.path):
            address = f"{sqlite_address(self.path.resolve())}?{options}"
            self.connection = sqlite3.connect(
                address, WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
            )
        try:
            if self.run("PRAGMA application_id") != [(APPLICATION_ID,)]:
                raise AlframeError(f"{self.path} is not a project's database. Make a project with `alframe init`.")
            if self.version > VERSION:
                raise AlframeError(
                    f"{self.path} has format {self.version}, and this alframe reads {VERSION}. Upgrade alframe."
                )
            for pragma in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "trusted_schema = OFF"):
                self.run(f"PRAGMA {pragma}")
        except AlframeError:
            self.close()
            raise


def sqlite_address(path: PurePath) -> str:
    """SQLite refuses a server's name as a URI's authority, but takes it as the start of the path."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


def digest_of(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()


def packed(numbers: Ints | None) -> bytes:
    return np.asarray(numbers, "<i4").tobytes()


def unpacked(data: bytes) -> Ints:
    return np.frombuffer(data, "<i4").astype(np.int64)


def _document(text: bytes, tokens: bytes, sentences: bytes, meta: str, columns: str, removed: int) -> Document:
    if removed:
        text, tokens, sentences, columns = b"", b"", bytes(4), "{}"
    return Document(
        text.decode("utf-8", "surrogatepass"),
        meta=json.loads(meta),
        tokens=unpacked(tokens).reshape(-1, 2),
        sentences=unpacked(sentences),
        columns=json.loads(columns),
    )


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        place = path.parent if path.suffix == ".part" else path
        if _code(error) == sqlite3.SQLITE_FULL:
            raise StorageError(f"The disk that holds {place} is full. Free some space.") from error
        if _code(error) == sqlite3.SQLITE_READONLY:
            cause = "its disk is full or read-only, or you may not write there"
            raise StorageError(f"{place} can only be read: {cause}. Free some space, or work on a copy.") from error
        damaged = _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        remedy = "Restore it from a backup." if damaged else "Check that its disk is there, and that you may write."
        raise StorageError(f"{place}: {error}. {remedy}") from error
