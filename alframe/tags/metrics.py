"""Exact-match scores. With a span for every token, as in POS tagging, all three equal the accuracy."""

import numpy as np
from attrs import frozen

from alframe.arrays import Bools
from alframe.text.spans import Spans


@frozen
class Score:
    hits: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.hits / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.predicted + self.gold, 1)


def matches(spans: Spans, others: Spans) -> Bools:
    """For each span, whether `others` has one with the same range and label."""
    others = others.only(spans.names)
    if not len(others):
        return np.zeros(len(spans), bool)
    nearest = others[np.minimum(others.starts.searchsorted(spans.starts), len(others) - 1)]
    return (nearest.starts == spans.starts) & (nearest.ends == spans.ends) & (nearest.types == spans.types)


def score(gold: Spans, predicted: Spans) -> Score:
    """The micro average over all labels."""
    return Score(int(matches(predicted, gold).sum()), len(predicted), len(gold))


def score_by_label(gold: Spans, predicted: Spans) -> dict[str, Score]:
    return {name: score(gold.only([name]), predicted.only([name])) for name in sorted({*gold.names, *predicted.names})}
