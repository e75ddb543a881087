"""Uncertainty sampling. The papers score sentences; these score the candidates of any unit."""

import numpy as np
from attrs import field, frozen, validators

from alframe import Context
from alframe.arrays import Floats

TINY = 1e-30


@frozen
class Margin:
    """How nearly a tagging that differs within the candidate scores as well as the best one."""

    def score(self, context: Context) -> Floats:
        return -context.candidates.min(context.prediction.margins)


@frozen
class _Probabilistic:
    """With a `temperature`, a softmax of the scores stands in for probabilities, so any learner will do."""

    temperature: float | None = field(default=None, validator=validators.optional(validators.ge(1e-3)))

    @property
    def needs(self) -> tuple[str, ...]:
        return ("probabilities",) if self.temperature is None else ()

    def score(self, context: Context) -> Floats:
        if not len(context.labels.taught()):  # an untaught model would rank by length alone, where a tie is random
            return np.zeros(len(context.candidates))
        return self._doubt(context)

    def _doubt(self, context: Context) -> Floats:
        raise NotImplementedError

    def _probabilities(self, context: Context) -> Floats:
        if self.temperature is None:
            return context.learner.probabilities(context.features)
        from scipy.special import softmax

        return softmax(context.scores / self.temperature, axis=1)

    def _log_confidences(self, context: Context) -> Floats:
        """For each candidate, the log-probability of the predicted tags of its unknown words.

        A sequence model gives it exactly for whole sentences. Otherwise the words count as independent.
        """
        candidates, tags, known = context.candidates, context.prediction.tags, context.labels.known
        sentences, lengths = context.corpus.sentence_of[candidates.starts], candidates.ends - candidates.starts
        joint = getattr(context.learner, "sentence_log_probabilities", None) if self.temperature is None else None
        whole = (lengths == np.diff(context.corpus.sentence_offsets)[sentences]) & ~candidates.max(known).astype(bool)
        if joint and whole.all():
            return joint(context.features, tags)[sentences]
        each = np.log(np.maximum(self._probabilities(context)[np.arange(len(tags)), tags], TINY))
        independent = candidates.mean(np.where(known, 0, each)) * lengths
        if joint and (whole & (lengths > 1)).any():
            return np.where(whole, joint(context.features, tags)[sentences], independent)
        return independent


@frozen
class LeastConfidence(_Probabilistic):
    """Minus the log-probability of the candidate's best tagging, which favours long candidates."""

    def _doubt(self, context: Context) -> Floats:
        return -self._log_confidences(context)


@frozen
class MNLP(_Probabilistic):
    """Minus the log-probability of the candidate's best tagging, divided by its length."""

    def _doubt(self, context: Context) -> Floats:
        return -self._log_confidences(context) / (context.candidates.ends - context.candidates.starts)


@frozen
class Entropy(_Probabilistic):
    """The entropy of a word's tag, averaged over the candidate."""

    def _doubt(self, context: Context) -> Floats:
        probabilities = self._probabilities(context)
        entropies = -np.einsum("ij,ij->i", probabilities, np.log(np.maximum(probabilities, TINY)))
        return context.candidates.mean(np.where(context.labels.known, 0, entropies))
