"""The feature vectors of some tokens, and their products."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from alframe._native.dense import gather, multiply
from alframe._native.products import invert, spread_rows, sum_rows
from alframe.arrays import Floats, Ints, offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CHUNK = 256  # rows whose dense part stays in the processor's cache


@frozen(eq=False, slots=False)
class Rows:
    """A matrix with a row a token: dense columns first, then a column for each flag. `FeatureMatrix.rows` makes one.

    The dense part points into shared tables, and is gathered only for the rows in use.
    """

    tables: list[Floats]
    picks: Ints  # for each token, its row of each table
    table_scales: Floats
    flags: Ints  # for each token, the numbers of its flags, padded with -1
    flag_scales: Floats  # the value of a flag in each place
    flag_count: int

    @classmethod
    def of(cls, dense: Floats, flags: Ints, flag_scales: Floats, flag_count: int) -> "Rows":
        """Rows from their parts, as a saved model holds them."""
        if len(dense) != len(flags) or flags.shape[1:] != flag_scales.shape or (flags >= flag_count).any():
            raise ValueError("the parts of the rows do not fit together")
        tables: list[Floats] = [np.ascontiguousarray(dense, np.float32)] if dense.shape[1] else []
        picks = np.repeat(np.arange(len(flags), dtype=np.int32)[:, None], len(tables), axis=1)
        flags = np.ascontiguousarray(np.maximum(flags, -1), np.int32)
        return cls(tables, picks, np.ones(1, np.float32), flags, flag_scales.astype(np.float32), flag_count)

    def __len__(self) -> int:
        return len(self.flags)

    def __getitem__(self, which: Ints | slice) -> "Rows":
        picks, flags = np.ascontiguousarray(self.picks[which]), np.ascontiguousarray(self.flags[which])
        return Rows(self.tables, picks, self.table_scales, flags, self.flag_scales, self.flag_count)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.dense_width + self.flag_count

    @property
    def dense_width(self) -> int:
        return sum(table.shape[1] for table in self.tables)

    @cached_property
    def dense(self) -> Floats:
        dense = np.empty((len(self), self.dense_width), np.float32)
        gather(self.tables, self.picks, self.table_scales, dense)
        return dense

    def squares(self) -> Floats:
        """Each row's product with itself."""
        squares = (self.flags >= 0).astype(np.float32) @ self.flag_scales**2
        for part, dense in self._dense_chunks():
            squares[part] += np.einsum("ij,ij->i", dense, dense)
        return squares

    def dot(self, weights: Floats) -> Floats:
        """X @ weights, for float32 weights with a row for each column."""
        self._check(weights)
        width = self.dense_width
        out = np.zeros((len(self), weights.shape[1]), np.float32)
        if width:
            scales = np.repeat(self.table_scales, [table.shape[1] for table in self.tables])
            multiply(self.tables, self.picks, np.multiply(weights[:width].T, scales, order="C"), out)
        sum_rows(weights[width:], self.flags, self.flag_scales, out)
        return out

    def add_to(self, weights: Floats, coefficients: Floats) -> None:
        """weights += X.T @ coefficients, in place."""
        self._check(weights)
        coefficients = np.ascontiguousarray(coefficients, np.float32).reshape(len(self), weights.shape[1])
        width = self.dense_width
        for part, dense in self._dense_chunks():
            weights[:width] += dense.T @ coefficients[part]
        spread_rows(weights[width:], self.flags, self.flag_scales, coefficients)

    def dots(self, others: "Rows") -> Floats:
        """X @ others.T. Both must share their columns, and `others` should be the short one."""
        places, transposed = others._transposed
        out = np.zeros((len(self), len(others)), np.float32)
        for part, dense in self._dense_chunks():
            np.matmul(dense, others.dense.T, out=out[part])
        flags = self.flags if self.flag_count <= others.flag_count else np.minimum(self.flags, others.flag_count)
        sum_rows(transposed, places.take(flags), self.flag_scales, out)
        return out

    def to_csr(self) -> "csr_array":
        """The same matrix, for libraries that take SciPy's."""
        from scipy.sparse import csr_array, hstack

        present = self.flags >= 0
        values = np.broadcast_to(self.flag_scales, present.shape)[present]
        parts = (values, self.flags[present], offsets_of(present.sum(axis=1)).astype(np.int32))
        matrix = hstack([csr_array(self.dense), csr_array(parts, shape=(len(self), self.flag_count))], format="csr")
        matrix.sum_duplicates()
        return matrix

    @cached_property
    def _transposed(self) -> tuple[Ints, Floats]:
        places = np.full(self.flag_count + 1, -1, np.int32)  # the spare last place answers for the padding
        return places, invert(self.flags, self.flag_scales, places)

    def _dense_chunks(self) -> Iterator[tuple[slice, Floats]]:
        if not self.tables:
            return
        if len(self) <= CHUNK:
            yield slice(None), self.dense
            return
        for start in range(0, len(self), CHUNK):
            part = slice(start, start + CHUNK)
            yield part, self[part].dense

    def _check(self, weights: Floats) -> None:
        if len(weights) < self.shape[1]:
            raise ValueError(f"{self.shape[1]} columns need as many rows of weights, not {len(weights)}")
