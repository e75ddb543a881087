"""The linear algebra behind word vectors."""

from typing import Any

import numpy as np

from alframe.arrays import Floats, Ints

Sparse = Any  # a SciPy CSR array


def sparse(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> Sparse:
    """The matrix with these entries summed, leaving out those whose column is -1."""
    from scipy.sparse import csr_array  # a tenth of a second, which listing plugins should not pay

    present = columns >= 0
    return csr_array((values[present], (rows[present], columns[present])), shape=shape)


def group_means(vectors: Floats, rows: Ints, groups: Ints) -> Floats:
    """For each group, the mean of vectors[rows] over its members. A row of -1 is zeros, and a group of -1 is none."""
    from scipy.sparse import coo_array

    sizes, counted = np.bincount(groups + 1)[1:], np.flatnonzero((rows >= 0) & (groups >= 0))
    members, shares = groups[counted], 1 / np.maximum(sizes, 1).astype(np.float32)
    return coo_array((shares[members], (members, rows[counted])), shape=(len(sizes), len(vectors))).tocsc() @ vectors


def unit(vectors: Floats, length: float | Floats = 1.0) -> Floats:
    """Scale each row to this length, in place."""
    lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-9)
    vectors *= (length / lengths).astype(vectors.dtype)[:, None]
    return vectors


def principal_axes(rows: Floats, count: int, whitening: float = 0.0) -> Floats:
    """The first `count` principal axes as columns, each divided by its variance to the power `whitening`."""
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
    variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
    return (axes * np.maximum(variances, 1e-10 * variances[0] + 1e-12) ** -whitening).astype(np.float32)


def singular_vectors(matrix: Sparse, count: int) -> Floats:
    """The first right singular vectors, by randomised subspace iteration."""
    transposed = matrix.T.tocsr()
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], count + 20), dtype=np.float32)
    for _ in range(4):
        basis = transposed @ (matrix @ basis)
        basis = basis @ principal_axes(basis.astype(np.float64), count + 20, whitening=0.5)
    return basis @ principal_axes(matrix @ basis, count)


def ridge(inputs: Sparse, targets: Floats, weights: Floats, penalty: float) -> Floats:
    """Weighted ridge regression of each column of `targets`, by a few steps of preconditioned conjugate gradients."""
    weighted = (inputs * weights[:, None]).T.tocsr()
    diagonal = (weighted.sum(axis=1) + penalty)[:, None]
    residual = weighted @ targets
    solution, direction, last = np.zeros_like(residual), np.zeros_like(residual), np.inf
    for _ in range(8):
        scaled = residual / diagonal
        size = np.einsum("ij,ij->j", residual, scaled) + np.float32(1e-20)
        direction, last = scaled + size / last * direction, size
        effect = weighted @ (inputs @ direction) + penalty * direction
        step = size / (np.einsum("ij,ij->j", direction, effect) + np.float32(1e-20))
        solution += step * direction
        residual -= step * effect
    return solution
