"""Choosing questions about attributes and relations.

The items of a choice are laid out as a corpus of one-word sentences, with the values as their tags. So the loop's own
learner and strategy serve them, and no plugin needs to know of facts.
"""

from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Ints, hash_runs, mix, offsets_of, ranges
from alframe.facts.choices import Choice, Items
from alframe.facts.describing import described
from alframe.facts.items import Item
from alframe.framework.context import Context
from alframe.learning.facts import Answers, at_most, labels_of, possible_values, taught, with_spans_of
from alframe.learning.selection import Selector
from alframe.learning.training import Training
from alframe.tags.decoding import decode
from alframe.text.corpus import Corpus
from alframe.text.facts import Fact
from alframe.text.spans import Spans

ROUND_ITEMS = 3_000  # a round learns from so many answers at most, and chooses among so many other items
ANSWERED_ITEMS = 20_000  # in sentences that have answers. Where there are more, a round sees some of those sentences.
SURE_MARGIN = 0.5  # a span that the model found is asked about if its words' margins reach this


@frozen
class FactQuestion:
    """Positions count within the sentence."""

    sentence: int
    item: Item
    suggestion: list[Fact] | None  # empty for "unrelated"; None until the model has been taught two values
    scores: dict[str, float]  # each scorer's value


@frozen(eq=False)
class FactRound:
    """`words` is the round of the spans, and `answers` count its sentences."""

    words: Context
    answers: Answers
    training: Training
    selector: Selector

    def questions(self, choice: Choice, taught_spans: Spans, excluded: Bools, size: int) -> list[FactQuestion]:
        """None is about a token that is `excluded`."""
        words, found = self.words, self.words.prediction.spans
        spans = with_spans_of(self.answers, Spans.union([found, taught_spans]), words.corpus)
        items = self._some(choice.items(words.corpus, spans))
        possible = possible_values(choice, items, self.answers)
        is_unfit = offsets_of(excluded | (words.prediction.margins < SURE_MARGIN))
        is_fit = (is_unfit[spans.starts] == is_unfit[spans.ends])[items.members].all(axis=1)
        is_open = is_fit & (possible.sum(axis=1) > 1) & ~self._skipped(choice, items)
        is_told = (possible != items.allowed).any(axis=1)
        if not is_open.any():
            return []
        kept = np.union1d(*(at_most(ROUND_ITEMS, some, words.rng) for some in (is_told, is_open)))
        return list(self._chosen(choice, items[kept], possible[kept], is_open[kept], size))[:size]

    def _chosen(
        self, choice: Choice, items: Items, possible: Bools, is_open: Bools, size: int
    ) -> Iterator[FactQuestion]:
        corpus, features = _as_words(items), described(items, self.words.features.vectors)
        labels = labels_of(choice, items, possible)
        chooser = taught(choice, features, labels, self.training.blank, self.training)
        scores = chooser.scores(items, features)
        prediction = decode(scores, corpus.sentence_offsets, labels)
        context = evolve(self.words, corpus=corpus, features=features, labels=labels, askable=is_open)
        context = evolve(context, learner=chooser.learner, scores=scores, prediction=prediction)
        context.similarity.bind(features, chooser.learner)
        knows_two = np.count_nonzero(labels.span_counts()) > 1
        nothing, asked = np.zeros(len(items), bool), set()
        for question in self.selector.select(context, size * items.members.shape[1], nothing, nothing):
            members = np.sort(items.members[question.sentence])
            if (key := tuple(members.tolist())) in asked:  # in the other order
                continue
            asked.add(key)
            orders = np.flatnonzero((np.sort(items.members) == members).all(axis=1))
            places = list(items[orders].places())
            tags = prediction.tags[orders].tolist()
            facts = [choice.fact(spans, tag) for (_, spans), tag in zip(places, tags, strict=True) if choice.says(tag)]
            (sentence, spans), *_ = places
            item = Item.of(Fact(choice.topics[0].name, spans, None))
            yield FactQuestion(sentence, item, facts if knows_two else None, question.scores)

    def _some(self, items: Items) -> Items:
        sentences = self.words.rng.permutation(np.array(list(self.answers), np.int64))
        counts = np.bincount(items.sentences, minlength=len(items.text))[sentences]
        return items[~np.isin(items.sentences, sentences[offsets_of(counts)[:-1] > ANSWERED_ITEMS])]

    def _skipped(self, choice: Choice, items: Items) -> Bools:
        names = {topic.name for topic in choice.topics}
        facts = ((sentence, fact) for sentence, facts in self.answers.items() for fact in facts)
        skips = {
            (sentence, frozenset(fact.spans)) for sentence, fact in facts if fact.value is None and fact.name in names
        }
        near, skipped = np.isin(items.sentences, [sentence for sentence, _ in skips]), np.zeros(len(items), bool)
        skipped[near] = [(sentence, frozenset(spans)) in skips for sentence, spans in items[near].places()]
        return skipped


def _as_words(items: Items) -> Corpus:
    """Items whose spans have the same words are the same word."""
    text, spans = items.text, items.spans
    keys = hash_runs(text.words[ranges(spans.starts, spans.ends)], offsets_of(spans.ends - spans.starts))
    _, firsts, words = np.unique(mix(*keys[items.members].T), return_index=True, return_inverse=True)

    def written(members: Ints) -> str:
        parts = (text.words[spans.starts[span] : spans.ends[span]].tolist() for span in members.tolist())
        return " | ".join(" ".join(text.vocabulary[word] for word in part) for part in parts)

    offsets = np.arange(len(items) + 1)
    return Corpus(list(map(written, items.members[firsts])), words.astype(np.int32), offsets, offsets[[0, -1]])
