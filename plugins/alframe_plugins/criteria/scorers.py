"""Informativeness and representativeness (thesis, sections 3.1 and 3.2)."""

import numpy as np
from attrs import frozen

from alframe import Context
from alframe.arrays import Floats


def distances(context: Context) -> Floats:
    """The thesis's Dist*: each word's distance from the hyperplane, and 1 for any outside the margin.

    With one binary model a word's margin is |f(x)|. With more tags it is the gap to the next best tagging.
    """
    return np.minimum(context.prediction.margins, 1)


@frozen
class InfoAvg:
    """1 less the mean distance of the candidate's words from the hyperplane."""

    def score(self, context: Context) -> Floats:
        return 1 - context.candidates.mean(distances(context))


@frozen
class InfoMin:
    """1 less the least distance of any of the candidate's words from the hyperplane."""

    def score(self, context: Context) -> Floats:
        return 1 - context.candidates.min(distances(context))


@frozen
class InfoInclRate:
    """The share of the candidate's words that lie nearer to the hyperplane than `alpha`."""

    alpha: float = 1.0

    def score(self, context: Context) -> Floats:
        return context.candidates.mean(distances(context) < self.alpha)


@frozen
class Density:
    """The candidate's mean similarity to all the other candidates."""

    def score(self, context: Context) -> Floats:
        return context.similarity.density(context.candidates)


@frozen
class Random:
    """A random number: the baseline."""

    def score(self, context: Context) -> Floats:
        return context.rng.random(len(context.candidates))
