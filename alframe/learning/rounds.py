"""What the fitted model makes of the pool, or of a sample of it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Ints, ranges
from alframe.features.matrix import FeatureMatrix
from alframe.framework.context import Context, Question
from alframe.framework.costs import Cost
from alframe.framework.interfaces import Similarity
from alframe.learning.layers import Layers, with_answers
from alframe.tags.chances import best_of_layers
from alframe.tags.decoding import best_spans, decode
from alframe.text.corpus import Corpus
from alframe.text.passages import PASSAGE
from alframe.text.spans import Spans, widened

ROUND_SCORES = 20_000_000  # with many tags a sample has fewer words, so that it has at most this many scores


@frozen(eq=False)
class PoolView:
    """`sentences`, wherever it is given, is a sorted part of the pool, or None for all of it."""

    text: Corpus  # with no trace of any labels that came with it, so that no plugin can read a simulation's answers
    features: FeatureMatrix
    layers: Layers
    round_words: int | None

    @property
    def is_sampled(self) -> bool:
        return len(self.text.words) > self._most_words

    def sample(self, rng: np.random.Generator) -> Ints:
        """Runs of neighbouring sentences, so that words keep most of their document around them."""
        runs = -(-len(self.text) // PASSAGE)
        count = max(1, runs * self._most_words // len(self.text.words))
        starts = rng.choice(runs, count, replace=False) * PASSAGE
        return ranges(starts, np.minimum(starts + PASSAGE, len(self.text)))

    def context(
        self, sentences: Ints | None, aside: Bools, similarity: Similarity, cost: Cost, rng: np.random.Generator
    ) -> Context:
        """A strategy sees the outermost layer. A word is as doubtful as it is there or in the innermost one."""
        corpus, features, labels = self.text, self.features, self.layers.labels[:2]
        if sentences is not None:
            tokens = corpus.positions(sentences)
            labels, aside = [own.select(tokens) for own in labels], aside[tokens]
            corpus, features = corpus.select(sentences), features.select(sentences)
        scores = self.layers.scores(features, len(labels))
        outer, *inner = (decode(table, corpus.sentence_offsets, own) for table, own in zip(scores, labels, strict=True))
        return Context(
            corpus=corpus,
            features=features,
            labels=labels[0],
            learner=self.layers[0].learner,
            scores=scores[0],
            prediction=evolve(outer, margins=np.minimum(outer.margins, inner[0].margins)) if inner else outer,
            similarity=similarity,
            cost=cost,
            rng=rng,
            askable=~labels[0].known & ~aside,
        )

    def spans(self) -> Spans:
        """Those taught, and the model's elsewhere."""
        if not self.is_sampled:
            return self._spans(self.features, None)
        offsets = self.text.sentence_offsets
        firsts = np.unique(offsets[:-1] // self._most_words, return_index=True)[1]
        parts = [np.arange(first, last) for first, last in pairwise([*firsts.tolist(), len(self.text)])]
        return Spans.joined([(int(offsets[part[0]]), self._spans(self.features.select(part), part)) for part in parts])

    def with_inner_spans(self, questions: Sequence[Question]) -> list[Question]:
        """The questions, suggesting the spans of all layers and not only the outermost."""
        sentences = np.unique(np.array([question.sentence for question in questions], np.int64))
        features = self.features.select(sentences)
        spans, known = self._spans(features, sentences), self.layers[0].labels.known[self.text.positions(sentences)]
        completed = []
        for question in questions:
            place = sentences.searchsorted(question.sentence)
            origin, limit = features.sentence_offsets[place : place + 2].tolist()
            found = spans.touching(origin, limit).triples(origin)
            start, end = widened(question.start, question.end, [span for span in found if known[origin + span[0]]])
            suggestion = [span for span in found if start <= span[0] and span[1] <= end]
            completed.append(evolve(question, start=start, end=end, suggestion=suggestion))
        return completed

    @property
    def _most_words(self) -> int:
        if not self.round_words:
            return len(self.text.words)
        return max(1, min(self.round_words, ROUND_SCORES // len(self.layers.scheme)))

    def _spans(self, features: FeatureMatrix, sentences: Ints | None) -> Spans:
        labels, offsets, scores = self.layers.labels, features.sentence_offsets, self.layers.scores(features)
        if sentences is not None:
            labels = [own.select(self.text.positions(sentences)) for own in labels]
        if len(labels) == 1:
            return best_spans(scores[0], offsets, labels[0])
        scores = [own.clamped(table) for table, own in zip(scores, labels, strict=True)]
        text = self.text if sentences is None else self.text.select(sentences)
        return with_answers(best_of_layers(scores, text, self.layers.scheme), labels, offsets)
