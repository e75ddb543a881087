"""What is done to the documents of every format, once they are read."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice

from attrs import evolve

from alframe.errors import choices
from alframe.files.streams import InputFile
from alframe.text.documents import Document
from alframe.text.facts import Fact, carried
from alframe.text.ranges import RangeIndex
from alframe.text.spans import Span
from alframe.text.statements import Mention, Source, Statement

HALF_CHARACTER = re.compile("[\ud800-\udfff]")
UNKNOWN_CHARACTER = re.compile("[\ud800-\uf8ff\ufffd]")  # halves, private codes, and what could not be decoded
GARBLED = re.compile("Ã[\x80-\xbf]|â€")
UNKNOWN = "characters that could not be decoded, or that only some font knows"
LABEL_FIELD = re.compile(
    r"(?:.*[ _.-])?(?:entit(?:y|ies)|ents|spans?|labels?|annotations?|mentions|ner|(?:ner|bio|iob)[ _-]?tags?)"
    r"|(?-i:PER|PERSON|LOC|LOCATION|ORG|ORGANI[SZ]ATION)",
    re.IGNORECASE,
)
TAGS = re.compile(r"""(?<![^\s,'"\[])(?:O['"\s,]+[BIS]-[A-Za-z]|[BIS]-[A-Za-z][\w.-]*+['"\s,]+(?:O(?![^\s,'"])|I-))""")
SPANS_AS_TEXT = re.compile(r"""\[\s*(?:[(\[]\s*\d+,\s*\d+,\s*['"]|\{[^{}]{0,200}['"](?:start|begin))""")
PLACE_KEY = re.compile(r"start|begin|offset|\b(?:pos|span|index|points)\b", re.IGNORECASE)
TYPE_KEY = re.compile(r"label|type|tag|class|categor|entit|\bobj\b", re.IGNORECASE)
WITHIN_WORD = re.compile(r"[A-Za-z\u00c0-\u052f][a-z\u00df-\u052f]")  # in the scripts that join no particles on
CUTTING = "spans that start or end between two letters of a word (if that is not meant, check their offsets)"
MADE_FIELDS = {"id", "part", "offset", "page_starts"}  # which readers make up, and are no column of the user's


def cleaned(document: Document, file: InputFile, checked: bool) -> Document:
    """Also applies the options that mean the same for all formats."""
    if not document.text.isascii() and UNKNOWN_CHARACTER.search(document.text):
        file.notes.add(UNKNOWN, len(UNKNOWN_CHARACTER.findall(document.text)))
        document = evolve(document, text=HALF_CHARACTER.sub("\ufffd", document.text))
    if "Ã" in document.text or "â€" in document.text:
        file.notes.add("signs of UTF-8 that was read in another encoding", len(GARBLED.findall(document.text)))
    if _has_doubtful_edges(document):
        document = _trimmed(document, file)
        if document.tokens is None:
            text, edges = document.text, (span[:2] for span in document.spans)
            file.notes.add(CUTTING, sum(any(at and WITHIN_WORD.match(text, at - 1) for at in pair) for pair in edges))
    if "pos" in document.columns and not file.task.spans:  # as a feature, it would give the answers away
        document = evolve(document, columns={key: values for key, values in document.columns.items() if key != "pos"})
    if checked:
        document = _accepted(document)
    if file.empty == "unlabelled" and document.labelled and not any(said.spans for said in document.said()):
        file.notes.add("texts with no spans, read as unlabelled")
        document = evolve(document, labelled=(), statements=())
    if file.id_column:
        document = _identified(document, file, file.id_column)
    for name, value in document.meta.items():
        if value and (_looks_like_labels(value) or (not document.labelled and _names_labels(name))):
            file.notes.add(f"texts whose field {name[:40]!r} looks like labels, but was kept only as a field")
    return document


def _has_doubtful_edges(document: Document) -> bool:
    """Whether a span is empty, has a blank at its edge, or touches a letter. It is quick, since few spans do."""
    text, statements = document.text, document.statements
    for start, end, _ in chain(*(said.spans for said in statements)) if statements else document.spans:
        if start >= end or text[start].isspace() or text[end - 1].isspace():
            return True
        if text[start - 1 : start].isalpha() or text[end : end + 1].isalpha():
            return True
    return False


def _trimmed(document: Document, file: InputFile) -> Document:
    """Spans lose the white space at their edges."""
    text = document.text

    def trimmed(spans: Sequence[Mention]) -> list[Mention]:
        kept = list(filter(None, (_trimmed_span(span, text) for span in spans)))
        file.notes.add("spans left out because they hold no text", len(spans) - len(kept))
        return kept

    if document.facts:
        became = {span: _trimmed_span(span, text) for fact in document.facts for span in fact.spans}
        document = evolve(document, facts=list(carried(document.facts, became.get)))
    if not document.statements:
        return evolve(document, spans=trimmed(document.spans))
    statements = [evolve(said, spans=trimmed(said.spans)) for said in document.statements]
    is_same = all(new.spans == list(old.spans) for new, old in zip(statements, document.statements, strict=True))
    return document if is_same else document.saying(statements)


def _trimmed_span(span: Span, text: str) -> Mention | None:
    """A plugin's reader may give plain triples."""
    if not (inner := text[span[0] : span[1]].strip()):
        return None
    start = text.index(inner, span[0])
    return (span if isinstance(span, Mention) else Mention(*span)).moved(start, start + len(inner))


def _accepted(document: Document) -> Document:
    """The guesses that show become the file's own answers."""
    if document.facts:
        document = evolve(document, facts=[Fact(*fact[:3]) if fact.is_guess else fact for fact in document.facts])
    if not (ranges := document.guessed):
        return document
    guessed = RangeIndex(ranges)
    spans = [Mention(*span, identifier=span.identifier) for span in document.spans if guessed.holds(*span[:2])]
    return document.saying([*document.answered().statements, Statement(Source(), ranges, spans)])


def _identified(document: Document, file: InputFile, column: str) -> Document:
    meta = document.meta
    key = column if column in meta else next((key for key in meta if key.lower() == column.lower()), None)
    if key is None and not column.isdecimal() and meta.keys() - MADE_FIELDS:  # tables see to numbers themselves
        raise file.error(None, f"a text has no field {column!r} for its id. {choices(column, list(meta)[:20])}")
    if key in (None, "id"):
        return document
    others = {"original id" if name == "id" else name: value for name, value in meta.items() if name != key}
    return evolve(document, meta={"id": meta[key]} | others)


@lru_cache(1_000)
def _names_labels(field: object) -> bool:
    return bool(LABEL_FIELD.fullmatch(str(field)))


def _looks_like_labels(value: object, depth: int = 4) -> bool:
    """Whether it holds tags, or something with a place and a type. Only the first item of a list is looked at."""
    if isinstance(value, str):
        return bool(("-" in value and TAGS.search(value, 0, 1_000)) or SPANS_AS_TEXT.match(value))
    if not isinstance(value, (list, dict)) or not value or not depth:
        return False
    if isinstance(value, dict):
        keys = " ".join(map(str, value))
        is_span = bool(PLACE_KEY.search(keys) and TYPE_KEY.search(keys))
        return is_span or any(_looks_like_labels(inner, depth - 1) for inner in islice(value.values(), 20))
    if all(isinstance(item, str) for item in value):
        return bool(TAGS.search(" ".join(value[:200]))) or {"B", "O"} <= set(value) <= set("BIO")
    is_triple = sorted(type(item).__name__ for item in value[:3]) == ["int", "int", "str"]
    return is_triple or _looks_like_labels(value[0], depth - 1)
