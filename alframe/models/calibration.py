"""Turns a span's raw chance into a confidence: the chance that it is exactly right."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from attrs import define, frozen

from alframe.arrays import Bools, Floats
from alframe.tags.chances import LEAST, Chances

# For each column of `evidence`: its usual weight, which stands until held-out answers say otherwise, and its spread.
USUAL = np.array([-0.4, 0.45, 0.9, 0.33, 0, 0.7, -0.6, 0.4])
SPREAD = np.array([0.5, 0.15, 0.4, 0.1] * 2)


@frozen(eq=False)
class Calibration:
    """A logistic curve."""

    weights: Floats

    @classmethod
    def fit(cls, rows: Floats, right: Bools, counts: Floats, handicaps: Floats) -> "Calibration":
        """The likeliest weights, given the evidence on held-out spans, which were right, and how much each counts.

        A span's handicap is how much lower its log-odds are than those of a like span in new text.
        """
        from scipy.optimize import minimize

        def loss(steps: Floats) -> tuple[float, Floats]:
            odds = rows @ (USUAL + SPREAD * steps) - handicaps
            misfit = counts @ (np.logaddexp(0, odds) - right * odds)
            return misfit + steps @ steps / 2, SPREAD * (rows.T @ (counts * (logistic(odds) - right))) + steps

        return cls(USUAL + SPREAD * minimize(loss, np.zeros(len(USUAL)), jac=True).x)

    def confidences(self, chances: Chances) -> Floats:
        return logistic(evidence(chances) @ self.weights)


@define(eq=False, slots=False)
class LateCalibration:
    """A calibration that is made when it is first needed. A learning curve makes many taggers, and needs none."""

    _make: Callable[[], Calibration] | None

    @cached_property
    def weights(self) -> Floats:
        assert self._make
        weights, self._make = self._make().weights, None  # which frees the pool's features
        return weights

    def confidences(self, chances: Chances) -> Floats:
        return Calibration(self.weights).confidences(chances)

    def __reduce__(self) -> tuple[Any, ...]:
        return Calibration, (self.weights,)


def evidence(chances: Chances) -> Floats:
    """A row for each span. Those outside the best tagging have columns of their own. Saved weights depend on these."""
    odds, agreed = log_odds(chances.overall), log_odds(chances.by_layer[:, :2].min(axis=1))
    is_one_word = chances.spans.ends - chances.spans.starts == 1
    columns, best = np.column_stack([np.ones(len(odds)), odds, is_one_word, agreed - odds]), chances.best[:, None]
    return np.hstack([columns * best, columns * ~best])


def log_odds(chances: Floats) -> Floats:
    chances = chances.clip(LEAST / 2, 1 - 1e-6)
    return np.log(chances / (1 - chances))


def logistic(odds: Floats) -> Floats:
    return (1 + np.tanh(odds / 2)) / 2
