"""Attributes and relations in JSON records that list their spans: alframe's own, doccano's and others like them."""

from collections.abc import Hashable, Iterator
from typing import Any

from attrs import evolve

from alframe import IDENTIFIER, Document, Fact, Notes, Source, Span
from alframe_plugins.formats import facts
from alframe_plugins.formats.checks import BadRecord, Record, as_confidence, typed
from alframe_plugins.formats.shapes import Given, given_spans

KEYS = ("relations", "checked_pairs")
HEADS, TAILS, LABELS = ("head", "from_id", "from"), ("tail", "to_id", "to", "child"), ("label", "type", "relation")


def with_facts(document: Document, record: Record, listed: Any, notes: Notes) -> Document:
    """`listed` is the record's field of spans. To have the key `relations` is to list them all."""
    links = record.get("relations")
    has_links = type(links) is list and all(type(link) is dict and _first(link, HEADS) is not None for link in links)
    if type(listed) is not list or not (has_links or any(map(_has_attributes, listed))):
        return document
    items = [item if isinstance(item, dict) else {} for item in listed]
    given = [next(given_spans([item], document.text), Given(None, None, None))[:3] for item in listed]
    spans = facts.lined_up(given, document.spans)
    found = [fact for item, span in zip(items, spans, strict=True) if span for fact in _attributes(item, span, notes)]
    if has_links:
        by_place: dict[Hashable, Span] = {place: span for place, span in enumerate(spans) if span}
        by_id = {item["id"]: span for item, span in zip(items, spans, strict=True) if span and _has_id(item)}
        for link in record["relations"]:
            is_by_id = "from_id" in link or isinstance(_first(link, HEADS), str)
            found += facts.relations([_link(link)], by_id if is_by_id else by_place, notes)
        if (checked := typed(record, "checked_pairs", list, None)) is not None:
            found += (_checked(item, by_place) for item in checked)
        else:
            found.append(facts.none_else(document.spans))
    meta = {key: value for key, value in document.meta.items() if not (has_links and key in KEYS)}
    return evolve(document, facts=found, meta=meta)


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
    given, confidences = item.get("attributes") or {}, typed(item, "confidences", dict, {})
    if not isinstance(given, dict):
        notes.add("attributes left out because they are not given by name")
        return
    for name, value in (given | ({IDENTIFIER: item.get(IDENTIFIER)} if IDENTIFIER in confidences else {})).items():
        guess = {"confidence": as_confidence(confidences[name]), "source": facts.GUESS} if name in confidences else {}
        yield from (fact._replace(**guess) for fact in facts.attribute(name, span, value, notes))  # type: ignore[arg-type]


def _has_attributes(item: Any) -> bool:
    return type(item) is dict and len(item) > 3 and ("attributes" in item or "confidences" in item)


def _link(link: Record) -> facts.Link:
    confidence = as_confidence(link.get("confidence"))
    return facts.Link(_first(link, LABELS), _first(link, HEADS), _first(link, TAILS), confidence, _source(link))


def _checked(item: Any, spans: dict[Hashable, Span]) -> Fact:
    places = typed(item, "spans", list, list(spans))
    if not all(type(place) is int for place in places):
        raise BadRecord("`checked_pairs` must count the record's spans from 0. Correct it.")
    checked = tuple(spans[place] for place in places if place in spans)
    return Fact(facts.name_of(item.get("label")), checked, False, None, _source(item))


def _source(item: Record) -> Source | None:
    return facts.GUESS if item.get("guess") is True else None


def _doubt(fact: Fact) -> Record:
    rated = {} if fact.confidence is None else {"confidence": _rounded(fact.confidence)}
    return rated | ({"guess": True} if fact.is_guess else {})


def _rounded(confidence: float | None) -> float | None:
    return confidence and round(confidence, 4)


def _first(item: Record, keys: tuple[str, ...]) -> Any:
    return next((item[key] for key in keys if key in item), None)


def _has_id(item: Record) -> bool:
    return isinstance(item.get("id"), str | int)
