"""Similarity of word sequences by dynamic time warping (thesis, section 3.2.2, with the diagonal step)."""

from collections.abc import Callable, Iterator

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints, offsets_of, ranges
from alframe_plugins.similarity._dtw import warp

QUERY_WORDS = 256  # how many words of the queries are compared with the sequences in one go

Distances = Callable[[Ints], Floats]  # given query words, their distances (columns) from every sequence word (rows)


@frozen(eq=False)
class Sequences:
    """Non-empty sequences of word numbers, end to end."""

    words: Ints
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, which: Ints) -> "Sequences":
        starts, ends = self.offsets[which], self.offsets[which + 1]
        return Sequences(self.words[ranges(starts, ends)], offsets_of(ends - starts))


def similarities(sequences: Sequences, queries: Sequences, distances: Distances) -> Iterator[tuple[Ints, Floats]]:
    """Some query numbers at a time, with each sequence's (row) similarity to each of them (column).

    The similarity is 1 less the cheapest alignment's distance over the shorter length, and at least 0.
    """
    lengths, words = np.diff(queries.offsets), np.ascontiguousarray(sequences.words, np.int32)
    if (lengths < 1).any() or (np.diff(sequences.offsets) < 1).any() or (words < 0).any():
        raise ValueError("every sequence needs at least one word, and word numbers start at 0")
    needed = words.max(initial=-1) + 1
    for length in np.unique(lengths).tolist():
        alike, lanes = np.flatnonzero(lengths == length), max(1, min(64, QUERY_WORDS // length))
        for start in range(0, len(alike), lanes):
            group = alike[start : start + lanes]
            table = distances(queries.words[(np.arange(length)[:, None] + queries.offsets[group]).ravel()])
            if len(table) < needed:
                raise ValueError("the distances lack a row for some word")
            out = np.empty((len(sequences), len(group)), np.float32)
            warp(np.ascontiguousarray(table, np.float32).reshape(-1, length, len(group)), words, sequences.offsets, out)
            yield group, out
