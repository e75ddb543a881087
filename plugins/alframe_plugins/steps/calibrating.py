"""Fits a tagger's confidences to how often models are right in documents that they were not taught."""

import numpy as np
from attrs import evolve, field, frozen, validators

from alframe import Calibration, Examples, LeakTest, Tagger, Training, matches, weigh
from alframe.arrays import Bools, Floats

SPREAD = np.array([0.5, 0.15, 0.4, 0.1] * 2)  # how far each weight of a calibration may be from its default
INTERCEPTS, ODDS = np.array([1, 0, 0, 0] * 2), 1  # columns of the evidence
SAMPLE_WORDS = 10_000  # of the pool, to see how sure a model is there


@frozen
class Calibrate:
    """Fits the confidences on answers that are held out, a part at a time, until `words` words have been judged.

    Each of the `parts` is tagged by a model that the recipe's quick steps made without its documents. Where answers
    were chosen for their doubt, models go wrong more than they admit: by `harder` of what they are less sure there
    than in the pool, in log-odds. The finished tagger may be surer than those models, as after polishing. The share
    `unearned` of that is taken off. The same models show how many names redaction leaves, which goes on the card.
    """

    parts: int = field(default=3, validator=validators.ge(2))
    words: int = field(default=12_000, validator=validators.gt(0))
    harder: float = 0.35
    unearned: float = 0.6

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        if training.quick:
            return tagger
        pool, answered = training.examples(tagger), training.answered()
        untaught = pool.select(np.setdiff1d(training.sample(SAMPLE_WORDS), answered))
        judged, words, models, leaks = [], 0, [], LeakTest(pool, training.audited, untaught)
        # Only their scores are used, so they need no route, student or splitter.
        rough = evolve(training, quick=True, only_for=pool.text.select([]), thorough=True, polish_until=None)
        for sentences in training.parts(self.parts):
            held = pool.select(np.intersect1d(sentences, answered))
            model = rough.without(sentences).finish()
            models.append(_best_evidence(model, untaught))
            judged.append(self._judged(held, model, training.audited[held.sentences], models[-1]))
            leaks.add(model, sentences)
            if (words := words + len(held.labels[0].taught())) >= self.words:
                break
        weights = fitted(*map(np.concatenate, zip(*judged, strict=True))) if judged else Calibration().weights
        # With nothing to show how good a model is, its spans have even odds.
        before = _mean(np.vstack(models) @ weights) if models else 0
        after = _mean(_best_evidence(tagger, untaught) @ weights)
        calibration = Calibration(weights - INTERCEPTS * self.unearned * max(after - before, 0))
        routes = [
            (name, route, other and evolve(other, calibration=calibration)) for name, route, other in tagger.routes
        ]
        return evolve(tagger, calibration=calibration, routes=tuple(routes)).with_card(leaks=leaks.record(tagger))

    def _judged(self, held: Examples, model: Tagger, audited: Bools, usual: Floats) -> tuple[Floats, Bools, Floats]:
        """For the model's spans in held-out answers, the arguments of `fitted`."""
        chances = weigh(model.scores(held), held.text, model.scheme)
        chances = chances[held.labels[0].known[chances.spans.starts]]  # an answer cuts no span, so it settles these
        rows, is_chosen = Calibration.evidence(chances), ~audited[held.text.sentence_of[chances.spans.starts]]
        asked = rows[chances.best & is_chosen]
        gap = max(_mean(usual[:, ODDS]) - _mean(asked[:, ODDS]), 0) if len(asked) else 0
        return rows, matches(chances.spans, held.spans()), is_chosen * self.harder * gap


def fitted(rows: Floats, right: Bools, handicaps: Floats) -> Floats:
    """The likeliest weights, given the evidence on held-out spans and which were right.

    A span's handicap is how much lower its log-odds are than those of a like span in new text.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    usual = Calibration().weights

    def loss(steps: Floats) -> tuple[float, Floats]:
        odds = rows @ (usual + SPREAD * steps) - handicaps
        misfit = (np.logaddexp(0, odds) - right * odds).sum()
        return misfit + steps @ steps / 2, SPREAD * (rows.T @ (expit(odds) - right)) + steps

    return usual + SPREAD * minimize(loss, np.zeros(len(usual)), jac=True).x


def _best_evidence(tagger: Tagger, examples: Examples) -> Floats:
    chances = weigh(tagger.scores(examples), examples.text, tagger.scheme)
    return Calibration.evidence(chances[chances.best])


def _mean(values: Floats) -> float:
    return float(values.sum()) / max(len(values), 1)
