"""Turns a span's raw chance into a confidence: the chance that it is exactly right."""

import numpy as np
from attrs import Factory, frozen

from alframe.arrays import Floats
from alframe.tags.chances import LEAST, Chances


@frozen(eq=False)
class Calibration:
    """A logistic curve, with a weight for each column of `evidence`. The default suits a model of a few answers."""

    weights: Floats = Factory(lambda: np.array([-0.4, 0.45, 0.9, 0.33, 0, 0.7, -0.6, 0.4]))

    def confidences(self, chances: Chances) -> Floats:
        """They are rounded here, so that a bar sees the same figure as the user."""
        return logistic(self.evidence(chances) @ self.weights).round(4)

    @staticmethod
    def evidence(chances: Chances) -> Floats:
        """For each span: 1, its log-odds, whether it is one word, and how far the layers fall short of agreeing.

        Spans outside the best tagging have four columns of their own. Saved weights depend on all this.
        """
        odds, agreed = _log_odds(chances.overall), _log_odds(chances.by_layer[:, :2].min(axis=1))
        is_one_word = chances.spans.ends - chances.spans.starts == 1
        columns, best = np.column_stack([np.ones(len(odds)), odds, is_one_word, agreed - odds]), chances.best[:, None]
        return np.hstack([columns * best, columns * ~best])


def logistic(odds: Floats) -> Floats:
    """SciPy's takes a tenth of a second to import, which tagging should not pay."""
    return (1 + np.tanh(odds / 2)) / 2


def _log_odds(chances: Floats) -> Floats:
    chances = chances.clip(LEAST / 2, 1 - 1e-6)
    return np.log(chances / (1 - chances))
