"""A learner that has been taught one choice."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints
from alframe.facts.choices import Choice, Items
from alframe.facts.describing import described
from alframe.features.matrix import Block, FeatureMatrix
from alframe.framework.interfaces import Learner

RULED_OUT = -10.0  # the score of a value that an item's labels do not admit
SHARPNESS = 4.5  # turns a lead of 1 into odds of about 90, as for spans
LEAST_CHANCE = 0.35  # of a relation that is reported. Under a half, as a miss costs F1 more than a false one does.
ITEMS_AT_ONCE = 4_096


@frozen(eq=False)
class Chooser:
    choice: Choice
    learner: Learner

    def scores(self, items: Items, features: FeatureMatrix) -> Floats:
        """For each item and value. `features` are those of the items."""
        return np.where(items.allowed, self.learner.scores(features), RULED_OUT).astype(np.float32)

    def chosen(
        self, items: Items, vectors: Block | None, bar: float | None = None
    ) -> Iterator[tuple[Ints, int, float]]:
        """The members, value and confidence of each span, or of each pair whose relation reaches the `bar`.

        The confidence allows for the spans themselves being wrong.
        """
        first_value, sure = int(self.choice.is_of_pairs), items.spans.confidences
        least = (LEAST_CHANCE if bar is None else bar) * self.choice.is_of_pairs
        for first in range(0, len(items), ITEMS_AT_ONCE):
            part = items[first : first + ITEMS_AT_ONCE]
            scores = self.scores(part, described(part, vectors))
            odds = np.exp(SHARPNESS * (scores - scores.max(axis=1, keepdims=True)))
            values = first_value + scores[:, first_value:].argmax(axis=1)
            chances = odds[np.arange(len(part)), values] / odds.sum(axis=1)
            chances *= 1 if sure is None else sure[part.members].prod(axis=1)
            kept = chances >= least
            yield from zip(part.members[kept], values[kept].tolist(), chances[kept].tolist(), strict=True)
