"""A document with other names for its labels."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from alframe.text.documents import Document
from alframe.text.spans import Span
from alframe.text.statements import Mention, Statement


def renamed(document: Document, mapping: Mapping[str, str]) -> Document:
    """Its spans keep their confidences, identifiers and facts."""
    if not mapping:
        return document

    def mention(span: Span) -> Mention:
        old = span if isinstance(span, Mention) else Mention(*span)
        return Mention(
            old.start, old.end, mapping.get(old.label, old.label), old.confidence, old.source, old.identifier
        )

    def mentions(spans: Iterable[Span]) -> list[Mention]:
        return sorted(set(map(mention, spans)))

    def statement(said: Statement) -> Statement:
        sought = None if said.labels is None else frozenset(mapping.get(label, label) for label in said.labels)
        return evolve(said, spans=mentions(said.spans), labels=sought)

    facts = [fact._replace(spans=tuple(map(mention, fact.spans))) for fact in document.facts]
    document = evolve(document, spans=mentions(document.spans), facts=facts)
    return document.saying(list(map(statement, document.statements))) if document.statements else document
