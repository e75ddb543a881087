"""Attributes and relations as one thing: a choice among a few values for an item, which is a span or a pair."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import frozen

from alframe.arrays import Bools, Ints, ranges
from alframe.facts.topics import Topic
from alframe.limits import MAX_SPANS_APART
from alframe.text.corpus import Corpus
from alframe.text.facts import Fact, Said
from alframe.text.spans import Span, Spans

UNRELATED = "(none)"
ITEMS_AT_ONCE = 4_096


@frozen(eq=False)
class Items:
    text: Corpus
    spans: Spans
    members: Ints  # a row an item: its span, or its head and its tail, as places in `spans`
    allowed: Bools  # for each item, the values that its labels admit

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, which: Ints | Bools | slice) -> "Items":
        return Items(self.text, self.spans, self.members[which], self.allowed[which])

    def in_parts(self) -> Iterator["Items"]:
        """So few at a time that their features fit in memory."""
        return (self[first : first + ITEMS_AT_ONCE] for first in range(0, len(self) or 1, ITEMS_AT_ONCE))

    @property
    def sentences(self) -> Ints:
        return self.text.sentence_of[self.spans.starts[self.members[:, 0]]]

    def places(self) -> Iterator[tuple[int, tuple[Span, ...]]]:
        """Each item's sentence and spans, which count within that sentence."""
        origins, spans = self.text.sentence_offsets[self.sentences, None], self.spans
        starts, ends = (spans.starts[self.members] - origins).tolist(), (spans.ends[self.members] - origins).tolist()
        labels = np.array(spans.names, object)[spans.types[self.members]].tolist()
        return zip(self.sentences.tolist(), map(tuple, map(zip, starts, ends, labels)), strict=True)


@frozen
class Choice:
    """One attribute, or all the relations, of which a head and a tail have one or none. Each has a learner."""

    topics: tuple[Topic, ...]

    @classmethod
    def all_of(cls, topics: Sequence[Topic]) -> list["Choice"]:
        relations = tuple(sorted(topic for topic in topics if topic.is_relation))
        return [*(cls((topic,)) for topic in topics if not topic.is_relation), *[cls(relations)] * bool(relations)]

    @property
    def is_of_pairs(self) -> bool:
        return self.topics[0].is_relation

    @property
    def values(self) -> tuple[str, ...]:
        return (UNRELATED, *(topic.name for topic in self.topics)) if self.is_of_pairs else self.topics[0].values

    def items(self, text: Corpus, spans: Spans) -> Items:
        """The spans, or the pairs within a sentence, that it applies to."""
        members = _pairs(text, spans) if self.is_of_pairs else np.arange(len(spans))[:, None]
        keys = spans.types[members] @ len(spans.names) ** np.arange(members.shape[1])
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        groups = [tuple(spans.names[kind] for kind in kinds) for kinds in spans.types[members[firsts]].tolist()]
        table = np.array([self._allowed(labels) for labels in groups], bool).reshape(len(groups), len(self.values))
        applies = table[rows, self.is_of_pairs :].any(axis=1)
        return Items(text, spans, members[applies], table[rows[applies]])

    def possible(self, said: Said, spans: tuple[Span, ...]) -> list[bool]:
        """For each value, whether these spans may have it, for all that is said of them."""
        if not self.is_of_pairs:
            value = said.value(self.topics[0].name, spans)
            return [value == each or value not in self.values for each in self.values]
        values = [said.value(topic.name, spans) for topic in self.topics]
        if any(values):
            return [False, *(place == values.index(True) for place in range(len(values)))]
        return [True, *(value is None for value in values)]

    def says(self, value: int) -> bool:
        """Whether the value with this number is a fact, as all are but that a pair is unrelated."""
        return bool(value) or not self.is_of_pairs

    def fact(self, spans: tuple[Span, ...], value: int) -> Fact:
        if self.is_of_pairs:
            return Fact(self.values[value], spans, True)
        return Fact(self.topics[0].name, spans, self.values[value])

    def _allowed(self, labels: tuple[str, ...]) -> list[bool]:
        fitting = [topic.is_for(labels) for topic in self.topics]
        return [True, *fitting] if self.is_of_pairs else fitting * len(self.values)


def _pairs(text: Corpus, spans: Spans) -> Ints:
    """Both orders of the spans that share a sentence, and are near enough that their number stays linear."""
    sentences, places = text.sentence_of[spans.starts], np.arange(len(spans))
    ends = np.minimum(sentences.searchsorted(sentences, "right"), places + 1 + MAX_SPANS_APART)
    pairs = np.column_stack([np.repeat(places, ends - places - 1), ranges(places + 1, ends)])
    return np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)
