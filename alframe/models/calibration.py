"""Turns a span's raw chance into a confidence: the chance that it is exactly right."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from attrs import define, frozen

from alframe.arrays import Bools, Floats
from alframe.tags.chances import LEAST, Chances

# For each of the `evidence`: its usual weight, which stands until held-out answers say otherwise, and its spread.
USUAL = np.array([-0.3, 0.8, 0.0, 0.0, 0.0])
SPREAD = np.array([0.5, 0.15, 0.1, 0.3, 0.3])


@frozen(eq=False)
class Calibration:
    """A logistic curve."""

    weights: Floats

    @classmethod
    def fit(cls, rows: Floats, right: Bools, counts: Floats) -> "Calibration":
        """The likeliest weights, given the evidence on held-out spans, which were right, and how much each counts."""
        weights, stiffness = USUAL.copy(), np.diag(SPREAD**-2)
        # The loss never bends more than this, so each step lowers it.
        steps = np.linalg.inv(rows.T * (counts / 4) @ rows + stiffness)
        for _ in range(2_000):
            step = steps @ (rows.T @ (counts * (right - _logistic(rows @ weights))) - stiffness @ (weights - USUAL))
            weights += step
            if np.abs(step).max() < 1e-4:
                break
        return cls(weights)

    def confidences(self, chances: Chances) -> Floats:
        return _logistic(evidence(chances) @ self.weights)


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
    """A row for each span. Saved weights depend on exactly these columns."""
    overall, lengths = chances.overall, chances.spans.ends - chances.spans.starts
    odds, agreed = _log_odds(overall), _log_odds(chances.by_layer[:, :2].min(axis=1))
    return np.column_stack([np.ones(len(odds)), odds, agreed - odds, np.log(lengths), np.minimum(odds, 0)])


def _log_odds(chances: Floats) -> Floats:
    chances = chances.clip(LEAST / 2, 1 - 1e-6)
    return np.log(chances / (1 - chances))


def _logistic(odds: Floats) -> Floats:
    return (1 + np.tanh(odds / 2)) / 2
