"""With few answers, a tagger gains from first learning some of the pool as it tags it itself.

The pool's words and contexts then lend each other what the answers say of either. Rounds go without, to stay quick.
"""

from collections.abc import Callable

import numpy as np
from attrs import frozen

from alframe.arrays import Floats
from alframe.errors import blame
from alframe.features.matrix import FeatureMatrix
from alframe.learning.layers import Layers
from alframe.learning.rounds import PoolView
from alframe.models.calibration import Calibration
from alframe.tags.chances import handicapped, weigh
from alframe.tags.decoding import decode
from alframe.tags.labels import Labels
from alframe.text.corpus import Corpus
from alframe.text.passages import even_sample
from alframe.threads import one_thread

WORDS = 40_000  # of the pool
MOST_TAUGHT = 20_000  # words; with more answers it gains next to nothing
LEAST_MARGIN = 0.3  # closer calls are not learned
# The names that the model misses must not be learned as none. They are mostly rare words, with at most so many uses.
RARE, LEAST_RARE_MARGIN = 2, 1


@frozen(eq=False)
class SelfTrained:
    """Fitted layers, with the sample that they learned from and the first model's scores of it."""

    layers: Layers
    text: Corpus
    features: FeatureMatrix
    first_scores: list[Floats]

    def calibration(self, first: Callable[[], Calibration]) -> Calibration:
        """From the first model's. It cannot be cross-validated, as it has learned every answer through that model."""
        with one_thread():
            tables = self.first_scores, self.layers.scores(self.features)
        return first().carried_over(*(weigh(scores, self.text, self.layers.scheme) for scores in tables))


def gains_from_self_training(layers: Layers) -> bool:
    """Nested spans and parts of speech do not, and nor does a pool that is mostly labelled."""
    labels, is_flat = layers[0].labels, layers.scheme.has_outside and not layers.nested
    is_early = len(labels.taught()) <= min(MOST_TAUGHT, len(labels.codes) // 2)
    return hasattr(layers.maker.first, "primed") and is_flat and is_early and bool(labels.span_counts().any())


def self_trained(view: PoolView, rng: np.random.Generator) -> SelfTrained:
    """The view's layers are fitted already, and stay as they are."""
    sentences = even_sample(view.text, WORDS / len(view.text.words))
    text, features = view.text.select(sentences), view.features.select(sentences)
    layers, scores = view.layers.relabelled(view.layers.labels), view.layers.scores(features)
    lesson = _lesson(scores[0], text, layers[0].labels.select(view.text.positions(sentences)))
    with blame("learner", layers.maker.name):
        layers[0].learner = layers[0].learner.primed(features, [lesson], rng)  # type: ignore[attr-defined]
    layers.fit(view.features, rng)
    return SelfTrained(layers, text, features, scores)


def _lesson(scores: Floats, text: Corpus, answers: Labels) -> Labels:
    scheme = answers.scheme
    best = decode(handicapped(scores, scheme), text.sentence_offsets, answers)
    lesson = Labels.unknown(scheme, len(scores))
    lesson.answer(slice(None), best.spans)
    may_be_missed = (scheme.types[best.tags] < 0) & (np.bincount(text.words)[text.words] <= RARE)
    return lesson.only(best.margins > np.where(may_be_missed, LEAST_RARE_MARGIN, LEAST_MARGIN))
