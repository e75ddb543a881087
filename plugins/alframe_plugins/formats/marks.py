"""How a file says that its spans are guesses, in formats that have no way of their own."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from alframe import (
    Document,
    InputFile,
    Mention,
    Notes,
    RangeIndex,
    Source,
    Statement,
    bridge_spaces,
    intersect_ranges,
    merge_ranges,
    subtract_ranges,
)
from alframe_plugins.formats import facts
from alframe_plugins.formats.checks import BadRecord, Record, checked_ranges, typed

FIELD = "alframe"  # where a record keeps its mark
MOST_VERSIONS = 200
Range = tuple[int, int]


def whole(document: Document) -> list[Range]:
    return [(0, len(document.text))]


def stating(document: Document, statements: Sequence[Statement]) -> Document:
    """As `Document.saying`, but the plain labels of an anonymous file need no statement, and keep their order."""
    if len(statements) == 1 and statements[0].source == Source():
        return evolve(document, spans=statements[0].spans, labelled=statements[0].ranges)
    check_versions(document, statements)
    return document.saying(statements) if statements else document


def check_versions(document: Document, statements: Sequence[Statement]) -> None:
    """Each statement is compared with each other that overlaps it, so the work grows with the square of their depth."""
    if sum(end - start for start, end in (said.extent for said in statements)) > MOST_VERSIONS * len(document.text):
        raise BadRecord(f"the text is over the limit of {MOST_VERSIONS} versions of its labels. Keep fewer.")


def guesser(document: Document) -> str | None:
    """The name of the newest guess about the text, if there is one."""
    return next((said.source.name for said in reversed(document.statements) if said.source.is_guess), None)


def guessed_ranges(document: Document) -> list[Range]:
    """`Document.guessed`, with the white space between its ranges."""
    if guesser(document) is None:
        return []
    if all(said.source.is_guess for said in document.statements) and document.is_labelled:
        return whole(document)
    ranges = [(start, end) for start, end in document.guessed if document.text[start:end].strip()]
    return bridge_spaces(ranges, document.text)


def with_guesses(document: Document, ranges: Sequence[Range], name: str) -> Document:
    """The same document, where what it says in these ranges is a guess."""
    if not ranges:
        return document
    guessed, spans = RangeIndex(ranges), document.spans
    guess = Statement(
        Source(name, "guess"),
        intersect_ranges(ranges, document.labelled) if document.text else ranges,
        [span for span in spans if guessed.touching(span.start, span.end)],
    )
    answered = [(a, b) for a, b in subtract_ranges(document.labelled, ranges) if document.text[a:b].strip()]
    answers = [span for span in spans if not guessed.touching(span.start, span.end)]
    return document.saying([*[Statement(Source(), answered, answers)] * bool(answered or answers), guess])


def guessed_but_for(document: Document, answers: Sequence[Mention], name: str) -> Document:
    """For a format that marks each guessed span. The text around a guess is not sure either."""
    return with_guesses(document, subtract_ranges(document.labelled, answers), name)


def with_blanks_unknown(document: Document, notes: Notes) -> Document:
    """Somebody has marked a span but has yet to choose its label, so its words are neither that nor outside."""
    if not (blanks := [span for span in document.spans if not span.label]):
        return document
    notes.add("spans with no label yet, whose words are read as unknown", len(blanks))
    spans = [span for span in document.spans if span.label]
    return evolve(document, spans=spans, labelled=merge_ranges([*subtract_ranges(document.labelled, blanks), *spans]))


def with_guessed_tokens(document: Document, runs: Iterable[Range], name: str) -> Document:
    """As `with_guesses`, for ranges of tokens."""
    assert document.tokens is not None
    ranges = [(int(document.tokens[a, 0]), int(document.tokens[b - 1, 1])) for a, b in runs if a < b]
    return with_guesses(document, bridge_spaces(ranges, document.text), name)


def runs_of(flags: Any) -> list[list[int]]:
    """The start and end of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def is_needed(document: Document) -> bool:
    """Whether, with no mark, the text would be read as answered though it is guessed, or as never opened."""
    return bool(guessed_ranges(document)) or not document.spans or bool(facts.mark(document))


def mark(document: Document) -> Record:
    """Says which parts of a labelled text are guesses. With none, it says that somebody has read the text."""
    ranges = guessed_ranges(document)
    by = (guesser(document) if ranges else "") or ""
    return {"guessed": ranges, "by": by, "length": _length(document), **facts.mark(document)}


def marked(document: Document, given: Any, file: InputFile) -> Document:
    """The document as its mark describes it. Whatever is done to the spans, what was guessed stays guessed."""
    if not given:
        return document
    document = facts.marked(document, given)
    if ranges := typed(given, "guessed", list):
        ranges = checked_ranges(ranges, len(document.text), clip=True)
        has_moved = typed(given, "length", int, _length(document)) != _length(document)  # as with other line ends
        return with_guesses(
            document, whole(document) if has_moved else ranges, typed(given, "by", str, "") or file.name
        )
    return document if document.spans else document.saying(document.said())


def restored(document: Document, given: Any, file: InputFile) -> Document:
    """As `marked`, for a format that has guesses of its own, but only for a whole text."""
    if given and document.statements and all(said.source.is_guess for said in document.statements):
        return marked(evolve(document, statements=()), given, file)
    return facts.marked(document, given)


def details(span: Mention) -> Record:
    """What a span carries besides its place and label."""
    confidence, identifier = getattr(span, "confidence", None), getattr(span, "identifier", None)
    found: Record = {} if confidence is None else {"confidence": round(float(confidence), 4)}
    return found if identifier is None else found | {"identifier": identifier}


def _length(document: Document) -> int:
    return len(document.text.rstrip())  # WebAnno keeps no white space at the end
