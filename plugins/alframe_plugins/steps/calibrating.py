"""Fits a tagger's confidences to how often models are right in documents that they were not taught."""

import numpy as np
from attrs import evolve, field, frozen, validators

from alframe import Calibration, Examples, Tagger, Training, matches, weigh
from alframe.arrays import Bools, Floats

SPREAD = np.array([0.5, 0.15, 0.4, 0.1] * 2)  # how far each weight of a calibration may be from its default
INTERCEPTS = np.array([1, 0, 0, 0] * 2)
SAMPLE_WORDS = 10_000  # of the pool, to see how sure a model is there


@frozen
class Calibrate:
    """Fits the confidences, by holding out a fifth of the answers at a time until `words` words have been judged.

    An answer that was chosen for its doubt counts `chosen`. Models go wrong there more than they admit: by `harder`
    of what they are less sure there than in the pool, in log-odds. The finished tagger has also learned from models'
    tags, which makes it surer than the models of the answers alone. The share `unearned` of that is taken off.
    """

    words: int = field(default=12_000, validator=validators.gt(0))
    chosen: float = field(default=0.2, validator=validators.ge(0))
    harder: float = 0.35
    unearned: float = 0.6

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        if training.only_for is not None:
            return tagger
        pool = training.examples(tagger)
        untaught = pool.select(np.setdiff1d(training.sample(SAMPLE_WORDS), training.answered()))
        parts, words, models = [], 0, []
        for held, model in training.folds(tagger, pool):
            models.append(_best_evidence(model, untaught))
            parts.append(self._judged(held, model, training.audited[held.sentences], models[-1]))
            if (words := words + len(held.labels[0].taught())) >= self.words:
                break
        weights = fitted(*map(np.concatenate, zip(*parts, strict=True))) if parts else Calibration().weights
        # With nothing to show how good a model is, its spans have even odds.
        before = _mean(np.vstack(models) @ weights) if models else 0
        after = _mean(_best_evidence(tagger, untaught) @ weights)
        calibration = Calibration(weights - INTERCEPTS * self.unearned * max(after - before, 0))
        routes = [
            (name, route, other and evolve(other, calibration=calibration)) for name, route, other in tagger.routes
        ]
        return evolve(tagger, calibration=calibration, routes=tuple(routes))

    def _judged(
        self, held: Examples, model: Tagger, audited: Bools, usual: Floats
    ) -> tuple[Floats, Bools, Floats, Floats]:
        """For the model's spans in held-out answers, the arguments of `fitted`."""
        chances = weigh(model.scores(held), held.text, model.scheme)
        chances = chances[held.labels[0].known[chances.spans.starts]]  # an answer cuts no span, so it settles these
        rows, is_fair = Calibration.evidence(chances), audited[held.text.sentence_of[chances.spans.starts]]
        asked = rows[chances.best & ~is_fair]
        gap = max(_mean(usual[:, 1]) - _mean(asked[:, 1]), 0) if len(asked) else 0
        return (
            rows,
            matches(chances.spans, held.spans()),
            np.where(is_fair, 1, self.chosen),
            ~is_fair * self.harder * gap,
        )


def fitted(rows: Floats, right: Bools, counts: Floats, handicaps: Floats) -> Floats:
    """The likeliest weights, given the evidence on held-out spans, which were right, and how much each counts.

    A span's handicap is how much lower its log-odds are than those of a like span in new text.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    usual = Calibration().weights

    def loss(steps: Floats) -> tuple[float, Floats]:
        odds = rows @ (usual + SPREAD * steps) - handicaps
        misfit = counts @ (np.logaddexp(0, odds) - right * odds)
        return misfit + steps @ steps / 2, SPREAD * (rows.T @ (counts * (expit(odds) - right))) + steps

    return usual + SPREAD * minimize(loss, np.zeros(len(usual)), jac=True).x


def _best_evidence(tagger: Tagger, examples: Examples) -> Floats:
    chances = weigh(tagger.scores(examples), examples.text, tagger.scheme)
    return Calibration.evidence(chances[chances.best])


def _mean(values: Floats) -> float:
    return float(values.sum()) / max(len(values), 1)
