"""Features that can be read off the words themselves."""

import numpy as np
from attrs import frozen

from alframe import Block, Corpus
from alframe.arrays import Arrays
from alframe_plugins.features.parts import (
    HEAD,
    PREFIXES,
    SHAPE,
    SUFFIXES,
    TAIL,
    WORD,
    pair_flags,
    parts_of,
    repetitive_block,
    shifted,
)

AFFIXES = [HEAD, TAIL, *SUFFIXES[:4], *PREFIXES[1:4]]


@frozen
class SpellingFeatures:
    """Each word with its shape and affixes, its neighbours, and pairs of them."""

    def fit(self, pool: Corpus) -> None:
        pass

    def transform(self, corpus: Corpus) -> list[Block]:
        parts = parts_of(corpus)
        word, shape = parts[:, WORD].take(corpus.words), parts[:, SHAPE].take(corpus.words)
        far_before, before, after, far_after = (shifted(corpus, word, shift) for shift in (-2, -1, 1, 2))
        word_pairs = pair_flags(
            (before, word), (word, after), (before, shape), (shape, after), (far_before, before), (after, far_after)
        )
        shape_pairs = (shifted(corpus, shape, -1), shape), (shape, shifted(corpus, shape, 1))
        window = {-2: 0.4, -1: 0.7, 0: 1.0, 1: 0.7, 2: 0.4}
        return [
            Block(parts.take([WORD, SHAPE], axis=1), corpus.words, window, describes_word=True),
            Block(parts.take(AFFIXES, axis=1), corpus.words, {0: 0.8}, describes_word=True),
            Block(word_pairs, np.arange(len(word), dtype=np.int32), {0: 0.6}),
            repetitive_block({0: 0.7}, *shape_pairs),
        ]

    def save(self) -> Arrays:
        return {}

    def restore(self, arrays: Arrays) -> None:
        pass
