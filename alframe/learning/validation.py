"""Judges the answers by models that were not taught them. A model agrees with what it was taught, mistakes too."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from alframe.arrays import Bools, Floats, Ints, reduce_ranges
from alframe.features.matrix import FeatureMatrix
from alframe.learning.layers import Layers, taught_spans
from alframe.models.calibration import USUAL, Calibration, evidence, log_odds, logistic
from alframe.tags.chances import Chances, best_of_layers, weigh
from alframe.tags.decoding import decode
from alframe.tags.labels import Labels
from alframe.tags.metrics import matches
from alframe.text.corpus import Corpus
from alframe.text.passages import PASSAGE
from alframe.text.spans import Span
from alframe.threads import one_thread

FOLDS = 5
ENOUGH_WORDS = 12_000  # held out, to calibrate on
SAMPLE_WORDS = 10_000  # of the pool, to see how sure the model is there
# Answers that were chosen for their doubt are a biased sample. They count for less; and by as much as the model is less
# sure of them than of the pool, in log-odds, it is wrong more often than it admits: by this share of that.
CHOSEN_WEIGHT, HANDICAP = 0.2, 0.35
SLIP_LOG_ODDS, SLIP_SLOPE = -2.8, 1.2  # from the strength of the model's case to the chance of a slip


class Slip(NamedTuple):
    """A range of a sentence where the answer may be wrong."""

    sentence: int
    start: int
    end: int
    chance: float
    spans: list[Span]  # what a model that was not taught the sentence finds in it


@frozen(eq=False)
class _Fold:
    sentences: Ints  # in the pool
    text: Corpus
    labels: list[Labels]  # for each layer
    scores: list[Floats]
    model: Layers


class Validation:
    """Made from the answers as they stand; later teaching does not change it."""

    def __init__(self, text: Corpus, features: FeatureMatrix, layers: Layers, seed: int) -> None:
        self._text, self._features, self._layers, self._seed = text, features, layers, seed
        self._sentences = np.unique(text.sentence_of[layers[0].labels.taught()])
        tokens = text.positions(self._sentences)
        self._labels = [labels.select(tokens) for labels in layers.labels]

    def calibration(self, weights: Floats) -> Calibration:
        """`weights` says how much each token of the pool counts: 1 if it is a fair sample, 0 if it is no answer."""
        parts, words = [], 0.0
        for fold in self._folds(np.isin(self._sentences, self._text.sentence_of[weights > 0])):
            own = weights[self._text.positions(fold.sentences)]
            chances = weigh(fold.scores, fold.text, self._layers.scheme)
            chances = chances[own[chances.spans.starts] > 0]  # an answer cuts no span, so it settles these
            right = matches(chances.spans, taught_spans(fold.labels, fold.text.sentence_offsets))
            counts = own[chances.spans.starts]
            handicaps = (counts < 1) * self._handicap(fold.model, chances[counts < 1])
            parts.append((evidence(chances), right, counts, handicaps))
            if (words := words + np.count_nonzero(own)) >= ENOUGH_WORDS:
                break
        return Calibration.fit(*map(np.concatenate, zip(*parts, strict=True))) if parts else Calibration(USUAL)

    def slips(self, most: int) -> list[Slip]:
        """The likeliest first."""
        found = [slip for fold in self._folds(np.ones(len(self._sentences), bool)) for slip in _slips(fold, most)]
        return sorted(found, key=lambda slip: -slip.chance)[:most]

    def _handicap(self, model: Layers, chosen: Chances) -> float:
        if not (chosen.best.any() and len(self._untaught[0])):
            return 0
        text, features = self._untaught
        usual = weigh(model.scores(features), text, model.scheme)
        if not usual.best.any():
            return 0
        sureness = [log_odds(chances.overall[chances.best]).mean() for chances in (usual, chosen)]
        return HANDICAP * max(sureness[0] - sureness[1], 0)

    @cached_property
    def _untaught(self) -> tuple[Corpus, FeatureMatrix]:
        """An even sample of the sentences that have no answer."""
        step = 1 + len(self._text.words) // SAMPLE_WORDS
        sentences = np.setdiff1d(np.arange(0, len(self._text), step), self._sentences)
        return self._text.select(sentences), self._features.select(sentences)

    def _folds(self, judged: Bools) -> Iterator[_Fold]:
        """Each holds out a share of the `judged` sentences."""
        if len(self._sentences) < FOLDS:
            return
        features = self._features.select(self._sentences)
        lengths = np.diff(features.sentence_offsets)
        run = int(np.clip(np.count_nonzero(judged) // (4 * FOLDS), 1, PASSAGE))
        folds = np.where(judged, judged.cumsum() // run % FOLDS, -1)
        for number in np.unique(folds[judged]).tolist():
            held = folds == number
            tokens = np.repeat(held, lengths)
            layers = self._layers.relabelled([labels.only(~tokens) for labels in self._labels])
            with one_thread():
                layers.fit(features, np.random.default_rng([self._seed, number]))
                scores = layers.scores(features.select(np.flatnonzero(held)))
            labels = [own.select(np.flatnonzero(tokens)) for own in self._labels]
            yield _Fold(self._sentences[held], self._text.select(self._sentences[held]), labels, scores, layers)


def _slips(fold: _Fold, most: int) -> Iterator[Slip]:
    offsets, scheme = fold.text.sentence_offsets, fold.labels[0].scheme
    layers = [_disagreement(scores, offsets, labels) for scores, labels in zip(fold.scores, fold.labels, strict=True)]
    disputed = np.any([layer[0] for layer in layers], axis=0)
    edges = np.diff(disputed, prepend=False, append=False)
    edges[offsets] = True
    starts, ends = np.flatnonzero(edges[:-1] & disputed), np.flatnonzero(edges[1:] & disputed) + 1
    # The model's case is strong if it firmly rejects some of the answer, and is sure of all that it says instead.
    strengths = np.max(
        [
            reduce_ranges(np.maximum, gaps, starts, ends) + reduce_ranges(np.minimum, margins, starts, ends)
            for _, gaps, margins in layers
        ],
        axis=0,
    )
    chances, found = logistic(SLIP_SLOPE * strengths + SLIP_LOG_ODDS), best_of_layers(fold.scores, fold.text, scheme)
    for place in np.argsort(-strengths, kind="stable")[:most].tolist():
        sentence = offsets.searchsorted(starts[place], "right") - 1
        origin, limit = offsets[sentence : sentence + 2].tolist()
        start, end, spans = int(starts[place]) - origin, int(ends[place]) - origin, found.touching(origin, limit)
        yield Slip(int(fold.sentences[sentence]), start, end, float(chances[place]), spans.triples(origin))


def _disagreement(scores: Floats, offsets: Ints, labels: Labels) -> tuple[Bools, Floats, Floats]:
    """For each token: whether the answer rules out the model's tag; if so, its lead over the answer and its margin."""
    own = decode(scores, offsets, Labels.unknown(labels.scheme, len(scores)))
    clamped, chosen = labels.clamped(scores), (np.arange(len(scores)), own.tags)
    differs = np.isinf(clamped[chosen])
    return differs, differs * (scores[chosen] - clamped.max(axis=1)), differs * own.margins
