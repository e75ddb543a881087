"""Batchers that walk down the ranking."""

from collections.abc import Iterator

import numpy as np
from attrs import field, frozen, validators

from alframe import Context
from alframe.arrays import Ints


@frozen
class TopK:
    """The best candidates, however alike they are."""

    def pick(self, context: Context, ranking: Ints) -> Ints:
        return ranking


@frozen
class Distinct:
    """The best candidate for each string, before any string comes twice."""

    def pick(self, context: Context, ranking: Ints) -> Ints:
        return ranking[np.argsort(turns(context.similarity.keys(context.candidates[ranking])), kind="stable")]


@frozen
class Threshold:
    """Local diversity: skips a candidate whose similarity to an earlier pick reaches `beta` (by default, the mean).

    When none is left, `beta` rises by `step` until the batch is full.
    """

    beta: float | None = field(default=None, validator=validators.optional(validators.ge(0)))
    step: float = field(default=0.05, validator=validators.ge(0.001))

    def pick(self, context: Context, ranking: Ints) -> Iterator[int]:
        similarity, ranked = context.similarity, context.candidates[ranking]
        beta = float(similarity.density(context.candidates).mean()) if self.beta is None else self.beta
        _, firsts, string_of = np.unique(similarity.keys(ranked), return_index=True, return_inverse=True)
        compare = similarity.against(ranked[firsts])
        nearest = np.zeros(len(firsts), np.float32)  # each string's greatest similarity to a pick
        waiting = np.ones(len(ranking), bool)
        while waiting.any():
            unlike = waiting & (nearest < beta)[string_of]
            if not unlike.any():
                beta += self.step
                continue
            best = int(unlike.argmax())
            waiting[best] = False
            yield int(ranking[best])
            np.maximum(nearest, compare(ranked[best : best + 1])[:, 0], out=nearest)


def turns(groups: Ints) -> Ints:
    """For each item, how many of its group come before it."""
    order, earlier = np.argsort(groups, kind="stable"), np.empty(len(groups), np.int64)
    earlier[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return earlier
