"""The scores of every token of a corpus, as a sum of rows that tokens share."""

from collections.abc import Mapping

import numpy as np

from alframe._native.dense import multiply
from alframe._native.products import pick_columns, sum_rows, sum_windows
from alframe.arrays import Floats, Ints

CHUNK = 512  # rows whose scores stay in the processor's cache while they are made


class Terms:
    """Each term is a table of scores, each token's row of it, the shift to the token whose row counts, and a weight."""

    def __init__(self) -> None:
        self._terms: list[tuple[Floats, Ints, int, float]] = []
        self._flag_tables: dict[tuple[int, int, int], Floats] = {}  # blocks with one index can share a term

    def add_vectors(self, table: Floats, weights: Floats, index: Ints, window: Mapping[int, float]) -> None:
        """`weights` has the rows for each place of the window in turn."""
        (count, width), places, outputs = table.shape, len(window), weights.shape[1]
        side_by_side = weights.reshape(places, width, outputs).transpose(1, 0, 2).reshape(width, places * outputs)
        scored = _product(table, side_by_side).reshape(count, places, outputs)
        self._terms += [(scored[:, k], index, shift, weight) for k, (shift, weight) in enumerate(window.items())]

    def add_flags(self, numbers: Ints, weights: Floats, index: Ints, shift: int, weight: float) -> None:
        """`numbers` is a table of flags, as rows of `weights`."""
        if len(numbers) >= len(index):  # no row is shared, so summing each row first would save nothing
            self._terms += [(weights, picks, shift, weight) for picks in pick_columns(numbers, index)]
            return
        key = id(index), len(numbers), shift
        if key not in self._flag_tables:
            self._flag_tables[key] = np.zeros((len(numbers), weights.shape[1]), np.float32)
            self._terms.append((self._flag_tables[key], index, shift, 1.0))
        sum_rows(weights, numbers, np.full(numbers.shape[1], weight, np.float32), self._flag_tables[key])

    def sum(self, sentence_offsets: Ints, outputs: int) -> Floats:
        out = np.empty((sentence_offsets[-1], outputs), np.float32)
        sum_windows(self._terms, sentence_offsets, out)
        return out


def _product(table: Floats, weights: Floats) -> Floats:
    out = np.empty((len(table), weights.shape[1]), np.float32)
    if 4 * weights.shape[1] <= len(weights):  # BLAS would spend most of its time packing the table
        multiply([table], np.arange(len(table), dtype=np.int32)[:, None], weights.T.copy(), out)
        return out
    for start in range(0, len(table), CHUNK):
        np.matmul(table[start : start + CHUNK], weights, out=out[start : start + CHUNK])
    return out
