"""Features that can be read off the words themselves."""

import numpy as np
from attrs import frozen

from alframe import Block, Corpus
from alframe.arrays import Arrays, Ints, mix
from alframe_plugins.features._spelling import spell

# The columns of `spell`.
WORD, SHAPE, LONG_SHAPE, CASED, HEAD, TAIL, LENGTH = range(7)
SUFFIXES, PREFIXES, TRIGRAMS = [*range(7, 12)], [*range(12, 17)], [*range(17, 29)]
EDGE = 0  # the key of whatever lies past the end of a sentence


def shifted(corpus: Corpus, values: Ints, shift: int, past_end: int = EDGE) -> Ints:
    """For each token, the value of the token `shift` places on in its sentence."""
    moved = np.roll(values, -shift)
    offsets = corpus.sentence_offsets
    for step in range(abs(shift)):
        ends = offsets[1:] - 1 - step if shift > 0 else offsets[:-1] + step
        moved[ends[np.diff(offsets) > step]] = past_end
    return moved


def pair_flags(pairs: list[tuple[Ints, Ints]]) -> Ints:
    """A flag for each token for each pair of its values."""
    flags = np.empty((len(pairs[0][0]), len(pairs)), np.int32)
    for column, (first, second) in enumerate(pairs):
        flags[:, column] = mix(column, first, second) >> 32
    return flags


@frozen
class SpellingFeatures:
    """Each word with its shape and affixes, its neighbours, and pairs of them."""

    def fit(self, pool: Corpus) -> None:
        pass

    def transform(self, corpus: Corpus) -> list[Block]:
        parts = spell(corpus.vocabulary)
        word, shape = parts[corpus.words, WORD], parts[corpus.words, SHAPE]
        before, after = shifted(corpus, shape, -1), shifted(corpus, shape, 1)
        pairs = [(shifted(corpus, word, -1), word), (word, shifted(corpus, word, 1)), (before, shape), (shape, after)]
        own = [WORD, SHAPE, HEAD, TAIL, *SUFFIXES[:4], *PREFIXES[1:4]]
        return [
            Block(parts[:, own], corpus.words, {0: 1.0}, describes_word=True),
            Block(parts[:, [WORD, SHAPE]], corpus.words, {-2: 0.4, -1: 0.7, 1: 0.7, 2: 0.4}),
            Block(pair_flags(pairs), np.arange(len(word)), {0: 0.7}),
        ]

    def save(self) -> Arrays:
        return {}

    def restore(self, arrays: Arrays) -> None:
        pass
