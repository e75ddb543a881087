"""A project's attributes and relations: as a Loop is taught them, how many there are, and how well people agree."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import Any

from alframe.facts.items import Item
from alframe.facts.placing import Place, by_sentence
from alframe.project.layout import Layout
from alframe.project.state import State
from alframe.text.fact_resolver import Claim
from alframe.text.facts import IDENTIFIER, Fact
from alframe.text.spans import Span
from alframe.text.statements import Mention


def in_characters(layout: Layout, sentence: int) -> Callable[[Span], Span]:
    """For a span that counts that sentence's tokens."""
    return lambda span: (*layout.characters(sentence, *span[:2]), span[2])


def marked_in(project: State, sentence: int) -> list[Mention]:
    """The spans that stand within a sentence, in characters."""
    if not project.standing.spans.get(sentence):
        return []
    start, end = project.layout.share(sentence)
    spans = project.standing.at(project.layout.document_of(sentence), start, end).spans
    return [span for span in spans if start <= span.start and span.end <= end]


def fact_lessons(project: State, documents: Iterable[int]) -> Iterator[tuple[int, list[Fact]]]:
    """The sentences of these documents that have facts, each with those in its tokens. A dispute is as a skip."""
    layout = project.layout
    for number in documents:

        def place(span: Span, number: int = number) -> Place | None:
            sentences = layout.touching(number, *span[:2])
            start, end = layout.within(sentences[0], *span[:2]) if len(sentences) == 1 else (0, 0)
            return (sentences[0], (start, end, span[2])) if start < end else None

        found = project.facts[number]
        yield from by_sentence([*found.facts, *(Fact(*each[:2], None) for each in found.disputes)], place).items()


def fact_counts(project: State) -> Counter[tuple[str, Any]]:
    """By name and value, which for a relation is True."""
    facts = (fact for _, found in project.facts.items() for fact in found.facts)
    return Counter((fact.name, fact.value) for fact in facts if fact.value and fact.name != IDENTIFIER)


def has_known_names(project: State, label: str) -> bool:
    facts = (fact for _, found in project.facts.items() for fact in found.facts)
    is_listed = any("\t" in word for part in project.labels.family(project.labels.named(label)) for word in part.words)
    return is_listed or any(fact.name == IDENTIFIER and fact.head[2] == label for fact in facts)


def known_names(project: State, label: str) -> list[str]:
    """The names that have an identifier, each with it after a tab: those of the label's word list, and of answers."""
    documents, facts = (
        project.texts.documents,
        ((n, fact) for n, found in project.facts.items() for fact in found.facts),
    )
    named = ((n, *fact.head[:2], fact.value) for n, fact in facts if fact.name == IDENTIFIER and fact.head[2] == label)
    answered = (f"{' '.join(documents[n].text[start:end].split())}\t{value}" for n, start, end, value in named if value)
    return list(dict.fromkeys([*answered, *(word for word in project.labels.words(label) if "\t" in word)]))


def fact_agreement(project: State) -> list[dict[str, Any]]:
    """For each two people: about how many items both answered, neither seeing the other, and on how many they agree."""
    both, same = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
    for _, found in project.facts.items():
        people = [claim for claim in found.claims if claim.source.kind == "person"]
        if len({claim.source for claim in people}) < 2:
            continue
        for item in {Item.of(fact) for claim in people for fact in claim.facts if len(fact.spans) <= 2}:
            for names, is_same in _compared(project, item, people):
                both[names] += 1
                same[names] += is_same
    return [{"people": names, "items": count, "same": same[names]} for names, count in sorted(both.items())]


def _compared(project: State, item: Item, claims: list[Claim]) -> Iterator[tuple[tuple[str, ...], bool]]:
    versions: dict[str, list[Fact]] = {}
    for claim in claims if item.options(project.topics) else ():
        held = item.holding(project.topics, claim.said)
        if held is not None and (claim.seen is None or versions.keys() <= {claim.source.name}):
            versions[claim.source.name] = held
    return ((names, versions[names[0]] == versions[names[1]]) for names in combinations(sorted(versions), 2))
