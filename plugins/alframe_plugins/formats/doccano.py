"""doccano's JSON Lines exports, old and new."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

from attrs import evolve

from alframe import Document, InputFile, Mention, OutputFile
from alframe_plugins.formats import records
from alframe_plugins.formats.offsets import code_points, unit_edges
from alframe_plugins.formats.partial import labelled_parts
from alframe_plugins.formats.records import BadRecord, Record, mention, typed

SPAN_KEYS = ("entities", "label", "labels", "annotations")
OWN = ("text", "data", *SPAN_KEYS, "relations")
# An export does not say which records nobody opened. People work in order, so those come in long runs.
UNTOUCHED_RUN = 50


class Doccano:
    """doccano's JSON Lines, with offsets in UTF-16 units, as doccano counts by default."""

    unit = "UTF-16"
    suffixes = records.JSON_SUFFIXES
    writes = ()

    def claims(self, file: InputFile) -> int:
        sample = [record for record in records.sample(file) if isinstance(record.get("text", record.get("data")), str)]
        lists = [record[key] for record in sample for key in SPAN_KEYS if isinstance(record.get(key), list)]
        if self.unit != "UTF-16" or not lists or any("spans" in record for record in sample):
            return 0
        spans = list(chain.from_iterable(lists))
        return 3 if any(map(_is_span, spans)) else 0 if spans else 2

    def read(self, file: InputFile) -> Iterator[Document]:
        documents = records.documents(file, lambda record: self._document(record, file))
        for is_empty, run in groupby(documents, lambda document: bool(document.labelled and not document.spans)):
            first = list(islice(run, UNTOUCHED_RUN))
            for document in chain(first, run):
                if is_empty and len(first) == UNTOUCHED_RUN:
                    file.notes.add(f"records read as unlabelled, since {UNTOUCHED_RUN} or more in a row have no spans")
                    yield evolve(document, labelled=())
                else:
                    file.notes.add("records with no spans, read as having no entities", is_empty)
                    yield document

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        records.write_records(file, map(self._record, labelled_parts(documents, file)))

    def _document(self, record: Record, file: InputFile) -> Document:
        text_key = (
            file.text_columns[0]
            if file.text_columns
            else "data"
            if "data" in record and "text" not in record
            else "text"
        )
        text = typed(record, text_key, str)
        keys = [
            key
            for key in ([file.label_column] if file.label_column else SPAN_KEYS)
            if isinstance(record.get(key), list)
        ]
        key = next((key for key in keys if any(map(_is_span, record[key]))), keys[0] if keys else None)
        file.notes.add("relations left out", len(typed(record, "relations", list, ())))
        spans = self._spans(record[key], text, file) if key else []
        unused = [name for name in ("relations", "Comments") if name == "relations" or not record.get(name)]
        meta = records.other_fields(record, (text_key, key or text_key, *unused))
        return Document(text, spans, [(0, len(text))] if key else (), meta)

    def _spans(self, listed: list[Any], text: str, file: InputFile) -> list[Mention]:
        edges = unit_edges(text, self.unit)
        given = [mention(*_triple(span), int(edges[-1])) for span in listed]
        if edges[-1] == len(text):
            return given
        spans = []
        for first, last, label in given:
            start, end = code_points(edges, first), code_points(edges, last)
            if start is None or end is None:
                raise BadRecord(
                    f"the span {first}-{last} cuts a character in {self.unit}. "
                    "Try --from doccano-code-points or doccano-graphemes."
                )
            spans.append(Mention(start, end, label))
        if self.unit == "UTF-16" and _cuts_words(spans, text) and not _cuts_words(given, text):
            file.notes.add("records whose spans cut words, as they would not with --from doccano-code-points")
        return spans

    def _record(self, document: Document) -> Record:
        edges = unit_edges(document.text, self.unit)
        spans = [[int(edges[start]), int(edges[end]), label] for start, end, label in document.spans]
        return records.beside(
            {"text": document.text, "label": spans}, document.meta, (*OWN, "spans", "answer", "tokens")
        )


class DoccanoCodePoints(Doccano):
    """doccano's JSON Lines with offsets in code points, as a script would write them."""

    unit = "code points"


class DoccanoGraphemes(Doccano):
    """doccano's JSON Lines from a project that counts grapheme clusters as one character."""

    unit = "graphemes"


def _is_span(span: object) -> bool:
    if isinstance(span, dict):
        return "label" in span and ("start_offset" in span or "start" in span)
    return isinstance(span, list) and len(span) == 3


def _triple(span: Any) -> tuple[Any, Any, Any]:
    if not _is_span(span):
        raise BadRecord(f"{records.dumps(span)[:40]} is not a span. Write [start, end, label].")
    if isinstance(span, list):
        return span[0], span[1], span[2]
    return span.get("start_offset", span.get("start")), span.get("end_offset", span.get("end")), span["label"]


def _cuts_words(spans: list[Mention], text: str) -> bool:
    return any(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for span in spans for edge in span[:2])
