"""What a network reads: stretches of one document, with each word's vectors side by side."""

import numpy as np
from attrs import frozen

from alframe import Block, Corpus, FeatureMatrix
from alframe.arrays import Floats, Ints

LENGTH = 40
EDGE = 8  # in tagging, so many words at each end of a stretch are there only as context
OUTSIDE = -1


@frozen(eq=False)
class Stretches:
    blocks: list[Block]
    document_offsets: Ints  # in tokens

    @classmethod
    def of(cls, corpus: Corpus, features: FeatureMatrix) -> "Stretches":
        own = [block for block in features.blocks if not block.has_flags and 0 in block.window]
        return cls(own, corpus.sentence_offsets[corpus.document_offsets])

    def scales(self) -> Floats:
        """For each column of `vectors`, the factor that gives its block's values a size of about 1."""
        samples = [block.table[:: 1 + len(block.table) // 5_000] for block in self.blocks]
        sizes = [np.full(sample.shape[1], np.sqrt(np.square(sample).sum() / max(sample.size, 1))) for sample in samples]
        return 1 / np.maximum(np.concatenate(sizes), 1e-6, dtype=np.float32)

    def around(self, tokens: Ints, before: Ints | int) -> Ints:
        """A row of positions for each token, which has `before` others to its left. Past its document is OUTSIDE."""
        documents = self.document_offsets.searchsorted(tokens, "right")[:, None]
        places = (tokens - before)[:, None] + np.arange(LENGTH)
        inside = (places >= self.document_offsets[documents - 1]) & (places < self.document_offsets[documents])
        return np.where(inside, places, OUTSIDE)

    def covering(self) -> Ints:
        """Stretches whose middles hold each token once."""
        offsets, tokens = self.document_offsets, np.arange(self.document_offsets[-1])
        within = tokens - np.repeat(offsets[:-1], np.diff(offsets))
        return self.around(tokens[within % (LENGTH - 2 * EDGE) == 0], EDGE)

    def vectors(self, places: Ints) -> Floats:
        parts = []
        for block in self.blocks:
            rows = np.where(places == OUTSIDE, -1, block.index[places])
            parts.append(np.zeros((*places.shape, block.table.shape[1]), np.float32))
            parts[-1][rows >= 0] = block.table[rows[rows >= 0]]
        return np.concatenate(parts, axis=-1)
