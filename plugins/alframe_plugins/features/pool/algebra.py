"""The linear algebra behind word vectors."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints
from alframe_plugins.features.pool._counts import tally
from alframe_plugins.features.pool._sums import add_shares, scale_rows, sum_runs

Sparse = Any  # a SciPy CSR array
LEAST_GAIN = 0.05
MOST_STEPS = 200


@frozen(eq=False)
class Counts:
    """A sparse matrix, in SciPy's CSR layout."""

    values: Floats
    columns: Ints
    ends: Ints
    width: int

    @classmethod
    def of(
        cls, columns: Ints, runs: Ints, width: int, weights: Floats | float = 1, power: float = 1, apart: bool = False
    ) -> "Counts":
        """A row for each run of rows of `columns`: how often it holds each column, weighted by place, to a power.

        With `apart`, each place of each run gets a row. A column of -1 is none.
        """
        values, found, ends = tally(columns, runs, np.full(columns.shape[1], weights, np.float32), width, apart)
        return cls(values**power, found, ends, width)

    def directions(
        self,
        table: Floats,
        lengths: Floats | float,
        origin: Floats | float = 0,
        out: Floats | None = None,
        add: bool = False,
    ) -> Floats:
        """`origin + self @ table`, with its rows scaled to these lengths. It replaces `out`, or is added to it."""
        shape = len(self.ends) - 1, table.shape[1]
        out = np.empty(shape, np.float32) if out is None else out
        if len(table) != self.width or out.shape != shape:
            raise ValueError(f"a table of shape {table.shape} does not fit these counts")
        lengths, origin = np.full(shape[0], lengths, np.float32), np.full(shape[1], origin, np.float32)
        sum_runs(np.ascontiguousarray(table), self.columns, self.values, self.ends, origin, lengths, add, out)
        return out

    def to_scipy(self) -> Sparse:
        from scipy.sparse import csr_array  # a tenth of a second, which tagging should not pay

        return csr_array((self.values, self.columns, self.ends), shape=(len(self.ends) - 1, self.width))


def group_means(vectors: Floats, groups: Ints, *rows: Ints) -> Floats:
    """For each group, the mean of vectors[rows] over its members, for each of `rows` side by side.

    A row of -1 is zeros, and a group of -1 is none.
    """
    shares = 1 / np.maximum(np.bincount(groups + 1)[1:], 1).astype(np.float32)
    means = np.zeros((len(shares), len(rows), vectors.shape[1]), np.float32)
    for place, picks in enumerate(rows):
        add_shares(vectors, picks, groups, shares, means[:, place])
    return means.reshape(len(shares), len(rows) * vectors.shape[1])


def unit(vectors: Floats, length: float = 1.0) -> Floats:
    """Scale each row to this length, in place."""
    scale_rows(vectors, length)
    return vectors


def principal_axes(rows: Floats, count: int, whitening: float = 0.0) -> Floats:
    """The first `count` principal axes as columns, each divided by its variance to the power `whitening`."""
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
    variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
    return (axes * np.maximum(variances, 1e-10 * variances[0] + 1e-12) ** -whitening).astype(np.float32)


def singular_vectors(matrix: Sparse, count: int) -> Floats:
    """The first right singular vectors, by randomised subspace iteration until a pass adds little to their share."""
    transposed, held = matrix.T.tocsr(), 0.0
    image = matrix @ np.random.default_rng(0).standard_normal((matrix.shape[1], count + 20), dtype=np.float32)
    # What they hold is bounded, and it rises by a share in each pass that is not the last, so this ends.
    while True:
        basis = transposed @ image
        basis = basis @ principal_axes(basis.astype(np.float64), count + 20, whitening=0.5)
        image = matrix @ basis
        before, held = held, float(np.einsum("ij,ij->", image, image))
        if not held - before > LEAST_GAIN * held:
            return basis @ principal_axes(image, count)


def ridge(inputs: Sparse, targets: Floats, weights: Floats, penalty: float, tolerance: float = 0.01) -> Floats:
    """Weighted ridge regression of each column of `targets`. As one system, they share the products of each step."""
    from scipy.sparse.linalg import LinearOperator, cg

    weighted, shape = (inputs * weights[:, None]).T.tocsr(), (inputs.shape[1], targets.shape[1])
    diagonal = (weighted.sum(axis=1) + penalty)[:, None]

    def operator(apply: Callable[[Floats], Floats]) -> LinearOperator:
        return LinearOperator((shape[0] * shape[1],) * 2, lambda flat: apply(flat.reshape(shape)), dtype=np.float32)

    normal, scaling = operator(lambda x: weighted @ (inputs @ x) + penalty * x), operator(lambda x: x / diagonal)
    solution, unfinished = cg(normal, (weighted @ targets).ravel(), rtol=tolerance, maxiter=MOST_STEPS, M=scaling)
    if unfinished:
        warnings.warn("The regression of word vectors on spelling did not converge.", RuntimeWarning, 2)
    return solution.reshape(shape)
