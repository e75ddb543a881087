"""Which attributes, relations and identifiers stand now."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from alframe.arrays import Ints
from alframe.facts.items import Item
from alframe.facts.topics import Topic
from alframe.project.layout import Layout
from alframe.project.log.entries import Entry, Log
from alframe.project.resolver.identifying import identified
from alframe.project.resolver.standing import Standing
from alframe.text.fact_resolver import Claim, FactDispute, resolve_facts
from alframe.text.facts import IDENTIFIER, Fact, Said, about
from alframe.text.statements import Mention


@frozen(eq=False, slots=False)
class DocumentFacts:
    """What is said of one document's spans that stand. Each span's identifier is among the `facts`."""

    facts: Sequence[Fact] = ()
    disputes: Sequence[FactDispute] = ()
    claims: Sequence[Claim] = ()

    @classmethod
    def of(cls, entries: Sequence[Entry], spans: Sequence[Mention], topics: Sequence[Topic]) -> "DocumentFacts":
        values = {topic.name: {*topic.values, None} if topic.values else {True, False, None} for topic in topics}

        def claim(entry: Entry) -> Claim:
            kept = [fact for fact in entry.facts if fact.name == IDENTIFIER or fact.value in values.get(fact.name, ())]
            return Claim(entry.statement.source, about(kept, standing), entry.id, entry.statement.seen)

        standing = {span: span for span in spans}
        claims = list(map(claim, entries))
        facts, disputes = resolve_facts(claims)
        told = {fact.spans for each in claims for fact in each.facts if fact.name == IDENTIFIER}
        named = [span for span in spans if span.identifier and (span,) not in told]
        return cls([*facts, *(Fact(IDENTIFIER, (span,), span.identifier) for span in named)], disputes, claims)

    @cached_property
    def said(self) -> Said:
        return Said(self.facts)

    @cached_property
    def set_aside(self) -> set[Item]:
        """What was skipped or is disputed, and so is not asked again."""
        skipped = (fact for fact in self.facts if fact.value is None)
        return {*map(Item.of, skipped), *(Item.of(Fact(*dispute[:2], None)) for dispute in self.disputes)}


NOTHING = DocumentFacts()


class StandingFacts:
    """Those of each document, which are worked out again when one of its sentences changes.

    `lists` is a guesser of the word lists' entries that have identifiers, or None.
    """

    def __init__(self, topics: Sequence[Topic], lists: Any) -> None:
        self.topics, self.lists, self._by_document = topics, lists, dict[int, DocumentFacts]()
        self._revisions: Ints = np.zeros(0, np.int64)
        self.dispute_count = 0

    def __getitem__(self, document: int) -> DocumentFacts:
        return self._by_document.get(document, NOTHING)

    def items(self) -> Iterator[tuple[int, DocumentFacts]]:
        return iter(sorted(self._by_document.items()))

    def catch_up(self, layout: Layout, log: Log, standing: Standing) -> None:
        if not (log.with_facts or self.lists):
            return
        before = np.pad(self._revisions, (0, len(standing.revisions) - len(self._revisions)))
        changed = {layout.document_of(sentence) for sentence in np.flatnonzero(standing.revisions != before).tolist()}
        for number in changed:
            lists = self.lists if any(entry.is_given for entry in log.of_document(number)) else None
            if not (lists or number in log.with_facts or number in self._by_document):
                continue
            spans = identified(lists, layout, number, standing.at(number).spans)
            found = DocumentFacts.of(fact_entries(log, number), spans, self.topics)
            self.dispute_count += len(found.disputes) - len(self[number].disputes)
            self._by_document[number] = found
        self._revisions = standing.revisions.copy()


def fact_entries(log: Log, document: int) -> list[Entry]:
    return [entry for entry in log.of_document(document) if entry.kind == "fact" and log.stands(entry.id)]
