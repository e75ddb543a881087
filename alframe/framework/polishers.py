"""What a polisher is given, and what it implements."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from attrs import frozen

from alframe.arrays import Arrays, Bools, Floats
from alframe.features.matrix import FeatureMatrix
from alframe.tags.labels import Labels
from alframe.text.corpus import Corpus


@frozen(eq=False)
class Lesson:
    """The pool's text with all that is known of it. Each sequence has one item for each layer of spans."""

    text: Corpus
    features: FeatureMatrix  # the recipe's
    answers: Sequence[Labels]
    scores: Sequence[Floats]  # the usual model's, for each token and tag
    hidden: Bools  # the tokens that will judge the polisher, which it must not learn from


class Polisher(Protocol):
    """A second model, trained once the labelling is done. A tagger takes the mean of its scores and the learner's.

    It may also offer `check()`, which raises AlframeError at once if this machine lacks what training needs.
    """

    def fit(self, lesson: Lesson, steps: Iterator[float], rng: np.random.Generator) -> None:
        """Do a short step of work for each of `steps`, which gives the share of this call's time that is spent.

        It is called twice with the same text: first with some answers hidden, then to go on with all of them.
        """

    def scores(self, corpus: Corpus, features: FeatureMatrix) -> Sequence[Floats]:
        """For each layer, a score for each token and tag. A tag that leads by 1 should be about 90 times as likely."""

    def save(self) -> Arrays:
        """All that `scores` needs, as arrays of numbers."""

    def restore(self, arrays: Arrays) -> None:
        """Take what `save` gave, in place of `fit`."""
