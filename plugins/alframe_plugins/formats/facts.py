"""What the formats that hold attributes and relations share."""

from collections.abc import Iterable, Iterator
from typing import Any

from attrs import evolve

from alframe import IDENTIFIER, Document, Fact, Notes, Source, Span, about
from alframe_plugins.formats.checks import BadRecord, Record, name_of

BOTH = ("attributes", "relations")  # for a format's `holds`
OF_DOCUMENT = "document_relations"  # the field with those between identifiers, which no place in the text states
GUESS = Source("alframe", "guess")


def relation(label: Any, head: Span | None, tail: Span | None, notes: Notes) -> list[Fact]:
    """Nothing if an end is missing."""
    if head and tail and head != tail:
        return [Fact(name_of(label) or "related", (head, tail), True)]
    notes.add("relations left out because they do not join two of the spans")
    return []


def of_document(label: Any, head: Any, tail: Any) -> dict[str, str]:
    return {"label": name_of(label) or "related", "head": name_of(head), "tail": name_of(tail)}


def document_relations(document: Document) -> Iterator[tuple[str, str, str]]:
    """The label, head and tail of each relation that holds for the whole document."""
    listed = document.meta.get(OF_DOCUMENT)
    for item in listed if isinstance(listed, list) else ():
        if isinstance(item, dict):
            yield name_of(item.get("label")), name_of(item.get("head")), name_of(item.get("tail"))


def document_fields(found: list[dict[str, str]], notes: Notes) -> Record:
    notes.add(f"relations of whole documents, which are kept in the field {OF_DOCUMENT} but not learned", len(found))
    return {OF_DOCUMENT: found} if found else {}


def none_else(spans: Iterable[Span]) -> Fact:
    """That these spans have no relation but those given."""
    return Fact("", tuple(spans), False)


def said_by(source: Source | None, found: Iterable[Fact]) -> list[Fact]:
    """The facts, with this source if they name none."""
    return [fact if fact.source else fact._replace(source=source) for fact in found]


def attribute(name: Any, span: Span, value: Any, notes: Notes) -> Iterator[Fact]:
    """Nothing if the value is empty, or is not one choice."""
    written = ("yes" if value else "no") if isinstance(value, bool) else name_of(value)
    if written and name_of(name):
        yield Fact(name_of(name), (span,), written)
    elif value not in (None, "", []):
        notes.add("attributes left out because their value is not one name or number")


def places(document: Document) -> dict[Span, int]:
    return {span: place for place, span in enumerate(document.spans)}


def numbered(document: Document) -> Iterator[tuple[int, int, Fact]]:
    """Each relation, after the places of its head and its tail among the document's spans."""
    place = places(document)
    return ((place[fact.head], place[fact.tail], fact) for fact in document.relations)


def values(document: Document) -> dict[Span, dict[str, str]]:
    """Each span's attributes, without its identifier."""
    found = {
        span: {n: str(f.value) for n, f in some.items() if n != IDENTIFIER}
        for span, some in document.attributes.items()
    }
    return {span: some for span, some in found.items() if some}


def checks(document: Document) -> list[Fact]:
    """The facts that say which spans were checked for relations."""
    return about([fact for fact in document.facts if fact.value is False], document.spans)


def mark(document: Document) -> Record:
    """For a format that cannot say that facts are guesses, or that some pairs were never checked."""
    if any(fact.is_guess for fact in document.facts):
        return {"facts": "guessed"}
    is_whole = not document.facts or any(set(fact.spans) == set(document.spans) for fact in checks(document))
    return {} if is_whole else {"facts": "partial"}


def marked(document: Document, given: Any) -> Document:
    state = given.get("facts") if isinstance(given, dict) else None
    if state == "guessed":
        return evolve(document, facts=[fact._replace(source=GUESS) for fact in document.facts])
    if state not in (None, "partial"):
        raise BadRecord("alframe's mark on its facts is damaged. Write the labels again, or remove the mark.")
    return evolve(document, facts=[fact for fact in document.facts if fact.value is not False]) if state else document
