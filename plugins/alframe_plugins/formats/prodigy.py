"""Prodigy's JSON Lines, as `db-out` writes them."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from attrs import evolve

from alframe import Document, Fact, InputFile, Mention, Notes, OutputFile, Source, Statement, merge_ranges
from alframe_plugins.formats import facts, marks, records
from alframe_plugins.formats.checks import BadRecord, Record, as_confidence, checked_range, mention, typed
from alframe_plugins.formats.json_output import write_records
from alframe_plugins.formats.offsets import by_quotes
from alframe_plugins.formats.partial import labelled_parts, sole_person, versions
from alframe_plugins.formats.records import JsonFormat
from alframe_plugins.formats.shapes import holds_spans
from alframe_plugins.formats.tokens import split

ANSWERS = ("accept", "reject", "ignore")
KEYS = ("text", "spans", "tokens", "answer", "relations")
MARK = f"_{marks.FIELD}"  # Prodigy's own keys start with "_", and are not shown
UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")


class Prodigy(JsonFormat):
    """Prodigy's JSON Lines. Records about one input are merged, and spans with no `answer` are guesses."""

    names_readers = True
    holds = ("relations",)

    def claims(self, file: InputFile) -> float:
        def is_prodigys(record: Record) -> bool:
            if "_input_hash" in record or record.get("answer") in ANSWERS:
                return "text" in record
            is_other = any(key != "spans" and holds_spans(key, value) for key, value in record.items())
            has_tokens = _first_has(record.get("tokens"), "text") or _first_has(record.get("spans"), "token_start")
            return "text" in record and has_tokens and not is_other

        return 3.5 * any(map(is_prodigys, records.sample(file)))

    def documents(self, file: InputFile) -> Iterator[Document]:
        return records.documents(file, lambda _, some: _document(some, file), records.grouped(file, _input))

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        parts = split(labelled_parts(documents, file, keep_unlabelled=True, keep_versions=True))
        write_records(file, (record for document in parts for record in _records(document)))


def _first_has(listed: object, key: str) -> bool:
    return isinstance(listed, list) and bool(listed) and isinstance(listed[0], dict) and key in listed[0]


def _input(record: Record) -> object:
    if "_input_hash" in record:
        return repr(record["_input_hash"]), repr(record.get("text"))
    is_signed = record.get("_session_id") or record.get("_annotator_id")
    return (repr(record.get("meta")), repr(record.get("text"))) if is_signed else None


def _document(some: list[Record], file: InputFile) -> Document:
    """One person's records about a text add up, as when they went through it once for each label."""
    first, by_source = some[0], dict[Source, Statement]()
    for said in filter(None, (_statement(record, file) for record in some)):
        if earlier := by_source.get(said.source):
            file.notes.add("records merged with an earlier one about the same text")
            spans, ranges = sorted({*earlier.spans, *said.spans}), merge_ranges([*earlier.ranges, *said.ranges])
            said = said if said.seen is not None else evolve(earlier, spans=spans, ranges=ranges)
        by_source[said.source] = said
    meta = records.other_fields(first, (*KEYS, *(key for key in first if key.startswith("_"))))
    statements = sorted(by_source.values(), key=lambda said: (said.seen is not None, said.source))
    relations = [fact for record in some for fact in _relations(record, file)]
    document = marks.stating(Document(typed(first, "text", str), meta=meta, facts=relations), statements)
    return marks.restored(document, first.get(MARK), file)


def _relations(record: Record, file: InputFile) -> list[Fact]:
    """Prodigy writes the key only where relations were asked for."""
    listed, answer = typed(record, "relations", list, None), typed(record, "answer", str, "").strip().lower()
    if listed is None or answer in ANSWERS[1:]:
        return []
    given, source = typed(record, "spans", list, []), _annotator(record) if answer else Source(file.name, "guess")
    spans, found = _spans(given, record, Notes(), are_guesses=False), []
    by_place = {_place(item, record): span for item, span in zip(given, spans, strict=True)}
    for item in listed:
        head, tail = (by_place.get(_place(typed(item, key, dict), record)) for key in ("head_span", "child_span"))
        found += facts.relation(item.get("label"), head, tail, file.notes)
    return facts.said_by(source, [*found, facts.none_else(spans)])


def _statement(record: Record, file: InputFile) -> Statement | None:
    text, listed = typed(record, "text", str), typed(record, "spans", list, None)
    answer, notes = typed(record, "answer", str, "").strip().lower(), file.notes
    if answer not in (*ANSWERS, ""):
        raise BadRecord(f"the answer {answer[:20]!r} is not known. Write accept, reject or ignore.")
    answers = [typed(span, "answer", str, answer).lower() for span in listed or ()]
    if not (answer or any(answers)):
        guesses = _spans(listed or (), record, notes, are_guesses=True)
        name = next((span["source"] for span in listed or () if isinstance(span.get("source"), str)), file.name)
        return None if listed is None else Statement(Source(name, "guess"), [(0, len(text))], guesses)
    kept = [span for span, one in zip(listed or (), answers, strict=True) if one == "accept" and answer != "ignore"]
    spans = _spans(kept, record, notes, are_guesses=False)
    notes.add("spans left out because they were rejected or ignored", len(answers) - len(spans))
    notes.add("rejected or ignored records, read as unlabelled", answer in ANSWERS[1:] and not spans)
    is_whole = answer == "accept" and not _is_yes_no(record, listed or [])
    ranges, seen = [(0, len(text))] if is_whole else merge_ranges(spans), 0 if "versions" in record else None
    return Statement(_annotator(record), ranges, spans, seen=seen) if ranges else None


def _annotator(record: Record) -> Source:
    """A session is named DATASET-PERSON, or else by its time."""
    session = str(record.get("_annotator_id") or record.get("_session_id") or "")
    if not session or UNNAMED_SESSION.search(session):
        return Source()
    return Source(session.partition("-")[2] or session, "person")


def _is_yes_no(record: Record, spans: list[Record]) -> bool:
    if view := typed(record, "_view_id", str, ""):
        return view in ("ner", "pos", "classification")
    return any("score" in span or "answer" in span for span in spans)


def _spans(listed: Sequence[Any], record: Record, notes: Notes, are_guesses: bool) -> list[Mention]:
    """At their offsets, unless the words that they quote show that those are counted another way."""
    text, spans = record["text"], []
    given = [(*_place(span, record), typed(span, "text", str, "")) for span in listed]
    for span, (start, end) in zip(listed, by_quotes(text, given, notes), strict=True):
        confidence = as_confidence(span.get("score")) if are_guesses else None
        identifier = str(span["kb_id"]) if span.get("kb_id") else None
        spans.append(Mention(*mention(start, end, span.get("label"), len(text)), confidence, identifier=identifier))
    return spans


def _place(span: Record, record: Record) -> tuple[int, int]:
    if "start" in span or "token_start" not in span:
        return checked_range(span.get("start"), span.get("end"), sys.maxsize)
    tokens, first, last = typed(record, "tokens", list), typed(span, "token_start", int), typed(span, "token_end", int)
    if not 0 <= first <= last < len(tokens):
        raise BadRecord(f"the span's tokens {first} to {last} are not among the {len(tokens)} listed. Correct them.")
    return checked_range(typed(tokens[first], "start", int), typed(tokens[last], "end", int), sys.maxsize)


def _records(document: Document) -> Iterator[Record]:
    if people := versions(document):
        every = [span for spans in people.values() for span in spans]
        (document,) = split([evolve(document, spans=every, statements=())])
    assert document.tokens is not None
    text = document.text
    tokens = [
        {"text": text[start:end], "start": start, "end": end, "id": number, "ws": text[end : end + 1].isspace()}
        for number, (start, end) in enumerate(document.tokens.tolist())
    ]
    record: Record = {"text": text, "tokens": tokens, "meta": document.meta}
    if document.relations or facts.checks(document):
        record["relations"] = [_relation_record(document, fact) for fact in document.relations]
        record |= {MARK: marks.mark(document)} if facts.mark(document) else {}
    if people:
        yield from (record | _accepted(document, spans, name) for name, spans in people.items())
    elif guessed := marks.guessed_ranges(document):
        mark = {} if guessed == marks.whole(document) else {MARK: marks.mark(document)}
        yield record | {"spans": _span_records(document, document.spans)} | mark
    else:
        yield record | (_accepted(document, document.spans, sole_person(document)) if document.labelled else {})


def _relation_record(document: Document, fact: Fact) -> Record:
    spans = _span_records(document, [Mention(*span) for span in fact.spans])
    head, child = ({key: value for key, value in span.items() if key != "text"} for span in spans)
    ends = {"head": head["token_end"], "child": child["token_end"], "head_span": head, "child_span": child}
    return ends | {"label": fact.name}


def _accepted(document: Document, spans: Sequence[Mention], person: str | None) -> Record:
    is_flat = all(one[1] <= other[0] for one, other in pairwise(sorted(spans)))
    view = "ner_manual" if is_flat else "spans_manual"
    view = "relations" if document.relations else view
    session = {"_session_id": f"alframe-{person}"} if person else {}
    return {"spans": _span_records(document, spans), "answer": "accept", "_view_id": view} | session


def _span_records(document: Document, spans: Sequence[Mention]) -> list[Record]:
    assert document.tokens is not None
    (starts, ends), written = document.tokens.T, []
    for span in spans:
        first, last = int(ends.searchsorted(span[0], "right")), int(starts.searchsorted(span[1])) - 1
        record = {"start": span[0], "end": span[1], "token_start": first, "token_end": last, "label": span[2]}
        record["text"] = document.text[span[0] : span[1]]
        record |= {{"confidence": "score", "identifier": "kb_id"}[k]: v for k, v in marks.details(span).items()}
        written.append(record | ({"source": span.source.name} if getattr(span, "is_guess", 0) and span.source else {}))
    return written
