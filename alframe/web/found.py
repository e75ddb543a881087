"""What was found in some documents, kept in a small database so that any number of them can be counted and browsed."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from alframe.errors import AlframeError
from alframe.project.state import shown_name
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.entities import Entity
from alframe.text.facts import IDENTIFIER
from alframe.text.names import name_letters
from alframe.text.notes import Notes
from alframe.text.spans import Span
from alframe.text.splitting import Splitter
from alframe.web.digests import digest
from alframe.web.jobs import DISK_FULL
from alframe.web.passages import PAGE_ROWS
from alframe.web.routing import Json, Number, Phrase

CONTEXT = 250  # characters on each side of a mention
PAGE_CHARACTERS = 20_000  # of a document
SPELLINGS = 4
TABLES = """
CREATE TABLE about (value TEXT);
CREATE TABLE documents (number INTEGER PRIMARY KEY, name TEXT, text BLOB, more TEXT);
CREATE TABLE names (id INTEGER PRIMARY KEY, label TEXT, identifier TEXT, name TEXT, entity TEXT);
CREATE TABLE mentions (id INTEGER PRIMARY KEY, document INT, start, stop, label, name INT, spelling, confidence);
CREATE TABLE attributes (mention INT, name, value);
CREATE TABLE relations (document INT, head INT, tail INT, name, confidence);
CREATE UNIQUE INDEX names_by_key ON names (label, name, identifier);
CREATE INDEX names_by_entity ON names (entity);
CREATE INDEX mentions_by_document ON mentions (document);
CREATE INDEX mentions_by_name ON mentions (name);
CREATE INDEX attributes_by_mention ON attributes (mention);
CREATE INDEX relations_by_document ON relations (document);
"""
# A person's answer has no confidence.
SURENESS = {
    "all": "1",
    "90": "ifnull({0}, 1) >= 0.9",
    "70": "ifnull({0}, 1) >= 0.7",
    "doubtful": "{0} < 0.7",
    "people": "{0} IS NULL",
}
MENTIONS = "mentions m JOIN names n ON n.id = m.name"
PAIRS = (
    "relations r JOIN mentions m ON m.id = r.head JOIN names n ON n.id = m.name "
    "JOIN mentions m2 ON m2.id = r.tail JOIN names n2 ON n2.id = m2.name"
)


class Query(BaseModel):
    show: Literal["entities", "relations", "documents"] = "entities"
    label: Phrase | None = None
    attribute: Annotated[str, Field(max_length=300)] | None = None  # as in "negation: negated"
    sure: Literal["all", "90", "70", "doubtful", "people"] = "all"
    q: Phrase = ""
    page: Number = 0
    # The one whose sentences or text is wanted. A relation has an `entity`, its name and a `tail`.
    entity: Phrase | None = None
    relation: Phrase | None = None
    tail: Phrase | None = None
    document: Number | None = None


@contextmanager
def opened(path: Path, is_new: bool = False) -> Iterator["Found"]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute("PRAGMA synchronous = OFF")  # it can be made again
            if is_new:
                connection.executescript(TABLES)
            with connection:
                yield Found(connection)
    except sqlite3.DatabaseError as error:
        path.unlink(missing_ok=True)
        is_full = error.sqlite_errorcode == sqlite3.SQLITE_FULL
        raise AlframeError(DISK_FULL if is_full else f"The results were lost ({error}). Make them again.") from error


class Found:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    @property
    def about(self) -> Json:
        """Whatever its maker wants to remember."""
        return dict(json.loads(self._run("SELECT value FROM about").fetchone()[0]))

    def more(self, number: int) -> Any:
        """What was `put` with a document; None if it has no such document."""
        row = self._run("SELECT more FROM documents WHERE number = ?", [number]).fetchone()
        return row and json.loads(row[0])

    def put(self, number: int, document: Document, more: object = True) -> None:
        """In place of what it had under this number. It counts once `finish` is called."""
        self._run("DELETE FROM attributes WHERE mention IN (SELECT id FROM mentions WHERE document = ?)", [number])
        for table in ("mentions", "relations"):
            self._run(f"DELETE FROM {table} WHERE document = ?", [number])
        name, text = _storable(shown_name(number, document.meta)), document.text.encode("utf-8", "surrogatepass")
        self._run("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", [number, name, text, json.dumps(more)])
        ids: dict[Span, int | None] = {}
        for span, entity in Entity.of_spans(document).items():
            spelling = _storable(" ".join(document.text[span[0] : span[1]].split()))
            row = number, int(span[0]), int(span[1]), span[2], self._name_id(entity), spelling, _confidence(span)
            ids[span] = self._run("INSERT INTO mentions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        for span, named in document.attributes.items():
            for fact in (fact for fact in named.values() if fact.name != IDENTIFIER):
                self._run("INSERT INTO attributes VALUES (?, ?, ?)", [ids[span], fact.name, fact.value])
        for fact in document.relations:
            pair = number, ids[fact.head], ids[fact.tail], fact.name, _confidence(fact)
            self._run("INSERT INTO relations VALUES (?, ?, ?, ?, ?)", pair)

    def finish(self, **about: object) -> None:
        for label, name in self._run("SELECT DISTINCT label, name FROM names WHERE entity IS NULL").fetchall():
            rows = self._run("SELECT id, identifier FROM names WHERE label = ? AND name = ?", [label, name])
            ids = {Entity(label, identifier, name): number for number, identifier in rows}
            for entity, whole in Entity.joined(ids).items():
                self._run("UPDATE names SET entity = ? WHERE id = ?", [digest(whole), ids[entity]])
        self._run("INSERT OR REPLACE INTO about (rowid, value) VALUES (1, ?)", [json.dumps(about)])

    def answer(self, query: Query) -> Json:
        """A page of a list, with what there is to filter it by."""
        if query.document is not None:
            return self._document(query)
        values = self._run("SELECT DISTINCT name || ': ' || value FROM attributes ORDER BY 1")
        has_relations = bool(self._run("SELECT 1 FROM relations").fetchone())
        lists = {"entities": self._entities, "relations": self._relations, "documents": self._documents}
        listing = self._sentences(query) if query.entity else lists[query.show](query)
        return listing | {
            "attributes": [value for (value,) in values],
            "has_relations": has_relations,
            "show": query.show,
        }

    def _name_id(self, entity: Entity) -> int | None:
        key = [_storable(part) for part in entity]
        row = self._run("SELECT id FROM names WHERE label = ? AND identifier = ? AND name = ?", key).fetchone()
        return row[0] if row else self._run("INSERT INTO names VALUES (NULL, ?, ?, ?, NULL)", key).lastrowid

    def _page(self, query: Query, columns: str, rest: str) -> tuple[list[Any], Json]:
        """The last page, if the list has shrunk to fewer."""
        statement = f"SELECT count(*) OVER (), {columns} FROM {rest} LIMIT {PAGE_ROWS} OFFSET {query.page * PAGE_ROWS}"
        rows = self._run(statement, _values(query)).fetchall()
        if query.page and not rows:
            pages = self._page(query.model_copy(update={"page": 0}), columns, rest)[1]["pages"]
            return self._page(query.model_copy(update={"page": max(pages - 1, 0)}), columns, rest)
        total = rows[0][0] if rows else 0
        return [row[1:] for row in rows], {"total": total, "page": query.page, "pages": -(-total // PAGE_ROWS)}

    def _entities(self, query: Query) -> Json:
        counts = "n.entity, count(*), count(DISTINCT m.document), round(avg(m.confidence), 4)"
        order = "GROUP BY n.entity ORDER BY count(*) DESC, min(m.spelling), n.entity"
        rows, about = self._page(query, counts, f"{MENTIONS} WHERE {_conditions(query)} {order}")
        keys = "mentions", "documents", "confidence"
        return about | {"rows": [self._entity(key) | dict(zip(keys, rest, strict=True)) for key, *rest in rows]}

    def _entity(self, key: str) -> Json:
        """Under its commonest spelling."""
        columns, order = "m.spelling, m.label, max(n.identifier)", "ORDER BY count(*) DESC, min(m.id)"
        rows = self._run(f"SELECT {columns} FROM {MENTIONS} WHERE n.entity = ? GROUP BY 1 {order}", [key]).fetchall()
        if not rows:
            return {"entity": key, "name": "Nothing is left here", "label": None, "identifier": "", "spellings": []}
        spellings: dict[str, str] = {}
        for spelling, *_ in rows:
            spellings.setdefault(spelling.casefold(), spelling)
        name, *others = spellings.values()
        named = {"name": name, "spellings": others[:SPELLINGS]}
        return {"entity": key, "label": rows[0][1], "identifier": max(row[2] for row in rows), **named}

    def _relations(self, query: Query) -> Json:
        counts = "n.entity, r.name, n2.entity, count(*), count(DISTINCT r.document), round(avg(r.confidence), 4)"
        order = "GROUP BY 2, 3, 4 ORDER BY 5 DESC, 6 DESC, min(m.spelling), 2, 3, 4"
        rows, about = self._page(query, counts, f"{PAIRS} WHERE {_conditions(query)} {order}")
        keys = "mentions", "documents", "confidence"
        return about | {"rows": [self._pair(*row[:3]) | dict(zip(keys, row[3:], strict=True)) for row in rows]}

    def _pair(self, head: str, relation: str, tail: str) -> Json:
        return {"head": self._entity(head), "relation": relation, "tail": self._entity(tail)}

    def _documents(self, query: Query) -> Json:
        counted = f"(SELECT count(*) FROM {MENTIONS} WHERE m.document = number AND {_conditions(query)}) AS found"
        is_filtered = _conditions(query) != _conditions(Query())
        rows, about = self._page(query, f"number, d.name, {counted}", f"documents d WHERE found >= {is_filtered}")
        return about | {"rows": [{"document": number, "name": name, "mentions": size} for number, name, size in rows]}

    def _sentences(self, query: Query) -> Json:
        if query.relation:
            ends, where = "m.start, m.stop, m.label, m2.start, m2.stop, m2.label", f"{PAIRS} WHERE r.name = :relation"
            where, heading = (
                f"{where} AND n2.entity = :tail",
                self._pair(query.entity or "", query.relation, query.tail or ""),
            )
        else:
            ends, where, heading = "m.start, m.stop, m.label", f"{MENTIONS} WHERE 1", self._entity(query.entity or "")
        names = "(SELECT json_group_array(name) FROM attributes WHERE mention = m.id)"
        columns = f"m.document, {'r' if query.relation else 'm'}.confidence, {names}, {ends}"
        rest = f"{where} AND n.entity = :entity AND {_conditions(query)} ORDER BY m.document, m.start"
        rows, about = self._page(query, columns, rest)
        texts = {number: self._text(number) for number in {row[0] for row in rows}}
        return about | {"heading": heading, "rows": [self._sentence(*texts[row[0]], *row) for row in rows]}

    def _sentence(
        self, name: str, text: str, number: int, confidence: float | None, attributes: str, *ends: Any
    ) -> Json:
        marks = [ends[at : at + 3] for at in range(0, len(ends), 3)]
        start, end = min(mark[0] for mark in marks), max(mark[1] for mark in marks)
        origin, limit = max(start - CONTEXT, 0), min(end + CONTEXT, len(text))
        (split,) = Corpus.from_documents([Document(text[origin:limit])], Splitter(), Notes()).documents
        assert split.tokens is not None and split.sentences is not None
        firsts, lasts = (
            origin + split.tokens[split.sentences[:-1], 0],
            origin + split.tokens[split.sentences[1:] - 1, 1],
        )
        first, last = int(max(firsts[firsts <= start], default=start)), int(min(lasts[lasts >= end], default=end))
        cut = [origin > 0 and first <= origin + 1, limit < len(text) and last >= limit - 1]
        place = {"document": number, "name": name, "start": start, "end": end, "marks": marks}
        return (
            place
            | {"confidence": confidence, "cut": cut, "attributes": json.loads(attributes)}
            | self._passage(number, text, first, last)
        )

    def _document(self, query: Query) -> Json:
        number = query.document or 0
        name, text = self._text(number)
        pages = max(-(-len(text) // PAGE_CHARACTERS), 1)
        page = min(query.page, pages - 1)
        shown = self._passage(number, text, page * PAGE_CHARACTERS, (page + 1) * PAGE_CHARACTERS)
        is_last = self.more(number + 1) is None
        return shown | {"document": number, "name": name, "page": page, "pages": pages, "is_last": is_last}

    def _text(self, number: int) -> tuple[str, str]:
        if not (row := self._run("SELECT name, text FROM documents WHERE number = ?", [number]).fetchone()):
            raise AlframeError("There is no such document. Choose one from the list.")
        return row[0], row[1].decode("utf-8", "surrogatepass")

    def _passage(self, number: int, text: str, start: int, end: int) -> Json:
        """Labels go by their names here."""
        says = "(SELECT group_concat(value, ', ') FROM attributes WHERE mention = id)"
        near = "document = ? AND start < ? AND stop > ? ORDER BY start, stop DESC"
        rows = self._run(
            f"SELECT start, stop, label, confidence, {says} FROM mentions WHERE {near}", [number, end, start]
        )
        spans = [dict(zip(("start", "end", "label", "confidence", "says"), row, strict=True)) for row in rows]
        return {"text": text[start:end], "offset": start, "spans": spans}


def _conditions(query: Query) -> str:
    """A relation passes if either of its ends does."""
    is_pair = bool(query.relation) or (query.show == "relations" and not query.entity)
    named = (
        "SELECT entity FROM names WHERE instr(name, :key) OR identifier = :q "
        "OR id IN (SELECT name FROM mentions WHERE instr(lower(spelling), lower(:q)))"
    )
    of_mention = [
        query.label and "m{0}.label = :label",
        query.attribute and "m{0}.id IN (SELECT mention FROM attributes WHERE name || ': ' || value = :attribute)",
        query.q and f"n{{0}}.entity IN ({named})",
    ]
    ends: Iterable[str] = ("", "2") if is_pair else ("",)
    either = (" OR ".join(map(condition.format, ends)) for condition in of_mention if condition)
    sure = SURENESS[query.sure].format("r.confidence" if is_pair else "m.confidence")
    return " AND ".join(f"({condition})" for condition in (sure, *either))


def _values(query: Query) -> Json:
    return query.model_dump() | {"key": name_letters(query.q) or query.q}


def _confidence(thing: Any) -> float | None:
    """A guess that does not say how sure it is counts as even odds."""
    return float(thing.confidence or 0.5) if getattr(thing, "is_guess", False) else None


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
