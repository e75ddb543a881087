"""The default polisher: small recurrent networks learn the pool, under noise, as the usual model tags it."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import define, field, frozen, validators

from alframe import AlframeError, Corpus, FeatureMatrix, Lesson, decode
from alframe.arrays import Arrays, Floats, Ints
from alframe_plugins.encoder.network import require_torch
from alframe_plugins.polish.stretches import EDGE, LENGTH, OUTSIDE, Stretches

STRETCHES_A_STEP, STRETCHES_AT_ONCE = 16, 256  # in training, and in tagging
WARM_UP = 0.08  # the share of a network's training in which the rate rises
MOST_PASSES, LEAST_WORDS = 15, 100_000  # a small pool is read only so often, but each network reads so many words
ANSWER_WEIGHT = 3.0
SHARPNESS = 4.5  # log-odds for each unit of score
# Networks that learn a model's own tags grow too sure, which would inflate the confidences, and too shy of new names.
MOST_LEAD, OUTSIDE_HANDICAP = 1.2, 0.25


@frozen(eq=False)
class _Targets:
    tags: Ints  # by token and layer of spans
    weights: Floats
    interest: Floats  # a running sum over the tokens of how much each has to teach


@define(eq=False)
class LstmPolisher:
    """Small LSTMs over the recipe's word vectors, which learn the answers and the usual model's surer tags.

    Up to `networks` are kept. Each reads up to `words` words, as tagged with the one before. Tags with a margin under
    `least_margin` are not taught. `dropout` is the share of each vector that is hidden in training.
    """

    networks: int = field(default=3, validator=validators.ge(1))
    words: int = field(default=700_000, validator=validators.ge(1))
    width: int = field(default=128, validator=validators.ge(1))
    least_margin: float = field(default=0.6, validator=validators.ge(0))
    dropout: float = field(default=0.3, validator=[validators.ge(0), validators.lt(1)])
    rate: float = field(default=3e-3, validator=validators.gt(0))

    _trained: list[Arrays] = field(init=False, factory=list)
    _handicaps: Floats = field(init=False)  # by layer of spans, any token, and tag

    def check(self) -> None:
        require_torch("Polishing")

    def fit(self, lesson: Lesson, steps: Iterator[float], rng: np.random.Generator) -> None:
        """The first fit trains one network, to be judged. The second trains those that replace it, while time lasts."""
        stretches = Stretches.of(lesson.text, lesson.features)
        if not stretches.blocks:
            raise AlframeError("The polisher 'lstm' needs features that give vectors. Add 'encoder' to the recipe.")
        self._handicaps = np.float32(OUTSIDE_HANDICAP) * np.array([[own.scheme.types < 0] for own in lesson.answers])
        earlier, began = len(self._trained), 0.0
        try:
            for _ in range(self.networks if earlier else 1):
                ended = self._add_network(stretches, self._targets(lesson, stretches), steps, began, rng)
                if ended is None or 1 - ended < 0.7 * (ended - began):
                    break
                began = ended
        finally:
            self._trained = self._trained[earlier:] or self._trained

    def scores(self, corpus: Corpus, features: FeatureMatrix) -> Sequence[Floats]:
        return list(self._scores(Stretches.of(corpus, features), self._trained).clip(-MOST_LEAD) - self._handicaps)

    def save(self) -> Arrays:
        stacked = {name: np.stack([weights[name] for weights in self._trained]) for name in self._trained[0]}
        return stacked | {"handicaps": self._handicaps}

    def restore(self, arrays: Arrays) -> None:
        stacked = dict(arrays)
        self._handicaps = stacked.pop("handicaps")
        self._trained = [dict(zip(stacked, own, strict=True)) for own in zip(*stacked.values(), strict=True)]

    def _scores(self, stretches: Stretches, networks: list[Arrays]) -> Floats:
        """By layer of spans, token and tag."""
        from alframe_plugins.polish.network import logits

        covering, shape = stretches.covering(), self._handicaps[:, 0].shape
        scores = np.empty((stretches.document_offsets[-1], *shape), np.float32)
        for first in range(0, len(covering), STRETCHES_AT_ONCE):
            places = covering[first : first + STRETCHES_AT_ONCE]
            vectors, middles = stretches.vectors(places), places[:, EDGE:-EDGE]
            found = np.mean([logits(weights, vectors) for weights in networks], axis=0)[:, EDGE:-EDGE]
            scores[middles[middles != OUTSIDE]] = found[middles != OUTSIDE].reshape(-1, *shape)
        return (scores - scores.max(axis=2, keepdims=True)).swapaxes(0, 1) / SHARPNESS

    def _add_network(
        self, stretches: Stretches, targets: _Targets, steps: Iterator[float], began: float, rng: np.random.Generator
    ) -> float | None:
        """Gives the share of the time that was spent when it had read its words, or None if the steps ran out."""
        from alframe_plugins.polish.trainer import Trainer

        trainer = Trainer(stretches.scales(), self.width, self._handicaps.size, self.dropout, rng)
        most, done = min(self.words, max(MOST_PASSES * len(targets.tags), LEAST_WORDS)), 0.0
        try:
            for number, spent in enumerate(steps):
                if (done := max((spent - began) / (1 - began), number * STRETCHES_A_STEP * LENGTH / most)) >= 1:
                    return spent
                tokens = targets.interest.searchsorted(rng.random(STRETCHES_A_STEP) * targets.interest[-1])
                places = stretches.around(tokens, rng.integers(LENGTH, size=len(tokens)))
                weights = targets.weights[places] * (places != OUTSIDE)[:, :, None]
                rate = self.rate * min(done / WARM_UP, 1 - done)
                trainer.step(stretches.vectors(places), targets.tags[places], weights, rate)
        finally:
            if done > 0.5 or not self._trained:  # one that was stopped sooner would drag the others down
                self._trained.append(trainer.weights())
        return None

    def _targets(self, lesson: Lesson, stretches: Stretches) -> _Targets:
        """The pool as the usual model tags it, together with the latest network if there is one."""
        tables = np.array(lesson.scores)
        if self._trained:
            tables = (tables + self._scores(stretches, self._trained[-1:])) / 2
        tags, weights, interest = [], [], np.full(len(lesson.hidden), 0.01)
        for scores, answers in zip(tables, lesson.answers, strict=True):
            best = decode(scores, lesson.text.sentence_offsets, answers)
            tags.append(best.tags)
            weights.append(np.where(answers.known, ANSWER_WEIGHT, best.margins > self.least_margin) * ~lesson.hidden)
            interest += (answers.scheme.types[best.tags] >= 0) * 1 + (best.margins < 1)
            interest += answers.known * ANSWER_WEIGHT / 2
        return _Targets(np.column_stack(tags), np.column_stack(weights).astype(np.float32), interest.cumsum())
