"""Prodigy's JSON Lines, as `db-out` writes them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from attrs import evolve

from alframe import Corpus, Document, InputFile, Mention, Notes, OutputFile, batches, merge_ranges
from alframe_plugins.formats import records
from alframe_plugins.formats.partial import labelled_parts
from alframe_plugins.formats.records import BadRecord, Record, mention, typed

ANSWERS = ("accept", "reject", "ignore")
OWN = ("text", "spans", "tokens", "answer", "relations")


class Prodigy:
    """Prodigy's JSON Lines. Records about one input are merged, and a yes/no answer labels only its own span."""

    suffixes = records.JSON_SUFFIXES
    writes = ()

    def claims(self, file: InputFile) -> float:
        def is_own(record: Record) -> bool:
            tokens = record.get("tokens")
            has_tokens = isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], dict)
            return "text" in record and (has_tokens or "_input_hash" in record or record.get("answer") in ANSWERS)

        return 3.5 * any(map(is_own, records.sample(file)))

    def read(self, file: InputFile) -> Iterator[Document]:
        # Counting first means that only the inputs which come again are held in memory.
        left = Counter(key for _, record in records.records(file) if (key := _input(record)))
        waiting: dict[int, Document] = {}

        def merged(record: Record) -> Document | None:
            document, key = _document(record, file.notes), _input(record)
            if not key:
                return document
            if earlier := waiting.pop(key, None):
                file.notes.add("records merged with an earlier one about the same text")
                spans = sorted({*earlier.spans, *document.spans})
                document = evolve(earlier, spans=spans, labelled=merge_ranges([*earlier.labelled, *document.labelled]))
            left[key] -= 1
            if not left[key]:
                return document
            waiting[key] = document
            return None

        return records.documents(file, merged)

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        parts = batches(labelled_parts(documents, file, keep_unlabelled=True))
        split = (document for batch in parts for document in Corpus.from_documents(batch, notes=Notes()).documents)
        records.write_records(file, map(_record, split))


def _input(record: Record) -> int | None:
    return hash((repr(record["_input_hash"]), repr(record.get("text")))) if "_input_hash" in record else None


def _document(record: Record, notes: Notes) -> Document:
    text, listed = typed(record, "text", str), typed(record, "spans", list, None)
    answer = typed(record, "answer", str, "" if listed is None else "accept").lower()
    if answer not in (*ANSWERS, ""):
        raise BadRecord(f"the answer {answer[:20]!r} is not known. Write accept, reject or ignore.")
    meta = records.other_fields(record, (*OWN, *(key for key in record if key.startswith("_"))))
    notes.add("relations left out", len(typed(record, "relations", list, ())))
    answers = [typed(span, "answer", str, answer).lower() for span in listed or ()]
    spans = [
        _span(span, record, len(text))
        for span, own in zip(listed or (), answers, strict=True)
        if own == "accept" and answer != "ignore"
    ]
    notes.add("spans left out because they were rejected or ignored", len(answers) - len(spans))
    notes.add("rejected or ignored records, read as unlabelled", answer in ANSWERS[1:] and not spans)
    if answer == "accept" and not _is_yes_no(record, listed or []):
        return Document(text, spans, [(0, len(text))], meta)
    return Document(text, spans, merge_ranges(spans), meta)


def _is_yes_no(record: Record, spans: list[Record]) -> bool:
    if view := typed(record, "_view_id", str, ""):
        return view in ("ner", "pos", "classification")
    return any("score" in span or "answer" in span for span in spans)


def _span(span: Any, record: Record, length: int) -> Mention:
    if "start" in span or "token_start" not in span:
        return mention(span.get("start"), span.get("end"), span.get("label"), length)
    tokens, first, last = typed(record, "tokens", list), typed(span, "token_start", int), typed(span, "token_end", int)
    if not 0 <= first <= last < len(tokens):
        raise BadRecord(f"the span's tokens {first} to {last} are not among the {len(tokens)} listed. Correct them.")
    return mention(typed(tokens[first], "start", int), typed(tokens[last], "end", int), span.get("label"), length)


def _record(document: Document) -> Record:
    assert document.tokens is not None
    text, (starts, ends) = document.text, document.tokens.T
    tokens = [
        {"text": text[start:end], "start": start, "end": end, "id": number, "ws": text[end : end + 1].isspace()}
        for number, (start, end) in enumerate(document.tokens.tolist())
    ]
    record: Record = {"text": text, "tokens": tokens, "meta": document.meta}
    if not document.labelled:
        return record
    spans = [
        {
            "start": start,
            "end": end,
            "token_start": int(ends.searchsorted(start, "right")),
            "token_end": int(starts.searchsorted(end)) - 1,
            "label": label,
        }
        for start, end, label in document.spans
    ]
    return record | {
        "spans": spans,
        "answer": "accept",
        "_view_id": "ner_manual" if _is_flat(document) else "spans_manual",
    }


def _is_flat(document: Document) -> bool:
    return all(one[1] <= other[0] for one, other in pairwise(sorted(document.spans)))
