"""doccano's JSON Lines exports, old and new."""

from collections.abc import Iterable, Iterator
from typing import Any

from alframe import Document, InputFile, OutputFile
from alframe_plugins.formats import facts, marks, records
from alframe_plugins.formats.checks import Record
from alframe_plugins.formats.json_output import beside, spooled, write_records
from alframe_plugins.formats.offsets import would_move
from alframe_plugins.formats.partial import labelled_parts
from alframe_plugins.formats.records import JsonFormat
from alframe_plugins.formats.shapes import SPAN_KEYS
from alframe_plugins.formats.span_records import SpanReader
from alframe_plugins.formats.units import unit_edges

KEYS = ("entities", "label", "labels", "annotations")
SIGNS = ("Comments", "annotation_approver", "doc_id", marks.FIELD)  # which scripts do not write
NEEDED = f"{marks.FIELD} needed"  # never written: whether the record needs its mark
RESERVED = ("text", "data", *SPAN_KEYS, "relations", "answer", "tokens", marks.FIELD)


class Doccano(JsonFormat):
    """doccano's JSON Lines, with offsets in UTF-16 units, as doccano counts by default."""

    unit = "UTF-16"
    saves_unopened = True
    holds = ("relations",)

    def claims(self, file: InputFile) -> int:
        sample = [record for record in records.sample(file) if isinstance(record.get("text", record.get("data")), str)]
        lists = [(key, record) for record in sample for key in KEYS if isinstance(record.get(key), list)]
        if self.unit != "UTF-16" or not lists or any("spans" in record for record in sample):
            return 0
        filled = [_is_doccanos(record[key][0], key, record) for key, record in lists if record[key]]
        return 3 if any(filled) else 0 if filled else 2

    def documents(self, file: InputFile) -> Iterator[Document]:
        reader = SpanReader(file, self.unit)
        # doccano writes an empty list even where nobody has looked for relations.
        has_key = any("relations" in record for record in records.sample(file))
        lacks_relations = has_key and not records.any_record(file, lambda record: record.get("relations"))

        def document(line: int | None, record: Record) -> Document:
            unused = ("relations", marks.FIELD, *["Comments"] * (not record.get("Comments")))
            found = reader.document(line, record | {"relations": None} if lacks_relations else record, unused)
            return marks.marked(found, record.get(marks.FIELD), file)

        return records.documents(file, document)

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        """Every record has every key, and no null, since doccano reads them as a table and fails on its gaps."""
        with spooled(map(self._record, labelled_parts(documents, file))) as spool:
            keys = {key: None for record in spool for key in record}
            has_relations = any(record["relations"] for record in spool)  # such a project takes spans in another shape
            unused = [NEEDED, *(["label"] if has_relations else ["entities", "relations"])]
            unused += [marks.FIELD] * (not any(record[NEEDED] for record in spool))
            write_records(file, ({k: _or_blank(one.get(k), k) for k in keys if k not in unused} for one in spool))

    def _record(self, document: Document) -> Record:
        edges = unit_edges(document.text, self.unit)
        spans = [[int(edges[start]), int(edges[end]), label] for start, end, label in document.spans]
        entities = [
            {"id": n, "start_offset": a, "end_offset": b, "label": name} for n, (a, b, name) in enumerate(spans)
        ]
        links = enumerate(facts.numbered(document))
        relations = [{"id": n, "from_id": head, "to_id": tail, "type": fact.name} for n, (head, tail, fact) in links]
        record = {"text": document.text, "label": spans, "entities": entities, "relations": relations}
        is_needed = marks.is_needed(document) or would_move(document.text, document.spans)
        return beside(record, document.meta, RESERVED) | {marks.FIELD: marks.mark(document), NEEDED: is_needed}


class DoccanoCodePoints(Doccano):
    """doccano's JSON Lines with offsets in code points, as a script would write them."""

    unit = "code points"


class DoccanoGraphemes(Doccano):
    """doccano's JSON Lines from a project that counts grapheme clusters as one character."""

    unit = "graphemes"


def _is_doccanos(span: object, key: str, record: Record) -> bool:
    if isinstance(span, dict):
        return "label" in span and "start_offset" in span
    is_triple = isinstance(span, list) and len(span) == 3 and not isinstance(span[0], str | list)
    return is_triple and (key in ("label", "labels") or any(sign in record for sign in SIGNS))


def _or_blank(value: Any, key: str) -> Any:
    return {"offset": 0, "meta": {}}.get(key, "") if value is None else value
