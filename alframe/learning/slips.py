"""Judges the answers by models that were not taught them. A model agrees with what it was taught, mistakes too."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from alframe.arrays import Bools, Floats, Ints, reduce_ranges
from alframe.learning.training import Training
from alframe.models.calibration import logistic
from alframe.models.examples import Examples
from alframe.tags.chances import best_of_layers
from alframe.tags.decoding import decode
from alframe.tags.labels import Labels
from alframe.text.spans import Span

FOLDS = 5
SLIP_LOG_ODDS, SLIP_SLOPE = -2.8, 1.2  # from the strength of the model's case to the chance of a slip


class Slip(NamedTuple):
    """A range of a sentence where the answer may be wrong."""

    sentence: int
    start: int
    end: int
    chance: float
    spans: list[Span]  # what a model that was not taught the sentence finds in it


def likely_slips(training: Training, most: int) -> list[Slip]:
    """The likeliest first."""
    found = [slip for held, scores in held_out_scores(training) for slip in _slips(held, scores, most)]
    return sorted(found, key=lambda slip: -slip.chance)[:most]


def held_out_scores(training: Training) -> Iterator[tuple[Examples, list[Floats]]]:
    """Each part of the answers, as scored by a learner of the others."""
    examples = training.guided().select(training.answered())
    for sentences in training.parts(FOLDS):
        is_held = np.isin(examples.sentences, sentences)
        rest = evolve(examples, labels=[layer.only(~is_held[examples.text.sentence_of]) for layer in examples.labels])
        held = examples.select(np.flatnonzero(is_held))
        yield held, training.learn(rest).scores(held)


def _slips(held: Examples, scores: Sequence[Floats], most: int) -> Iterator[Slip]:
    offsets, scheme = held.text.sentence_offsets, held.labels[0].scheme
    layers = [_disagreement(table, offsets, labels) for table, labels in zip(scores, held.labels, strict=True)]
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
    chances, found = logistic(SLIP_SLOPE * strengths + SLIP_LOG_ODDS), best_of_layers(scores, held.text, scheme)
    for place in np.argsort(-strengths, kind="stable")[:most].tolist():
        sentence = offsets.searchsorted(starts[place], "right") - 1
        origin, limit = offsets[sentence : sentence + 2].tolist()
        start, end, spans = int(starts[place]) - origin, int(ends[place]) - origin, found.touching(origin, limit)
        yield Slip(int(held.sentences[sentence]), start, end, float(chances[place]), spans.triples(origin))


def _disagreement(scores: Floats, offsets: Ints, labels: Labels) -> tuple[Bools, Floats, Floats]:
    """For each token: whether the answer rules out the model's tag; if so, its lead over the answer and its margin."""
    best = decode(scores, offsets, Labels.unknown(labels.scheme, len(scores)))
    clamped, chosen = labels.clamped(scores), (np.arange(len(scores)), best.tags)
    differs = np.isinf(clamped[chosen])
    return differs, differs * (scores[chosen] - clamped.max(axis=1)), differs * best.margins
