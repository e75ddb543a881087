"""Counts of what is mentioned and of how it is related, with the spellings of one thing taken together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

from attrs import Factory, define

from alframe import Document, Entity, Span
from alframe_plugins.formats import facts
from alframe_plugins.formats.mentions import contexts
from alframe_plugins.formats.tokens import split

HEADER = ("entity", "type", "identifier", "mentions", "documents", "spellings")
RELATION_HEADER = ("head", "relation", "tail", "mentions", "documents", "confidence", "evidence", "evidence document")
ENDS_HEADER = ("head type", "head identifier", "tail type", "tail identifier")


@define
class _Tally:
    spellings: Counter[str] = Factory(Counter)
    documents: set[int] = Factory(set)
    values: Counter[str] = Factory(Counter)  # of attributes, as in "negation: negated"
    mentions: int = 0
    evidence: tuple[float, str, str] = (0, "", "")  # the surest sentence, after its confidence and before its document

    def __iadd__(self, other: Self) -> Self:
        self.spellings += other.spellings
        self.documents |= other.documents
        self.values += other.values
        self.mentions += other.mentions
        self.evidence = max(self.evidence, other.evidence, key=lambda evidence: evidence[0])
        return self


class Entities:
    def __init__(self) -> None:
        self._found: dict[Entity, _Tally] = defaultdict(_Tally)
        self._related: dict[tuple[Entity, str, Entity], _Tally] = defaultdict(_Tally)

    @property
    def has_relations(self) -> bool:
        return bool(self._related)

    def add(self, document: Document, number: int) -> None:
        keys = Entity.of_spans(document)
        values = {span: [f"{k}: {v}" for k, v in some.items()] for span, some in facts.values(document).items()}
        for span in document.spans:
            entity = self._found[keys[span]]
            entity.spellings[spelling(document, span)] += 1
            entity.documents.add(number)
            entity.values.update(values.get(span, ()))
        if relations := document.relations:
            context = contexts(next(split([document])))
            name = str(document.meta.get("id", number))
            for fact in relations:
                sentence = context(min(fact.spans)[0], max(span[1] for span in fact.spans))
                said = Counter({value for span in fact.spans for value in values.get(span, ())})
                tally = _Tally(Counter(), {number}, said, 1, (fact.confidence or 1, sentence, name))
                self._related[keys[fact.head], fact.name, keys[fact.tail]] += tally
        by_identifier = {key.identifier: key for key in keys.values()}
        for label, *ends in facts.document_relations(document):
            head, tail = (by_identifier.get(end, Entity("", end, "")) for end in ends)
            self._related[head, label, tail].documents.add(number)

    def rows(self) -> Iterator[list[object]]:
        """The header, then the most mentioned first, each under its commonest spelling."""
        values = _values(self._grouped.values())
        yield [*HEADER, *values]
        for key, entity in sorted(self._grouped.items(), key=lambda item: (-item[1].spellings.total(), item[0])):
            spellings = "; ".join(f"{written} ({count})" for written, count in entity.spellings.most_common())
            counts = entity.spellings.total(), len(entity.documents)
            yield [self._shown(key), *key[:2], *counts, spellings, *(entity.values[value] for value in values)]

    def relation_rows(self) -> Iterator[list[object]]:
        """The header, then a row for each relation between two entities, those in the most documents first."""
        pairs = defaultdict[tuple[Entity, str, Entity], _Tally](_Tally)
        for (head, name, tail), tally in self._related.items():
            pairs[self._whole(head), name, self._whole(tail)] += tally
        values = _values(pairs.values())
        yield [*RELATION_HEADER, *ENDS_HEADER, *values]
        ordered = sorted(pairs.items(), key=lambda item: (-len(item[1].documents), -item[1].mentions, item[0]))
        for (head, name, tail), pair in ordered:
            confidence, *evidence = pair.evidence
            counts = pair.mentions, len(pair.documents), round(confidence, 4) or None
            ends = *head[:2], *tail[:2]
            yield [self._shown(head), name, self._shown(tail), *counts, *evidence, *ends, *map(pair.values.get, values)]

    def _shown(self, key: Entity) -> str:
        return self._grouped[key].spellings.most_common(1)[0][0] if key in self._grouped else key.identifier

    def _whole(self, key: Entity) -> Entity:
        return self._wholes.get(key, key)  # a relation of a whole document may name one that is never mentioned

    @cached_property
    def _wholes(self) -> dict[Entity, Entity]:
        return Entity.joined(self._found)

    @cached_property
    def _grouped(self) -> dict[Entity, _Tally]:
        grouped = defaultdict[Entity, _Tally](_Tally)
        for key, entity in self._found.items():
            grouped[self._whole(key)] += entity
        return dict(grouped)


def spelling(document: Document, span: Span) -> str:
    """A span's text on one line."""
    return " ".join(document.text[span[0] : span[1]].split())


def _values(tallies: Iterable[_Tally]) -> list[str]:
    return sorted({value for tally in tallies for value in tally.values})
