"""Turns a span's raw chance into a confidence: the chance that it is exactly right."""

import numpy as np
from attrs import frozen

from alframe.arrays import Bools, Floats
from alframe.tags.chances import LEAST, Chances

# For each column of `evidence`: its usual weight, which stands until held-out answers say otherwise, and its spread.
USUAL = np.array([-0.4, 0.45, 0.9, 0.33, 0, 0.7, -0.6, 0.4])
SPREAD = np.array([0.5, 0.15, 0.4, 0.1] * 2)
INTERCEPTS = np.array([1, 0, 0, 0] * 2)
UNEARNED = 0.6  # the share of such a model's added log-odds that it has not earned by being right more often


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
        """They are rounded here, so that a bar sees the same figure as the user."""
        return logistic(evidence(chances) @ self.weights).round(4)

    def carried_over(self, own: Chances, other: Chances) -> "Calibration":
        """For a model that has learned from this one's tags, and so is surer. Both were given the same text."""
        if not (own.best.any() and other.best.any()):
            return self
        before, after = ((evidence(chances[chances.best]) @ self.weights).mean() for chances in (own, other))
        return Calibration(self.weights - INTERCEPTS * UNEARNED * max(after - before, 0))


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
