"""alframe's own JSON Lines, and any other JSON records that have a text."""

from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import Any

import numpy as np
from attrs import evolve

from alframe import Document, InputFile, Mention, OutputFile, RangeIndex, Source, Statement, merge_ranges
from alframe.arrays import offsets_of
from alframe_plugins.formats import facts, marks, records
from alframe_plugins.formats.checks import BadRecord, Record, as_confidence, checked_ranges, mention, typed
from alframe_plugins.formats.fact_records import fact_fields, with_facts
from alframe_plugins.formats.fields import page_of
from alframe_plugins.formats.json_output import write_records
from alframe_plugins.formats.offsets import recounted, would_move
from alframe_plugins.formats.records import JsonFormat
from alframe_plugins.formats.span_records import NATIVE, SpanReader, span_key
from alframe_plugins.formats.survey import Place
from alframe_plugins.formats.tokens import by_sentence

KEYS = ("labelled", "token_offsets", "token_columns")
SOURCED = (*KEYS, "statements", "disputed")
SPAN_FIELDS = {"start", "end", "label", "confidence", "identifier", "guess", "page", "attributes", "confidences"}
KINDS = ("person", "file", "guess")


class Native(JsonFormat):
    """alframe's own: a document a line, with `text`, `spans` and `meta`. Also other JSON records with a text."""

    writes = (".jsonl", ".ndjson")
    holds = facts.BOTH

    def claims(self, file: InputFile) -> float:
        return 1.5 * records.is_json(file)

    def workplace(self, file: InputFile) -> Place | None:
        return None if span_key(file) in (NATIVE, None) else super().workplace(file)

    def documents(self, file: InputFile) -> Iterator[Document]:
        reader = SpanReader(file)
        return records.documents(file, lambda line, record: _document(line, record, reader))

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        write_records(file, map(_record, documents))


def _document(line: int | None, record: Record, reader: SpanReader) -> Document:
    listed = record.get("statements")
    if isinstance(listed, list) and listed and isinstance(listed[0], dict) and "kind" in listed[0]:
        document = _of_one_source(record, reader.file)
        document = document or _with_statements(reader.document(line, record, SOURCED), listed)
    else:
        document = reader.document(line, record, KEYS)
        if (ranges := typed(record, "labelled", list, None)) is not None:
            known = merge_ranges([*checked_ranges(ranges, len(document.text)), *document.spans])
            said = [evolve(said, ranges=known) for said in document.statements]
            document = evolve(document, labelled=known, statements=said)
    return _with_token_offsets(document, record) if "token_offsets" in record else document


def _of_one_source(record: Record, file: InputFile) -> Document | None:
    """A text that one model or person labelled whole, as `predict` writes it, has nothing to resolve."""
    (said, *others), text, listed = record["statements"], record.get("text"), record.get("spans")
    if others or said.keys() != {"source", "kind"} or said["kind"] not in ("guess", "person"):
        return None
    if not (isinstance(text, str) and text and isinstance(listed, list)) or file.text_columns or file.label_column:
        return None
    if not all(isinstance(span, dict) and span.keys() <= SPAN_FIELDS for span in listed):
        return None
    source, whole = Source(typed(said, "source", str, ""), said["kind"]), [(0, len(text))]
    spans = recounted(text, [_span(span, len(text), source) for span in listed], file.notes)
    meta, distinct = records.other_fields(record, ("text", NATIVE, *SOURCED)), sorted(set(spans))
    document = Document(text, distinct, whole, meta, statements=[Statement(source, whole, distinct)])
    return with_facts(document, record, list(zip(count(), listed, spans)), file.notes)


def _with_statements(document: Document, listed: list[Any]) -> Document:
    shown = RangeIndex(document.spans)
    statements = [_statement(item, document, shown) for item in listed]
    marks.check_versions(document, statements)
    found = document.saying(statements)
    if (wanted := set(document.spans)) == set(found.spans):
        return found
    # Somebody has edited `spans`, which has the last word.
    removed, added = set(found.spans) - wanted, sorted(wanted - set(found.spans))
    statements = [evolve(said, spans=[span for span in said.spans if span not in removed]) for said in statements]
    is_guess = all(said.source.is_guess for said in statements)
    edits = Statement(Source("edits", "guess") if is_guess else Source(), merge_ranges(added), added, seen=0)
    return document.saying([*statements, edits] if added else statements)


def _statement(item: Any, document: Document, shown: RangeIndex[Mention]) -> Statement:
    length, kind, labels = len(document.text), typed(item, "kind", str), typed(item, "labels", list, None)
    if kind not in KINDS:
        raise BadRecord(f"a statement's kind cannot be {kind[:20]!r}. Write person, file or guess.")
    ranges = checked_ranges(item["ranges"], length) if typed(item, "ranges", list, None) is not None else [(0, length)]
    listed = typed(item, "spans", list, None)
    return Statement(
        Source(typed(item, "source", str, ""), kind),
        ranges,
        _within(shown, ranges) if listed is None else [_span(span, length) for span in listed],
        None if labels is None else frozenset(map(str, labels)),
        seen=0 if item.get("settles") else None,
    )


def _within(spans: RangeIndex[Mention], ranges: Iterable[tuple[int, int]]) -> list[Mention]:
    return [span for a, b in merge_ranges(ranges) for span in spans.touching(a, b) if a <= span[0] and span[1] <= b]


def _span(span: Any, length: int, source: Source | None = None) -> Mention:
    identifier = typed(span, "identifier", str, None)  # which also checks that it is an object
    found = mention(span.get("start"), span.get("end"), span.get("label"), length)
    return Mention(*found, as_confidence(span.get("confidence")), source, identifier)


def _with_token_offsets(document: Document, record: Record) -> Document:
    sentences, columns = typed(record, "token_offsets", list), typed(record, "token_columns", dict, {})
    try:
        pairs = list(chain.from_iterable(sentences))
        tokens = np.array(pairs, None if pairs else np.int64).reshape(len(pairs), 2)
        valid = tokens.dtype.kind == "i" and (np.diff(tokens.ravel(), prepend=0, append=len(document.text)) >= 0).all()
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise BadRecord("`token_offsets` does not fit the text. Remove that field, and the text will be split afresh.")
    for values in columns.values():
        if not isinstance(values, list) or len(values) != len(tokens) or set(map(type, values)) - {str}:
            raise BadRecord("`token_columns` does not have a string for each token. Remove that field.")
    return evolve(document, tokens=tokens, sentences=offsets_of(list(map(len, sentences))), columns=columns)


def _record(document: Document) -> Record:
    record: Record = {"text": document.text}
    if document.labelled or document.spans or document.statements:
        record["spans"] = _span_records(document.spans, document)
        if would_move(document.text, document.spans):
            for span in record["spans"]:
                span["text"] = document.text[span["start"] : span["end"]]
        if document.facts:
            record |= fact_fields(document, record["spans"])
        if not document.is_labelled:
            record["labelled"] = merge_ranges([*document.labelled, *document.spans])
    if any(said.source != Source() or said.labels is not None for said in document.statements):
        record["statements"] = _statement_records(document)
        if len(document.statements) > 1 and (disputes := document.disputes):
            record["disputed"] = [dispute[:2] for dispute in disputes]
    record["meta"] = document.meta
    if document.tokens is not None:
        record["token_offsets"] = by_sentence(document)
        if columns := {name: values for name, values in document.columns.items() if not name.startswith("_")}:
            record["token_columns"] = columns
    return record


def _span_records(spans: Iterable[Mention], document: Document) -> list[Record]:
    written = []
    for span in spans:
        record = {"start": span[0], "end": span[1], "label": span[2], **marks.details(span)}
        if getattr(span, "is_guess", False):
            record["guess"] = True
        if page := page_of(document, span[0]):
            record["page"] = page
        written.append(record)
    return written


def _statement_records(document: Document) -> list[Record]:
    """Each lists its ranges only if they are not all of the text, and its spans only if `spans` differs there."""
    written, shown = [], None
    for said in document.statements:
        record: Record = {"source": said.source.name, "kind": said.source.kind}
        if not (is_whole := list(map(tuple, said.ranges)) == marks.whole(document)):
            record["ranges"] = said.ranges
        if said.labels is not None:
            record["labels"] = sorted(said.labels)
        if said.seen == said.number == 0:
            record["settles"] = True
        if not (is_whole and said.spans == document.spans):
            shown = shown or RangeIndex(document.spans)
            if set(said.spans) != set(_within(shown, said.ranges)):
                record["spans"] = _span_records(said.spans, document)
        written.append(record)
    return written
