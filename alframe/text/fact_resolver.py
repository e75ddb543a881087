"""From several sources' facts about one text to those that stand, by the rules that spans follow in `resolver`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import frozen

from alframe.text.facts import ANY_RELATION, Fact, Said, Value
from alframe.text.spans import Span
from alframe.text.statements import Source


@frozen(eq=False, slots=False)
class Claim:
    """What one source said at one time. `number` and `seen` are as in a Statement."""

    source: Source
    facts: Sequence[Fact]
    number: int = 0
    seen: int | None = None

    @cached_property
    def said(self) -> Said:
        return Said(self.facts)

    def overrules(self, other: "Claim") -> bool:
        if self.source.kind != other.source.kind:
            return self.source.kind == "person"
        has_seen = self.source == other.source or self.source.kind == "file" or other.number <= (self.seen or -1)
        return other.number < self.number and has_seen


class FactDispute(NamedTuple):
    name: str
    spans: tuple[Span, ...]
    versions: Mapping[Source, Value]


def resolve_facts(claims: Sequence[Claim]) -> tuple[list[Fact], list[FactDispute]]:
    """Each fact that stands, with its source. What is disputed is unknown."""
    voices = defaultdict[Span, dict[Claim, None]](dict)
    signed = [(claim, fact._replace(source=claim.source)) for claim in claims for fact in claim.facts]
    for claim, fact in signed:
        for span in fact.spans:
            voices[span][claim] = None
    standing, disputes = [], []
    for name, spans in dict.fromkeys(fact[:2] for _, fact in signed if fact.is_stated):
        said = {claim: value for claim in voices[spans[0]] if (value := claim.said.value(name, spans)) is not None}
        left = {claim.source: said[claim] for claim in said if not any(other.overrules(claim) for other in said)}
        if len(set(left.values())) > 1:
            disputes.append(FactDispute(name, spans, left))
        elif (last := next(reversed(left.items())))[1] is not False:
            standing.append(Fact(name, spans, last[1], None, last[0]))
    rest = (fact for _, fact in signed if not fact.is_stated)
    return [*standing, *(fact for fact in rest if not any(_denies(fact, each) for each in disputes))], disputes


def agreed(facts: Iterable[Fact]) -> list[Fact]:
    """Those of a file that stand, where each source's facts are one claim."""
    by_source = defaultdict(list)
    for fact in facts:
        by_source[fact.source or Source()].append(fact)
    claims = [Claim(source, some) for source, some in by_source.items()]
    return resolve_facts(claims)[0] if len(claims) > 1 else [fact for claim in claims for fact in claim.facts]


def _denies(fact: Fact, dispute: FactDispute) -> bool:
    return fact.value is False and fact.name in (dispute.name, ANY_RELATION) and set(dispute.spans) <= set(fact.spans)
