"""What can be asked (thesis, section 2.3)."""

import numpy as np
from attrs import field, frozen, validators

from alframe import Candidates, Context
from alframe.arrays import Floats, Ints, ranges


@frozen
class Word:
    """Any unlabelled word, with `padding` words on each side."""

    padding: int = field(default=3, validator=validators.ge(0))

    def candidates(self, context: Context) -> Candidates:
        words = np.flatnonzero(context.askable)
        return Candidates(words, words + 1, self.padding)


@frozen
class Sentence:
    """Any sentence with an unlabelled word."""

    def candidates(self, context: Context) -> Candidates:
        sentences = np.unique(context.corpus.sentence_of[context.askable])
        offsets = context.corpus.sentence_offsets
        return Candidates(offsets[sentences], offsets[sentences + 1], 0)


@frozen
class Entity:
    """The entities that the model predicts in unlabelled text, with `padding` words on each side."""

    padding: int = field(default=3, validator=validators.ge(0))

    def candidates(self, context: Context) -> Candidates:
        spans = context.prediction.spans
        found = Candidates(spans.starts, spans.ends, self.padding)
        found = found[found.max(context.askable).astype(bool)]
        if len(found) >= context.size:
            return found
        # Too few, as always at the start: add the words that come nearest to being entities.
        spare = context.askable.copy()
        spare[ranges(found.starts, found.ends)] = False
        words = lowest(context.prediction.margins, np.flatnonzero(spare), 2 * context.size, context.rng)
        return Candidates(np.concatenate([found.starts, words]), np.concatenate([found.ends, words + 1]), self.padding)


def lowest(values: Floats, among: Ints, count: int, rng: np.random.Generator) -> Ints:
    """The `count` positions with the lowest values, with ties broken at random."""
    if len(among) <= count:
        return among
    values = values[among]
    cut = np.partition(values, count - 1)[count - 1]
    below = among[values < cut]
    return np.concatenate([below, rng.choice(among[values == cut], count - len(below), replace=False)])
