"""How well a tagger gives attributes, relations and identifiers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import Factory, define, evolve

from alframe.models.tagger import Tagger
from alframe.tags.metrics import Score
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.facts import IDENTIFIER, Fact, Said
from alframe.text.notes import Notes
from alframe.text.renaming import renamed
from alframe.text.statements import Mention

RELATIONS = "all relations"


@define
class FactScores:
    """By a relation's name, by an attribute's name and value as in "negation=negated", and for "identifier"."""

    from_text: dict[str, Score] = Factory(dict)  # a fact is right only if the tagger found its spans too
    given_spans: dict[str, Score] = Factory(dict)

    def add(self, tagger: Tagger, truths: Sequence[Document], mapping: Mapping[str, str]) -> None:
        """The documents have no guesses, and their labels are already mapped. A tagger with no facts is not scored."""
        if not (tagger.facts and (truths := [truth for truth in truths if truth.answered_facts()])):
            return
        bare = [evolve(one, spans=[Mention(*span) for span in one.spans], statements=(), facts=()) for one in truths]
        back = {mapping.get(label, label): label for label in tagger.labels} if mapping else {}
        bare = [renamed(one, back) for one in bare]
        given = tagger.with_facts(bare, Corpus.from_documents(bare, tagger.splitter, Notes(), nested=True))
        for scores, found in ((self.from_text, tagger.annotate(truths)), (self.given_spans, given)):
            counts = defaultdict[str, Counter[int]](Counter)
            for truth, tagged in zip(truths, found, strict=True):
                for column, facts in enumerate(_compared(truth, renamed(tagged, mapping))):
                    for name in _names(facts):
                        counts[name][column] += 1
            for name, count in counts.items():
                scores[name] = scores.get(name, Score(0, 0, 0)) + Score(count[0], count[1], count[2])


def _compared(truth: Document, tagged: Document) -> tuple[set[Fact], set[Fact], set[Fact]]:
    """The right, the predicted and the true. A guess counts where the truth tells, or where it has no such span."""
    answers, spans = truth.answered_facts(), set(truth.spans)
    said, spoken_of = Said(answers), {fact.name if isinstance(fact.value, str) else "" for fact in answers}

    def is_judged(fact: Fact) -> bool:
        if spans.issuperset(fact.spans):
            return said.value(*fact[:2]) is not None
        return truth.is_labelled and ("" if fact.value is True else fact.name) in spoken_of

    true = {Fact(*fact[:3]) for fact in answers if fact.value}
    found = {Fact(*fact[:3]) for fact in tagged.facts if fact.value and is_judged(fact)}
    return true & found, found, true


def _names(facts: Iterable[Fact]) -> Iterator[str]:
    for name, _, value, *_ in facts:
        yield from (name, RELATIONS) if value is True else [name if name == IDENTIFIER else f"{name}={value}"]
