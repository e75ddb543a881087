"""What a network reads: stretches of one document, with each word's vectors side by side."""

from collections.abc import Callable

import numpy as np
from attrs import frozen

from alframe import Block, Examples
from alframe.arrays import Floats, Ints

LENGTH, EDGE = 40, 8  # in tagging; so many words at each end are there only as context
AT_ONCE = 64
OUTSIDE = -1


@frozen(eq=False)
class Stretches:
    blocks: list[Block]
    document_offsets: Ints  # in tokens

    @classmethod
    def of(cls, examples: Examples) -> "Stretches":
        blocks = [block for block in examples.features.blocks if not block.has_flags and 0 in block.window]
        return cls(blocks, examples.text.sentence_offsets[examples.text.document_offsets])

    def scales(self) -> Floats:
        """For each column of `vectors`, the factor that gives its block's values a size of about 1."""
        samples = [block.table[:: 1 + len(block.table) // 5_000] for block in self.blocks]
        sizes = [np.full(sample.shape[1], np.sqrt(np.square(sample).sum() / max(sample.size, 1))) for sample in samples]
        sizes_by_column = np.concatenate(sizes)
        return np.divide(1, sizes_by_column, where=sizes_by_column > 0, out=np.zeros(len(sizes_by_column), np.float32))

    def around(self, tokens: Ints, before: Ints | int, length: int) -> Ints:
        """A row of positions for each token, which has `before` others to its left. Past its document is OUTSIDE."""
        documents = self.document_offsets.searchsorted(tokens, "right")[:, None]
        places = (tokens - before)[:, None] + np.arange(length)
        inside = (places >= self.document_offsets[documents - 1]) & (places < self.document_offsets[documents])
        return np.where(inside, places, OUTSIDE)

    def vectors(self, places: Ints) -> Floats:
        parts = []
        for block in self.blocks:
            rows = np.where(places == OUTSIDE, -1, block.index[places])
            parts.append(np.zeros((*places.shape, block.table.shape[1]), np.float32))
            parts[-1][rows >= 0] = block.table[rows[rows >= 0]]
        return np.concatenate(parts, axis=-1)

    def read(self, network: Callable[[Floats], Floats], outputs: int) -> Floats:
        """For each token, what the network gives it in the middle of a stretch."""
        offsets, tokens = self.document_offsets, np.arange(self.document_offsets[-1])
        within = tokens - np.repeat(offsets[:-1], np.diff(offsets))
        covering = self.around(tokens[within % (LENGTH - 2 * EDGE) == 0], EDGE, LENGTH)
        found = np.empty((len(tokens), outputs), np.float32)
        for first in range(0, len(covering), AT_ONCE):
            places = covering[first : first + AT_ONCE]
            middles = places[:, EDGE:-EDGE]
            found[middles[middles != OUTSIDE]] = network(self.vectors(places))[:, EDGE:-EDGE][middles != OUTSIDE]
        return found
