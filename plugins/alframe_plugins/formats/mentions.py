"""A row for each span, for a spreadsheet."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from alframe import Document, Fact, Mention, Notes, OutputFile, RangeIndex, Source, batches
from alframe_plugins.formats import facts, marks
from alframe_plugins.formats.fields import PAGE_STARTS, page_of
from alframe_plugins.formats.tokens import sentence_ranges, split

HEADER = ("document", "text", "type", "start", "end", "sentence")
ORIGIN = ("source", "status", "confidence", "identifier")  # after the documents' fields
UNSHOWN = ("id", facts.OF_DOCUMENT)
NO_COLUMN = "attributes that have no column, since the first documents lack them"
CONTEXT = 250  # characters on each side of a span
LONGEST_FIELD = 1_000  # since a field is repeated on each row


def mention_rows(documents: Iterable[Document], file: OutputFile) -> Iterator[list[Any]]:
    """The header, then the rows. The fields and attributes are those of the first documents."""
    count, is_result, fields, attributes = 0, False, list[str](), list[str]()
    for batch in batches(documents):
        if not count:
            fields = list(dict.fromkeys(key for document in batch for key in document.meta if key not in UNSHOWN))
            attributes = sorted({name for one in batch for named in facts.values(one).values() for name in named})
            taken = (*HEADER, *ORIGIN, *attributes, *["page"] * (PAGE_STARTS in fields))
            names = ("page" if key == PAGE_STARTS else f"meta.{key}" if key in taken else key for key in fields)
            yield [*HEADER, *names, *ORIGIN, *(f"{name}{end}" for name in attributes for end in ("", " confidence"))]
        for document in split(batch):
            count += 1
            rows = list(_rows(document, count, fields, attributes, file.notes))
            unlisted = document.meta.keys() - {*UNSHOWN, *fields}
            file.notes.add("documents with fields that have no column", bool(unlisted))
            file.notes.add("documents with no mentions, and so no row", not rows)
            is_result |= bool(rows) or marks.guesser(document) is not None  # that a model found nothing is a result
            yield from rows
    if not is_result:
        raise file.empty()


def _rows(
    document: Document, number: int, fields: list[str], attributes: list[str], notes: Notes
) -> Iterator[list[Any]]:
    text, meta, context, named = document.text, document.meta, contexts(document), document.attributes
    notes.add(NO_COLUMN, sum(name not in attributes for some in facts.values(document).values() for name in some))
    others = [None if key == PAGE_STARTS else _shortened(meta.get(key)) for key in fields]
    is_cut = any(cell not in (None, meta.get(key)) for key, cell in zip(fields, others, strict=True))
    notes.add(f"documents with a field that was cut at {LONGEST_FIELD:,} characters", is_cut and bool(document.spans))
    for span, source, status in _sourced(document):
        start, end, label = span
        cells = [page_of(document, start) if key == PAGE_STARTS else v for key, v in zip(fields, others, strict=True)]
        details = marks.details(span)
        origin = source.name or source.kind, status, details.get("confidence"), details.get("identifier")
        said = [cell for name in attributes for cell in _cells(named.get(span, {}).get(name))]
        yield [meta.get("id", number), text[start:end], label, start, end, context(start, end), *cells, *origin, *said]


def contexts(document: Document) -> Callable[[int, int], str]:
    """Gives the sentence around a range of a document that has been split."""
    text, sentences = document.text, RangeIndex(sentence_ranges(document))

    def context(start: int, end: int) -> str:
        around = sentences.touching(start, end) or [(start, end)]
        first, last = min(around[0][0], start), max(around[-1][1], end)
        left, right = max(first, start - CONTEXT), min(last, end + CONTEXT)
        return "…" * (left > first) + text[left:right] + "…" * (right < last)

    return context


def _cells(fact: Fact | None) -> tuple[object, object]:
    return (fact.value, fact.confidence and round(fact.confidence, 4)) if fact else (None, None)


def _sourced(document: Document) -> Iterable[tuple[Mention, Source, str]]:
    """The spans that stand, and each person's at a disputed place."""
    said_by = {span: said.source for said in document.statements if not said.source.is_guess for span in said.spans}
    guess = Source() if (name := marks.guesser(document)) is None else Source(name, "guess")
    sources = (getattr(span, "source", None) or said_by.get(span, guess) for span in document.spans)
    rows = [(span, s, "guess" if s.is_guess else "answer") for span, s in zip(document.spans, sources, strict=True)]
    if len(document.statements) < 2:
        return rows
    standing = set(document.spans)
    versions = chain.from_iterable(dispute.versions.items() for dispute in document.disputes)
    rows += [(span, source, "disputed") for source, spans in versions for span in spans if span not in standing]
    return sorted(rows, key=lambda row: row[0][:2])


def _shortened(value: Any) -> Any:
    is_long = isinstance(value, str | list | dict) and len(written := str(value)) > LONGEST_FIELD
    return written[:LONGEST_FIELD] + "…" if is_long else value
