"""What is said of spans: an attribute's value, an identifier, or a relation between two.

A fact names its spans by place and label. So when a span changes, its facts stop counting, and cannot become wrong.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from alframe.text.spans import Span
from alframe.text.statements import Source

IDENTIFIER = "identifier"  # the name of the fact that says what a span refers to
ANY_RELATION = ""
Value = str | bool | None


class Fact(NamedTuple):
    """`Fact("negation", (span,), "negated")` is an attribute, and `Fact("causes", (head, tail), True)` a relation.

    With the value False, the spans, however many, were checked for that relation: it holds only where another fact
    says so. If its name is empty too, they were checked for every relation. With None, someone could not tell.
    """

    name: str
    spans: tuple[Span, ...]
    value: Value
    confidence: float | None = None
    source: Source | None = None

    @property
    def head(self) -> Span:
        return self.spans[0]

    @property
    def tail(self) -> Span:
        return self.spans[-1]

    @property
    def is_stated(self) -> bool:
        """Whether it gives a value or a relation. An identifier's value may be "", for none."""
        return self.value is not None and self.value is not False

    @property
    def is_guess(self) -> bool:
        return self.source is not None and self.source.is_guess


class Said:
    """What some facts say of any span or pair. Of two facts about the same thing, the first counts."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self._values: dict[tuple[str, tuple[Span, ...]], Value] = {}
        self._checked: dict[tuple[str, Span], list[frozenset[Span]]] = defaultdict(list)
        for fact in facts:
            if fact.value is False:
                group = frozenset(fact.spans)
                for span in group:
                    self._checked[fact.name, span].append(group)
            elif fact.value is not None:
                self._values.setdefault((fact.name, fact.spans), fact.value)

    def value(self, name: str, spans: tuple[Span, ...]) -> Value:
        """None if it is unknown."""
        if (value := self._values.get((name, spans))) is not None or len(spans) == 1:
            return value
        groups = (group for kind in (name, ANY_RELATION) for group in self._checked.get((kind, spans[0]), ()))
        return False if any(spans[1] in group for group in groups) else None


def carried(facts: Iterable[Fact], to: Callable[[Span], Span | None]) -> Iterator[Fact]:
    """The facts, about what each span has become. Those about a span that has become None are left out."""
    for fact in facts:
        spans = tuple(filter(None, map(to, fact.spans)))
        if len(spans) == len(fact.spans) or fact.value is False:
            yield fact._replace(spans=spans)


def about(facts: Iterable[Fact], spans: Collection[Span]) -> list[Fact]:
    """What the facts say of these spans alone."""
    return list(carried(facts, {span: span for span in spans}.get)) if facts else []
