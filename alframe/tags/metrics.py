"""Exact-match scores. With a span for every token, as in POS tagging, all three equal the accuracy."""

import numpy as np
from attrs import frozen

from alframe.arrays import Bools, Ints, mix
from alframe.text.spans import Spans

BARS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@frozen
class Score:
    """How many spans were exactly right, how many were predicted, and how many are true. Scores can be added."""

    hits: int
    predicted: int
    gold: int

    def __add__(self, other: "Score") -> "Score":
        return Score(self.hits + other.hits, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def precision(self) -> float:
        """The share of the predicted spans that are right."""
        return self.hits / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        """The share of the true spans that were found."""
        return self.hits / max(self.gold, 1)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.hits / max(self.predicted + self.gold, 1)


def matches(spans: Spans, others: Spans) -> Bools:
    """For each span, whether `others` has one with the same range and label."""
    by_characters = spans.characters is not None and others.characters is not None
    return np.isin(_keys(spans, by_characters), _keys(others.only(spans.names), by_characters))


def _keys(spans: Spans, by_characters: bool) -> Ints:
    if by_characters and spans.characters is not None:
        return mix(*spans.characters.T, spans.types)
    return mix(spans.starts, spans.ends, spans.types)


def score(gold: Spans, predicted: Spans) -> Score:
    """The micro average over all labels."""
    return Score(int(matches(predicted, gold).sum()), len(predicted), len(gold))


def tradeoff(gold: Spans, predicted: Spans) -> dict[float, Score]:
    """The score at each of the `BARS`, of spans that were predicted with the lowest as their `min_confidence`."""
    assert predicted.confidences is not None
    right = matches(predicted, gold)
    above = {bar: predicted.confidences >= bar for bar in BARS}
    return {bar: Score(int(right[kept].sum()), int(kept.sum()), len(gold)) for bar, kept in above.items()}


def score_by_label(gold: Spans, predicted: Spans) -> dict[str, Score]:
    """A score for each label that either side has."""
    return {name: score(gold.only([name]), predicted.only([name])) for name in sorted({*gold.names, *predicted.names})}
