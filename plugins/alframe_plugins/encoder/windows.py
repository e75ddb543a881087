"""Cuts a corpus into the stretches that the encoder reads at once."""

from itertools import pairwise

import numpy as np
from attrs import frozen

from alframe import Corpus
from alframe.arrays import Floats, Ints, offsets_of, ranges

SPARE_POSITIONS = 20  # of a network's positions, for the marks around a window and for padding


@frozen(eq=False)
class Window:
    first: int  # the position of its first token in the corpus
    pieces: Ints
    sizes: Ints  # how many pieces each of its tokens has

    @property
    def words(self) -> slice:
        """Its tokens' positions in the corpus."""
        return slice(self.first, self.first + len(self.sizes))

    def word_means(self, states: Floats) -> Floats:
        """From a row for each piece, and any after them, to a row for each token."""
        sums = np.add.reduceat(states[: len(self.pieces)], self.sizes.cumsum() - self.sizes)
        return sums / self.sizes[:, None].astype(np.float32)


def cut_windows(corpus: Corpus, word_pieces: list[list[int]], most: int) -> list[Window]:
    """Whole sentences of one document, up to `most` pieces at a time. A longer sentence is divided evenly."""
    offsets = offsets_of([len(pieces) for pieces in word_pieces])
    flat = np.fromiter((piece for pieces in word_pieces for piece in pieces), np.int32)
    starts, ends = offsets[corpus.words], offsets[corpus.words + 1]
    pieces, sizes = flat[ranges(starts, ends)], ends - starts
    before = offsets_of(sizes)  # the number of pieces before each token
    windows = []
    for first, last in pairwise(corpus.document_offsets.tolist()):
        breaks = corpus.sentence_offsets[first : last + 1]
        reached, start = before[breaks], int(breaks[0])
        while start < breaks[-1]:
            # Aim at an even share of what is left, so that no last sentence is read without context.
            left = reached[-1] - before[start]
            share = most if left <= most or left > 2 * most else min(most, left // 2 + most // 8)
            fitting = reached.searchsorted(before[start] + share, "right") - 1
            end = int(breaks[fitting])
            if end <= start:
                end = _within_sentence(before, start, int(breaks[fitting + 1]), most)
            windows.append(Window(start, pieces[before[start] : before[end]], sizes[start:end]))
            start = end
    return windows


def _within_sentence(before: Ints, start: int, end: int, most: int) -> int:
    left = before[end] - before[start]
    share = -(-left // -(-left // most))
    return max(start + 1, int(before.searchsorted(before[start] + share, "right")) - 1)
