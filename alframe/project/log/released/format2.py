"""Converts a project of format 2, whose log had only answers. Each keeps its id and its meaning."""

import json
import uuid
from collections.abc import Iterator, Sequence
from itertools import groupby

from alframe.framework.registry import Registry
from alframe.project.log.entries import IMPORT, Entry, Log
from alframe.project.log.labels import LabelSet
from alframe.project.log.rows import SPAN_FIELDS, Row, compact, to_entries, to_rows
from alframe.project.log.store import Store
from alframe.text.statements import Source, Statement


def convert(store: Store, registry: Registry) -> None:
    labels, log = LabelSet(store.labels()), Log()
    rows = list(_in_actions(list(map(_reshaped, store.rows()))))
    log.extend(to_entries(rows, labels, has_outside=True))
    store.run("CREATE INDEX replaced ON log (replaces)")  # or dropping the table would take quadratic time
    store.run("DROP TABLE log")
    store.make_tables()
    store.append(rows)
    for document, people in store.notes("finished").items():
        store.append(_finish(person, int(document), log, labels) for person in people)
    store.run("DELETE FROM notes WHERE kind = 'finished'")


def _reshaped(row: Row) -> Row:
    ranges, *lists, focus = json.loads(row.said)
    spans, suggested = (
        [[*span[:3], dict(zip(SPAN_FIELDS, span[3:], strict=True))] if span[3:] else span for span in spans]
        for spans in lists
    )
    said = {"ranges": ranges, "spans": spans, "suggested": suggested, "focus": focus}
    row = row._replace(said=compact({name: part for name, part in said.items() if part}))
    return row._replace(
        origin="" if row.kind == "undo" else row.origin, batch=row.batch and f"{row.source}/{row.batch}"
    )


def _in_actions(rows: Sequence[Row]) -> Iterator[Row]:
    """What came from files in one go has one time."""
    for (origin, *_), run in groupby(rows, lambda row: (row.origin, row.time, row.kind)):
        batch = uuid.uuid4().hex
        yield from (row._replace(batch=batch) if origin == IMPORT else row for row in run)


def _finish(person: str, document: int, log: Log, labels: LabelSet) -> Row:
    """It is one action with the person's widest answer in the document, if that stands."""
    source = Source(person, "person")
    given = [e for e in log.of_document(document) if e.origin == "document" and e.statement.source == source]
    widest = max((e for e in given if not log.undo_of(e)), key=lambda e: (e.end - e.start, e.id), default=None)
    batch = widest.action if widest and log.stands(widest.id) else None
    finish = Entry("finish", document, Statement(source, ()), uuid.uuid4().hex, "document", batch=batch)
    [row] = to_rows([finish], labels)
    return row._replace(time=widest.time) if widest else row
