"""Between entries, which name their labels, and the rows of the table `log`, which have ids."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

from alframe.project.log.entries import Entry, Kind
from alframe.project.log.labels import LabelSet
from alframe.text.statements import Mention, Source, Statement


class Row(NamedTuple):
    id: int | None
    time: str
    key: str
    kind: Kind
    document: int
    origin: str
    replaces: int | None
    batch: str | None
    mirrors: str | None
    source: str
    source_kind: Any
    seen: int | None
    seconds: float
    labels: str
    places: str


def to_rows(entries: Iterable[Entry], labels: LabelSet) -> list[Row]:
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    sought = cache(lambda names: compact(labels.ids_for(names)))

    def stored(span: Mention) -> list[Any]:
        label, more = labels.id_of.get(span.label) or labels.named(span.label).id, [span.confidence, span.identifier]
        return [span.start, span.end, label, *(() if more == [None, None] else more)]

    def row(entry: Entry, said: Statement) -> Row:
        names = None if said.labels is None else frozenset(said.labels)
        places = compact([said.ranges, list(map(stored, said.spans)), list(map(stored, said.suggested)), entry.focus])
        about = entry.key, entry.kind, entry.document, entry.origin, entry.replaces, entry.batch, entry.mirrors
        return Row(None, now, *about, *said.source, said.seen, said.seconds, sought(names), places)

    return [row(entry, entry.statement) for entry in entries]


def to_entries(rows: Iterable[Row], labels: LabelSet, has_outside: bool) -> list[Entry]:
    """The spans of a deleted label are left out, and those of a merged one have their new name."""
    names = labels.name_of

    @cache
    def sought(ids: str) -> tuple[frozenset[str] | None, frozenset[str]]:
        known = set(json.loads(ids))
        return (labels.names_for(known), labels.partly_for(known)) if has_outside else (None, frozenset())

    def named(stored: list[list[Any]], source: Source | None) -> list[Mention]:
        mentions = []
        for start, end, label, *more in stored:
            if label in names:
                confidence, identifier = more or (None, None)
                mentions.append(Mention(start, end, names[label], confidence, source, identifier))
        return mentions

    def entry(row: Row) -> Entry:
        source = Source(row.source, row.source_kind)
        places, stored, suggested, focus = json.loads(row.places)
        spans, ranges = named(stored, source), list(map(tuple, places))
        # Where every word has a tag, a word with none was not judged, unless a tag that it had was removed.
        if row.kind == "answer" and not (has_outside or row.seen):
            ranges = [span[:2] for span in spans]
        (whole, partly), offered = sought(row.labels), named(suggested, None)
        said = Statement(source, ranges, spans, whole, offered, row.seconds, row.id or 0, row.seen, partly)
        about = row.key, row.origin, focus and tuple(focus), row.replaces, row.batch, row.mirrors, row.time
        return Entry(row.kind, row.document, said, *about)

    return list(map(entry, rows))


def compact(value: object) -> str:
    """JSON. NumPy's values become Python's, and anything else that JSON lacks, such as a date, becomes text."""
    return json.dumps(value, separators=(",", ":"), default=_plain)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
