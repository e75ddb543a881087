"""The part of a tagger that says things of its spans."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import Factory, evolve, frozen

from alframe.arrays import Arrays, Bools, Floats, Ints
from alframe.facts.choices import Choice, Items
from alframe.facts.chooser import Chooser
from alframe.facts.identifiers import Link, Names, linked
from alframe.facts.placing import Placed
from alframe.facts.topics import Topic
from alframe.features.matrix import Block
from alframe.framework.interfaces import Learner
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.facts import ANY_RELATION, IDENTIFIER, Fact, Said, about
from alframe.text.spans import Span, Spans
from alframe.text.statements import MODEL, Mention

Read = Callable[[Corpus, Ints], Block | None]  # gives the vectors of the tokens at these positions
TOKENS_AT_ONCE = 250_000


@frozen(eq=False)
class FactModel:
    choosers: tuple[Chooser, ...] = ()
    names: Mapping[str, Names] = Factory(dict)  # by label

    def __bool__(self) -> bool:
        return bool(self.choosers or self.names)

    @property
    def topics(self) -> list[Topic]:
        return [topic for chooser in self.choosers for topic in chooser.choice.topics]

    def doubts(self, corpus: Corpus, spans: Spans, read: Read) -> Floats:
        """For each sentence, the greatest chance that one of its items gets a wrong value."""
        doubts = np.zeros(len(corpus))
        for chooser, items, vectors in self._parts(corpus, spans, np.ones(len(corpus), bool), read):
            np.maximum.at(doubts, items.sentences, 1 - chooser.chances(items, vectors).max(axis=1))
        return doubts

    def chosen(self, placed: Placed, wanted: Bools, read: Read, bar: float | None) -> Iterator[tuple[int, Fact]]:
        """The facts of the `wanted` sentences, each with the number of its document."""
        for chooser, items, vectors in self._parts(placed.corpus, placed.spans, wanted, read):
            for place, value, chance in chooser.chosen(items, vectors, bar):
                members = items.members[place].tolist()
                fact = chooser.choice.fact(tuple(placed.given[member] for member in members), value)
                yield int(placed.documents[members[0]]), fact._replace(confidence=chance, source=MODEL)

    def completed(self, documents: Sequence[Document], chosen: Iterable[tuple[int, Fact]]) -> list[Document]:
        """The documents with those of the `chosen` facts that they leave unknown, and with identifiers."""
        given = [about([fact for fact in each.facts if not fact.is_guess], each.spans) for each in documents]
        said, guessed = list(map(Said, given)), [list[Fact]() for _ in documents]
        for number, fact in chosen:
            if said[number].value(fact.name, fact.spans) is None:
                guessed[number].append(fact)
        relations = {topic.name for topic in self.topics if topic.is_relation}
        for document, answers, guesses in zip(documents, given, guessed, strict=True):
            whole = {fact.name for fact in answers if fact.value is False and len(fact.spans) == len(document.spans)}
            if relations - whole and ANY_RELATION not in whole:
                guesses.append(Fact(ANY_RELATION, tuple(document.spans), False, None, MODEL))
        links = linked(self.names, [(document.text, document.spans) for document in documents])
        return [
            _identified(evolve(each, facts=[*answers, *guesses]), found)
            for each, answers, guesses, found in zip(documents, given, guessed, links, strict=True)
        ]

    def description(self) -> dict[str, Any]:
        return {"choices": [chooser.choice.topics for chooser in self.choosers], "named": list(self.names)}

    def arrays(self) -> dict[str, Arrays]:
        """Those of its names. Its learners are stored as the tagger's others are."""
        return {f"names-{number}": names.save() for number, names in enumerate(self.names.values())}

    @classmethod
    def assembled(
        cls, described: Mapping[str, Any], arrays: dict[str, Arrays], new: Callable[[], Learner]
    ) -> "FactModel":
        choices = [Choice(tuple(map(Topic.from_json, topics))) for topics in described.get("choices", ())]
        names = {label: Names.restored(arrays[f"names-{n}"]) for n, label in enumerate(described.get("named", ()))}
        return cls(tuple(Chooser(choice, new()) for choice in choices), names)

    def _parts(
        self, corpus: Corpus, spans: Spans, wanted: Bools, read: Read
    ) -> Iterator[tuple[Chooser, Items, Block | None]]:
        """The items of the `wanted` sentences, a piece at a time. Only sentences that have an item are read."""
        items = [chooser.choice.items(corpus, spans) for chooser in self.choosers]
        needed = np.flatnonzero(wanted & np.any([np.bincount(some.sentences, None, len(corpus)) for some in items], 0))
        pieces = corpus.sentence_offsets[needed] // TOKENS_AT_ONCE
        for sentences in (needed[pieces == piece] for piece in np.unique(pieces)):
            vectors = read(corpus, corpus.positions(sentences))
            for chooser, every in zip(self.choosers, items, strict=True):
                if len(some := every[np.isin(every.sentences, sentences)]):
                    yield chooser, some, vectors


def _identified(document: Document, links: Mapping[Span, Link]) -> Document:
    """The spans that were given an identifier keep it."""
    spans, facts = [], list(document.facts)
    said = Said(facts)
    for span in document.spans:
        span = span if isinstance(span, Mention) else Mention(*span)
        if (
            (link := links.get(span))
            and (span.is_guess or not span.identifier)
            and said.value(IDENTIFIER, (span,)) is None
        ):
            span = span.identified(link.identifier)
            facts.append(Fact(IDENTIFIER, (span,), *link, MODEL))
        spans.append(span)
    return evolve(document, spans=spans, facts=facts) if links else document
