"""The default strategy's unit and scorers: single words, judged by how near the model is to changing its mind."""

import numpy as np
from attrs import field, frozen, validators

from alframe import Candidates, Context
from alframe.arrays import Bools, Floats
from alframe_plugins.criteria.units import lowest


def shortlist_size(breadth: int, questions: int) -> int:
    """`breadth` candidates for each of 30 questions; no fewer for a small batch, and fewer each for a large one."""
    return max(int(breadth * (30 * max(questions, 30)) ** 0.5), min(breadth, 4) * questions)


def doubts(margins: Floats) -> Floats:
    """1 for a toss-up, falling to 0.14 at an SVM's margin."""
    return np.exp(-2 * np.minimum(margins, 20))


@frozen
class DoubtfulWords:
    """The most doubtful words, about `breadth` a question, and a random few; with `padding` on each side."""

    padding: int = field(default=3, validator=validators.ge(0))
    breadth: int = field(default=20, validator=validators.ge(1))

    def candidates(self, context: Context) -> Candidates:
        askable, count = np.flatnonzero(context.askable), shortlist_size(self.breadth, context.size)
        doubtful = lowest(context.prediction.margins, askable, count, context.rng)
        words = np.union1d(doubtful, context.rng.choice(askable, count // 4))
        return Candidates(words, words + 1, self.padding)


@frozen
class Doubt:
    """How near the candidate's least certain word is to a toss-up, from 0 to 1."""

    def score(self, context: Context) -> Floats:
        return doubts(context.candidates.min(context.prediction.margins))


@frozen
class WindowDoubt:
    """The doubt that a question settles for each new word that it costs. It suits tasks that label every word.

    Words beside the candidate count for `beside`. A word's doubt is raised by how much of it the same word has in the
    whole pool, to the power `frequency`.
    """

    beside: float = field(default=0.5, validator=validators.ge(0))
    frequency: float = field(default=0.2, validator=validators.ge(0))

    def score(self, context: Context) -> Floats:
        corpus, candidates = context.corpus, context.candidates
        doubt = doubts(context.prediction.margins).astype(np.float64)
        worth = doubt * (np.bincount(corpus.words, doubt)[corpus.words] / doubt) ** self.frequency
        asked = candidates.asked(corpus)
        inside, whole = _sums(worth, candidates), _sums(worth, asked)
        return (inside + self.beside * (whole - inside)) / np.maximum(_sums(~context.labels.known, asked), 1)


def _sums(values: Floats | Bools, within: Candidates) -> Floats:
    return within.mean(values) * (within.ends - within.starts)
