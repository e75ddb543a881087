"""What the formats that hold attributes and relations share."""

import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from alframe import IDENTIFIER, Document, Fact, Notes, Source, Span, about
from alframe_plugins.formats.checks import BadRecord, Record

BOTH = ("attributes", "relations")  # for a format's `holds`
OF_DOCUMENT = "document_relations"  # the field with those between identifiers, which no place in the text states
UNPLACED = "relations left out because they do not join two of the spans"
GUESS = Source("alframe", "guess")


class Link(NamedTuple):
    """A relation as a file gives it, between whatever names its spans there."""

    label: Any
    head: Any
    tail: Any
    confidence: float | None = None
    source: Source | None = None


def relations(links: Iterable[Link], spans: Mapping[Hashable, Span], notes: Notes) -> Iterator[Fact]:
    for link in links:
        head, tail = (spans.get(key) if isinstance(key, Hashable) else None for key in (link.head, link.tail))
        if head and tail and head != tail:
            yield Fact(name_of(link.label) or "related", (head, tail), True, link.confidence, link.source)
        else:
            notes.add(UNPLACED)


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


def none_else(spans: Iterable[Span], source: Source | None = None) -> Fact:
    """That these spans have no relation but those given."""
    return Fact("", tuple(spans), False, None, source)


def attribute(name: Any, span: Span, value: Any, notes: Notes) -> Iterator[Fact]:
    """Nothing if the value is empty, or is not one choice."""
    written = ("yes" if value else "no") if isinstance(value, bool) else name_of(value)
    if written and name_of(name):
        yield Fact(name_of(name), (span,), written)
    elif value not in (None, "", []):
        notes.add("attributes left out because their value is not one name or number")


def name_of(value: Any) -> str:
    if type(value) not in (str, int, float):
        return ""
    return unicodedata.normalize("NFC", " ".join(str(value).encode(errors="replace").decode().split()))


def lined_up(given: Sequence[Any], spans: Sequence[Span]) -> list[Span | None]:
    """What each (start, end, label) of a record became. However offsets were recounted, they kept their order."""
    triples = [(start, end, name_of(label)) if type(start) is type(end) is int else None for start, end, label in given]
    before, after = sorted(set(filter(None, triples))), sorted(set(spans))
    is_whole = [span[2] for span in before] == [name_of(span[2]) for span in after]
    became = dict(zip(before if is_whole else after, after, strict=True))
    return [triple and became.get(triple) for triple in triples]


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


def is_complete(document: Document) -> bool:
    """Whether a person has checked every pair of its spans."""
    return any(not fact.is_guess and len(set(fact.spans)) == len(set(document.spans)) for fact in checks(document))


def mark(document: Document) -> Record:
    """For a format that cannot say that facts are guesses, or that some pairs were never checked."""
    if any(fact.is_guess for fact in document.facts):
        return {"facts": "guessed"}
    return {} if not document.facts or is_complete(document) else {"facts": "partial"}


def marked(document: Document, given: Any) -> Document:
    state = given.get("facts") if isinstance(given, dict) else None
    if state == "guessed":
        return evolve(document, facts=[fact._replace(source=GUESS) for fact in document.facts])
    if state not in (None, "partial"):
        raise BadRecord("alframe's mark on its facts is damaged. Write the labels again, or remove the mark.")
    return evolve(document, facts=[fact for fact in document.facts if fact.value is not False]) if state else document
