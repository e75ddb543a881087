"""The model of the rounds: its learners start each fit from the last, and see the pool's guesses."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from attrs import evolve

from alframe.arrays import Bools, Ints, offsets_of, ranges
from alframe.errors import blame
from alframe.framework.context import Context, Question
from alframe.framework.costs import Cost
from alframe.framework.interfaces import Learner, Similarity
from alframe.learning.marks import with_background
from alframe.learning.training import MOST_SCORES, Training
from alframe.models.examples import Examples
from alframe.models.rules import Rules
from alframe.tags.chances import best_of_layers
from alframe.tags.decoding import best_spans, decode
from alframe.text.passages import PASSAGE
from alframe.text.spans import Spans, widened


class RoundModel:
    """For one set of sources. `sentences`, wherever it is given, is a sorted part of the pool, or None for all."""

    def __init__(self, training: Training, first: Learner | None, rng: np.random.Generator) -> None:
        self._learners, self._rng = [first] if first else [], rng
        self._text, self._tagger = training.text, evolve(training.blank, learned=training.blank.labels)
        self._examples = training.examples(self._tagger)
        most = training.recipe.round_words
        self._most_words = min(most, MOST_SCORES // len(self._tagger.scheme)) if most else len(self._text.words)

    @property
    def is_sampled(self) -> bool:
        return len(self._text.words) > self._most_words

    def fit(self, training: Training) -> None:
        count = len(training.answers)
        if len(self._examples.labels) != count:  # otherwise they have the answers, which change in place
            self._examples = training.guided()
        examples = self._examples
        self._learners += [training.new_learner(self._tagger) for _ in range(count - len(self._learners))]
        rules = Rules(training.sources.rules).judged(examples.hints, examples.labels[0])
        self._tagger = evolve(self._tagger, learners=tuple(self._learners[:count]), rules=rules)
        with blame("learner", self._tagger.learner_name):
            for layer, learner in enumerate(self._tagger.learners):
                learner.fit(examples.seen_by(layer), with_background(examples, layer), self._rng)

    def sample(self, rng: np.random.Generator) -> Ints:
        """Runs of neighbouring sentences, so that words keep most of their document around them."""
        runs = -(-len(self._text) // PASSAGE)
        count = max(1, runs * self._most_words // len(self._text.words))
        starts = rng.choice(runs, count, replace=False) * PASSAGE
        return ranges(starts, np.minimum(starts + PASSAGE, len(self._text)))

    def context(
        self, sentences: Ints | None, aside: Bools, similarity: Similarity, cost: Cost, rng: np.random.Generator
    ) -> Context:
        """A strategy sees the outermost layer. A word is as doubtful as it is there or in the innermost one."""
        examples = self._examples
        if sentences is not None:
            examples, aside = examples.select(sentences), aside[self._text.positions(sentences)]
        text, labels = examples.text, examples.labels
        scores = evolve(self._tagger, learners=self._tagger.learners[:2]).scores(examples)
        outer, *inner = (decode(table, text.sentence_offsets, labels[layer]) for layer, table in enumerate(scores))
        return Context(
            corpus=text,
            features=examples.seen_by(0),
            labels=labels[0],
            learner=self._tagger.learner,
            scores=scores[0],
            prediction=evolve(outer, margins=np.minimum(outer.margins, inner[0].margins)) if inner else outer,
            similarity=similarity,
            cost=cost,
            rng=rng,
            askable=~labels[0].known & ~aside,
        )

    def spans(self) -> Spans:
        """Those taught, and the model's elsewhere."""
        offsets = self._text.sentence_offsets
        firsts = np.unique(offsets[:-1] // (self._most_words + 1), return_index=True)[1]
        parts = [np.arange(first, last) for first, last in pairwise([*firsts.tolist(), len(self._text)])]
        return Spans.joined([(int(offsets[part[0]]), self._spans(self._examples.select(part))) for part in parts])

    def taught_spans(self, sentences: Ints) -> Spans:
        """Those of every layer, as positions in these sentences."""
        tokens, offsets = self._text.positions(sentences), offsets_of(np.diff(self._text.sentence_offsets)[sentences])
        return Spans.union([layer.select(tokens).spans(offsets) for layer in self._examples.labels])

    def with_inner_spans(self, questions: Sequence[Question]) -> list[Question]:
        """The questions, suggesting the spans of all layers and not only the outermost."""
        examples = self._examples.select(np.unique(np.array([question.sentence for question in questions], np.int64)))
        spans, known, completed = self._spans(examples), examples.labels[0].known, []
        for question in questions:
            place = examples.sentences.searchsorted(question.sentence)
            origin, limit = examples.text.sentence_offsets[place : place + 2].tolist()
            found = spans.touching(origin, limit).triples(origin)
            start, end = widened(question.start, question.end, [span for span in found if known[origin + span[0]]])
            suggestion = [span for span in found if start <= span[0] and span[1] <= end]
            completed.append(evolve(question, start=start, end=end, suggestion=suggestion))
        return completed

    def _spans(self, examples: Examples) -> Spans:
        labels, scores = examples.labels, self._tagger.scores(examples)
        if len(labels) == 1:
            return best_spans(scores[0], examples.text.sentence_offsets, labels[0])
        scores = [layer.clamped(table) for table, layer in zip(scores, labels, strict=True)]
        found = best_of_layers(scores, examples.text, self._tagger.scheme)
        return Spans.union([examples.spans(), found.within(~labels[0].known)])
