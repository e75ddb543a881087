"""A learner that has been taught one choice."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints
from alframe.facts.choices import Choice, Items
from alframe.facts.describing import described
from alframe.features.matrix import Block, FeatureMatrix
from alframe.framework.interfaces import Learner
from alframe.tags.chances import SHARPNESS

RULED_OUT = -10.0  # the score of a value that an item's labels do not admit
LEAST_CHANCE = 0.35  # of a relation that is reported. Under a half, as a miss costs F1 more than a false one does.


@frozen(eq=False)
class Chooser:
    choice: Choice
    learner: Learner

    def scores(self, items: Items, features: FeatureMatrix) -> Floats:
        """For each item and value. `features` are those of the items."""
        return np.where(items.allowed, self.learner.scores(features), RULED_OUT).astype(np.float32)

    def chances(self, items: Items, vectors: Block | None) -> Floats:
        scores = np.vstack([self.scores(part, described(part, vectors)) for part in items.in_parts()])
        odds = np.exp(SHARPNESS * (scores - scores.max(axis=1, keepdims=True)))
        return odds / odds.sum(axis=1, keepdims=True)

    def best(self, chances: Floats) -> tuple[Ints, Floats]:
        """Each item's likeliest value other than "unrelated", and its chance."""
        first = int(self.choice.is_of_pairs)
        return first + chances[:, first:].argmax(axis=1), chances[:, first:].max(axis=1)

    @property
    def least_chance(self) -> float:
        """A span always gets a value."""
        return LEAST_CHANCE * self.choice.is_of_pairs

    def chosen(self, items: Items, vectors: Block | None, bar: float | None) -> Iterator[tuple[int, int, float]]:
        """The place, value and confidence of each span, or of each pair whose relation reaches the `bar`.

        The confidence allows for the spans themselves being wrong.
        """
        values, chances = self.best(self.chances(items, vectors))
        if (of_spans := items.spans.confidences) is not None:
            chances *= of_spans[items.members].prod(axis=1)
        kept = np.flatnonzero(chances >= (self.least_chance if bar is None else bar * self.choice.is_of_pairs))
        return zip(kept.tolist(), values[kept].tolist(), chances[kept].tolist(), strict=True)
