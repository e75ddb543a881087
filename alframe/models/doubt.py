"""Which words a student leaves to its teacher."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from attrs import define

from alframe.arrays import Arrays, Bools, Floats, ranges
from alframe.tags.chances import weigh
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus

STUDENT = "student"  # the name of its route
# How many words on each side of a doubt the teacher tags, and how many it reads. Saved models rest on these.
TAGGED, READ = 4, 6
Values = TypeVar("Values", Floats, Bools)


@define
class Doubt:
    """The route to a student, which tags all but the words around those with a doubt of at least `bar`.

    It takes no tokens away, as other routes do: the two taggers' scores are joined, and decoded as one.
    """

    bar: float = 0

    def takes(self, text: Corpus, tagger: object) -> Bools:
        return np.zeros(len(text.words), bool)

    def save(self) -> Arrays:
        return {"bar": np.array(self.bar)}

    def restore(self, arrays: Arrays) -> None:
        self.bar = float(arrays["bar"])


def doubts(scores: Sequence[Floats], text: Corpus, scheme: Scheme) -> Floats:
    """For each token, how many mistakes the best tagging is expected to make over it: false spans, and missed ones."""
    chances = weigh(scores, text, scheme)
    starts, ends, mistakes = chances.spans.starts, chances.spans.ends, abs(chances.best - chances.overall)
    return np.bincount(ranges(starts, ends), np.repeat(mistakes, ends - starts), len(text.words)).astype(float)


def greatest_near(values: Values, text: Corpus, reach: int) -> Values:
    """For each token, the greatest of these values, none below 0, within so many tokens in its sentence."""
    greatest, sentences = values.copy(), text.sentence_of
    for shift in range(1, reach + 1):
        together = sentences[shift:] == sentences[:-shift]
        np.maximum(greatest[shift:], values[:-shift] * together, out=greatest[shift:])
        np.maximum(greatest[:-shift], values[shift:] * together, out=greatest[:-shift])
    return greatest
