"""Between entries, which name their labels, and the rows of the table `log`, which have ids."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

from alframe.project.log.entries import NOWHERE, Entry, Kind
from alframe.project.log.labels import LabelSet
from alframe.text.facts import Fact, carried
from alframe.text.statements import Mention, Source, Statement

SPAN_LISTS = ("spans", "suggested", "kept")
SPAN_FIELDS = ("confidence", "identifier")


class Row(NamedTuple):
    id: int | None
    time: str
    key: str
    kind: Kind
    document: int | None
    origin: str
    replaces: int | None
    batch: str | None
    mirrors: str | None
    source: str
    source_kind: Any
    seen: int | None
    seconds: float
    labels: str
    said: str


def to_rows(entries: Iterable[Entry], labels: LabelSet, batch: str | None = None) -> list[Row]:
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    sought = cache(lambda names: compact(labels.ids_for(names)))

    def stored(span: Mention) -> list[Any]:
        label = span.label_id or labels.id_of.get(span.label) or labels.named(span.label).id
        fields = {name: value for name in SPAN_FIELDS if (value := getattr(span, name)) is not None}
        return [span.start, span.end, label, *([fields] if fields else ())]

    def stored_fact(fact: Fact) -> list[Any]:
        return [fact.name, [stored(span)[:3] for span in fact.spans], fact.value]  # type: ignore[arg-type]

    def row(entry: Entry, said: Statement) -> Row:
        parts: dict[str, Any] = {"ranges": said.ranges, "focus": entry.focus, "details": entry.details}
        parts |= {name: list(map(stored, getattr(said, name))) for name in SPAN_LISTS}
        parts |= {"corrects": entry.corrects, "facts": [stored_fact(fact) for fact in entry.facts]}
        parts = {name: part for name, part in parts.items() if part}
        if said.removed is not None:
            parts["removed"] = list(map(stored, said.removed))
        document = None if entry.document == NOWHERE else entry.document
        about = entry.key, entry.kind, document, entry.origin, entry.replaces, entry.batch or batch, entry.mirrors
        ids = sought(None if said.labels is None else frozenset(said.labels))
        return Row(None, now, *about, *said.source, said.seen, said.seconds, ids, compact(parts))

    return [row(entry, entry.statement) for entry in entries]


def to_entries(rows: Iterable[Row], labels: LabelSet, has_outside: bool) -> list[Entry]:
    """The spans of a deleted label are left out, and those of a merged one have their new name."""
    names = labels.name_of

    @cache
    def sought(ids: str) -> tuple[frozenset[str] | None, frozenset[int] | None, frozenset[str]]:
        known = frozenset(json.loads(ids))
        return (labels.names_for(known), *labels.judged_by(known)) if has_outside else (None, None, frozenset())

    def named(stored: Iterable[list[Any]], source: Source | None) -> list[Mention]:
        mentions = []
        for start, end, label, *more in stored:
            if label in names:
                confidence, identifier = map(more[0].get, SPAN_FIELDS) if more else (None, None)
                mentions.append(Mention(start, end, names[label], confidence, source, identifier, label))
        return mentions

    def entry(row: Row) -> Entry:
        source, parts = Source(row.source, row.source_kind), json.loads(row.said)
        spans, ranges = named(parts.get("spans", ()), source), list(map(tuple, parts.get("ranges", ())))
        offered, kept = (named(parts[name], None) if name in parts else [] for name in ("suggested", "kept"))
        removed = named(parts["removed"], None) if "removed" in parts else None
        # Where every word has a tag, a word with none was not judged, unless a tag that it had was removed.
        if row.kind == "answer" and not (has_outside or row.seen):
            ranges = [span[:2] for span in (*spans, *kept, *(removed or ()))]
        (whole, ids, partly), focus = sought(row.labels), parts.get("focus")
        logged = row.id or 0, row.seen, partly, ids, removed, kept
        said = Statement(source, ranges, spans, whole, offered, row.seconds, *logged)
        about = row.key, row.origin, focus and tuple(focus), row.replaces, row.batch, row.mirrors, row.time
        document = NOWHERE if row.document is None else row.document
        changed = (*parts.get("spans", ()), *parts.get("removed", ())) if labels.deleted else ()
        deleted = sorted({labels.rows[span[2]].name for span in changed if span[2] not in names}) if changed else ()
        facts = [Fact(name, tuple(map(tuple, spans)), value) for name, spans, value in parts.get("facts", ())]
        facts = list(carried(facts, lambda span: next(iter(named([span], None)), None))) if facts else facts  # type: ignore[list-item]
        return Entry(row.kind, document, said, *about, parts.get("details", {}), deleted, facts, "corrects" in parts)

    return list(map(entry, rows))


def compact(value: object) -> str:
    """JSON. NumPy's values become Python's, and anything else that JSON lacks, such as a date, becomes text."""
    return json.dumps(value, separators=(",", ":"), default=_plain)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
