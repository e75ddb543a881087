"""Attributes and relations in JSON records that list their spans: alframe's own, doccano's and others like them."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import evolve

from alframe import IDENTIFIER, Document, Fact, Notes, Source, Span
from alframe_plugins.formats import facts
from alframe_plugins.formats.checks import Record, as_confidence, name_of, typed
from alframe_plugins.formats.literals import whole_number

KEYS = ("relations", "checked_pairs")
HEADS, TAILS, LABELS = ("head", "from_id", "from"), ("tail", "to_id", "to", "child"), ("label", "type", "relation")


def with_facts(document: Document, record: Record, placed: Sequence[tuple[int, Any, Span]], notes: Notes) -> Document:
    """`placed` has each span, after its place in the record's list and the item there.

    To have the key `relations` is to list them all.
    """
    found = [fact for _, item, span in placed if type(item) is dict for fact in _attributes(item, span, notes)]
    links = record.get("relations")
    if type(links) is not list or not all(type(link) is dict and _first(link, HEADS) is not None for link in links):
        return evolve(document, facts=found) if found else document
    by_place = {str(place): span for place, _, span in placed}
    by_id = {_key(item["id"]): span for _, item, span in placed if type(item) is dict and "id" in item}
    for link in links:
        spans = by_id if "from_id" in link or (by_id and isinstance(_first(link, HEADS), str)) else by_place
        head, tail = (spans.get(_key(_first(link, keys))) for keys in (HEADS, TAILS))
        for fact in facts.relation(_first(link, LABELS), head, tail, notes):
            found.append(fact._replace(confidence=as_confidence(link.get("confidence")), source=_source(link)))
    for item in typed(record, "checked_pairs", list, [{}]):
        checked = (by_place.get(_key(place)) for place in typed(item, "spans", list, list(by_place)))
        found.append(Fact(name_of(item.get("label")), tuple(filter(None, checked)), False, None, _source(item)))
    return evolve(document, facts=found, meta={key: value for key, value in document.meta.items() if key not in KEYS})


def fact_fields(document: Document, spans: list[Record]) -> Record:
    """alframe's own fields for the document's relations. Attributes are put into its spans' records."""
    attributes = document.attributes
    for span, record in zip(document.spans, spans, strict=True):
        named = attributes.get(span, {})
        if given := {name: fact.value for name, fact in named.items() if name != IDENTIFIER}:
            record["attributes"] = given
        if guessed := {name: _rounded(fact.confidence) for name, fact in named.items() if fact.is_guess}:
            record["confidences"] = guessed
    links = [
        {"head": head, "tail": tail, "label": fact.name, **_doubt(fact)}
        for head, tail, fact in facts.numbered(document)
    ]
    checks, places = facts.checks(document), facts.places(document)
    if not (links or checks):
        return {}
    checked = []
    for fact in checks:
        some = {} if len(set(fact.spans)) == len(places) else {"spans": [places[span] for span in fact.spans]}
        checked.append(({"label": fact.name} if fact.name else {}) | some | _doubt(fact))
    return {"relations": links} | ({} if checked == [{}] else {"checked_pairs": checked})


def _attributes(item: Record, span: Span, notes: Notes) -> Iterator[Fact]:
    """One that is listed under `confidences` is a guess."""
    if "attributes" not in item and "confidences" not in item:
        return
    given, confidences = item.get("attributes") or {}, typed(item, "confidences", dict, {})
    if not isinstance(given, dict):
        notes.add("attributes left out because they are not given by name")
        return
    for name, value in (given | ({IDENTIFIER: item.get(IDENTIFIER)} if IDENTIFIER in confidences else {})).items():
        guess = {"confidence": as_confidence(confidences[name]), "source": facts.GUESS} if name in confidences else {}
        yield from (fact._replace(**guess) for fact in facts.attribute(name, span, value, notes))  # type: ignore[arg-type]


def _source(item: Record) -> Source | None:
    return facts.GUESS if item.get("guess") is True else None


def _doubt(fact: Fact) -> Record:
    rated = {} if fact.confidence is None else {"confidence": _rounded(fact.confidence)}
    return rated | ({"guess": True} if fact.is_guess else {})


def _rounded(confidence: float | None) -> float | None:
    return confidence and round(confidence, 4)


def _first(item: Record, keys: tuple[str, ...]) -> Any:
    return next((item[key] for key in keys if key in item), None)


def _key(value: Any) -> str:
    return str(whole_number(value))
