"""alframe's own JSON Lines, and any other JSON records that have a text field."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np
from attrs import evolve

from alframe import Document, InputFile, Mention, OutputFile, choices, merge_ranges
from alframe.arrays import offsets_of
from alframe_plugins.formats import records
from alframe_plugins.formats.fields import JOINER, text_fields
from alframe_plugins.formats.records import BadRecord, Record, checked_range, mention, typed

OWN = ("spans", "labelled", "token_offsets", "token_columns")


class Native:
    """alframe's own: a document a line, with `text`, `spans` and `meta`. Also any JSON records with a text field."""

    suffixes = records.JSON_SUFFIXES
    writes = (".jsonl", ".ndjson")

    def claims(self, file: InputFile) -> float:
        return 1.5 * records.is_json(file)

    def read(self, file: InputFile) -> Iterator[Document]:
        return records.documents(file, lambda record: _document(record, file))

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        records.write_records(file, map(_record, documents))


def _document(record: Record, file: InputFile) -> Document:
    names = ["text"] if "text" in record and not file.text_columns else text_fields(record, file.text_columns)
    if not names:
        wanted = file.text_columns[0] if file.text_columns else "text"
        raise BadRecord(
            f"the record has no field {wanted!r}. Name its text with --text-column. "
            f"{choices(wanted, list(record)[:20])}"
        )
    text = JOINER.join(filter(None, (typed(record, name, str, "") for name in names)))
    listed = typed(record, "spans", list, None)
    spans = [_span(span, len(text)) for span in listed or ()]
    labelled = [] if listed is None else [(0, len(text))]
    if (ranges := typed(record, "labelled", list, None)) is not None:
        labelled = merge_ranges([*(_range(pair, len(text)) for pair in ranges), *(span[:2] for span in spans)])
    document = Document(text, spans, labelled, records.other_fields(record, (*names, *OWN)))
    return _with_tokens(document, record) if "token_offsets" in record else document


def _span(span: object, length: int) -> Mention:
    if isinstance(span, list) and len(span) == 3:
        return mention(span[0], span[1], span[2], length)
    return mention(typed(span, "start", object), typed(span, "end", object), typed(span, "label", object), length)


def _range(pair: object, length: int) -> tuple[int, int]:
    if isinstance(pair, list) and len(pair) == 2:
        return checked_range(pair[0], pair[1], length)
    return checked_range(typed(pair, "start", object), typed(pair, "end", object), length)


def _with_tokens(document: Document, record: Record) -> Document:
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
    if document.labelled or document.spans:
        record["spans"] = [{"start": start, "end": end, "label": label} for start, end, label in document.spans]
        if not document.is_labelled:
            record["labelled"] = merge_ranges([*document.labelled, *(span[:2] for span in document.spans)])
    record["meta"] = document.meta
    if document.tokens is not None and document.sentences is not None:
        pairs = document.tokens.tolist()
        record["token_offsets"] = [pairs[start:end] for start, end in pairwise(document.sentences.tolist())]
        if columns := {name: values for name, values in document.columns.items() if not name.startswith("_")}:
            record["token_columns"] = columns
    return record
