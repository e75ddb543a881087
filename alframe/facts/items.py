"""One thing to ask a person: a span's attribute, or the relations of two spans in either order."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from alframe.facts.topics import Topic
from alframe.limits import MAX_SPANS_APART
from alframe.text.facts import Fact, Said
from alframe.text.spans import Span


class Item(NamedTuple):
    spans: tuple[Span, ...]  # in the order of the text
    attribute: str | None = None  # None for a pair

    @classmethod
    def of(cls, fact: Fact) -> "Item":
        return cls(tuple(sorted(fact.spans)), fact.name if len(fact.spans) == 1 else None)

    def options(self, topics: Sequence[Topic]) -> list[Fact]:
        """What can be said of it. A pair may also have none of these."""
        return [
            Fact(topic.name, spans, value)
            for topic, spans in product(topics, dict.fromkeys([self.spans, self.spans[::-1]]))
            if self.attribute in (topic.name, None) and topic.is_for(tuple(span[2] for span in spans))
            for value in topic.values or [True]
        ]

    def answered(self, topics: Sequence[Topic], chosen: Fact | None) -> list[Fact]:
        """All that it says to choose this option, or none."""
        names = () if self.attribute else dict.fromkeys(option.name for option in self.options(topics))
        return [*filter(None, [chosen]), *(Fact(name, self.spans, False) for name in names)]

    def skipped(self, topics: Sequence[Topic]) -> list[Fact]:
        return [Fact(name, self.spans, None) for name in dict.fromkeys(option.name for option in self.options(topics))]

    def holding(self, topics: Sequence[Topic], said: Said) -> list[Fact] | None:
        """The options that are said to hold; None while that is unknown."""
        values = [(option, said.value(option.name, option.spans)) for option in self.options(topics)]
        held = [option for option, value in values if value == option.value]
        return held if held or all(value is False for _, value in values) else None


def items_of(spans: Sequence[Span], topics: Sequence[Topic]) -> Iterator[Item]:
    """Those of one sentence's spans."""
    spans = sorted(spans)
    for place, span in enumerate(spans):
        yield from (Item((span,), topic.name) for topic in topics if topic.is_for(span[2:]))
        for other in spans[place + 1 : place + 1 + MAX_SPANS_APART]:
            if any(topic.is_for((span[2], other[2])) or topic.is_for((other[2], span[2])) for topic in topics):
                yield Item((span, other))
