"""The CRF as a learner."""

import warnings

import numpy as np
from attrs import define, evolve, field, validators

from alframe import FeatureMatrix, KeyIndex, Labels
from alframe.arrays import Arrays, Floats, Ints
from alframe_plugins.crf.chains import Chains
from alframe_plugins.crf.lbfgs import minimise
from alframe_plugins.crf.likelihood import Likelihood

MOST_STEPS = 2_000
LOG_ODDS_A_MARGIN = 4  # scorers and stopping rules take a gap of 1 as sure; here that is odds of 55 to 1


@define(eq=False)
class CRF:
    """A linear-chain CRF, trained on partial labels by marginal likelihood, which starts each fit from the last.

    The penalty is |w|² / 2C. Training sums over the tags of the unknown words within `reach` of a label.
    """

    C: float = field(default=5.0, validator=[validators.gt(0), validators.le(1e6)])
    reach: int = field(default=1, validator=validators.ge(0))
    tolerance: float = field(default=2e-3, validator=validators.ge(0))

    _columns: KeyIndex = field(init=False, factory=KeyIndex)
    _weights: Floats = field(init=False, factory=lambda: np.zeros((0, 0), np.float32))
    _links: Floats = field(init=False, factory=lambda: np.zeros((0, 0), np.float32))

    def fit(self, features: FeatureMatrix, labels: Labels, rng: np.random.Generator) -> None:
        likelihood = Likelihood(features, labels, self._columns, self.C, min(self.reach, len(features)))
        point = likelihood.point(self._weights, self._links)
        if len(labels.taught()):
            found = minimise(likelihood, point, self.tolerance, MOST_STEPS)
            if not found.converged:
                warnings.warn("The CRF did not converge. Lower C, or raise the tolerance.", RuntimeWarning, 2)
            point = found.point
        else:
            point[:] = 0
        weights, self._links = likelihood.model(point)
        self._weights = weights.copy()

    def scores(self, features: FeatureMatrix) -> Floats:
        """Log-marginals. They carry the transitions, so the loop's decoding, which has none, is posterior decoding."""
        scores = self.probabilities(features)
        np.log(np.maximum(scores, 1e-30, out=scores), out=scores)
        return np.divide(scores, LOG_ODDS_A_MARGIN, out=scores)

    def probabilities(self, features: FeatureMatrix) -> Floats:
        chains, logs = self._log_potentials(features)
        return chains.posterior(np.exp(logs, out=logs), self._links).marginals

    def sentence_log_probabilities(self, features: FeatureMatrix, tags: Ints) -> Floats:
        """For each sentence, the log-probability that it is tagged as in `tags`."""
        chains, logs = self._log_potentials(features)
        totals = chains.posterior(np.exp(logs), self._links, negligible=np.inf).log_totals
        return chains.log_weights(logs, self._links, tags) - totals

    def fresh(self) -> "CRF":
        return evolve(self)

    def save(self) -> Arrays:
        return {"columns": self._columns.keys(), "weights": self._weights, "links": self._links}

    def restore(self, arrays: Arrays) -> None:
        self._columns, self._weights, self._links = KeyIndex(arrays["columns"]), arrays["weights"], arrays["links"]

    def _log_potentials(self, features: FeatureMatrix) -> tuple[Chains, Floats]:
        chains = Chains.of_sentences(features.sentence_offsets)
        return chains, chains.log_potentials(features.dot(self._weights, self._columns), self._links)
