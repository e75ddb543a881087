"""The forward-backward algorithm, on products that are scaled at each token so that they cannot underflow."""

from libc.math cimport log
from libc.stdint cimport int64_t
from libc.string cimport memset

import numpy as np


cdef inline void add_scaled(double* out, double scale, const double* row, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(width):
        out[i] += scale * row[i]


cdef inline void times_matrix(
    double* out, const double* vector, const double* matrix, Py_ssize_t width
) noexcept nogil:
    """out = vector @ matrix. Rows go four at a time, to spare loads and stores, and zeros are passed over."""
    cdef Py_ssize_t i, j, held = 0
    cdef Py_ssize_t rows[4]
    cdef const double *p
    cdef const double *q
    cdef const double *r
    cdef const double *s
    cdef double a, b, c, d
    memset(out, 0, width * sizeof(double))
    for i in range(width):
        rows[held] = i
        held += vector[i] != 0
        if held == 4:
            a, b, c, d = vector[rows[0]], vector[rows[1]], vector[rows[2]], vector[i]
            p, q, r, s = matrix + rows[0] * width, matrix + rows[1] * width, matrix + rows[2] * width, matrix + i * width
            for j in range(width):
                out[j] += (a * p[j] + b * q[j]) + (c * r[j] + d * s[j])
            held = 0
    for i in range(held):
        add_scaled(out, vector[rows[i]], matrix + rows[i] * width, width)


def forward_backward(
    const float[:, ::1] potentials,
    const int64_t[::1] offsets,
    const double[:, ::1] transitions,
    double negligible,
    double[::1] log_totals,
    float[:, ::1] marginals,
    double[:, ::1] pairs,
):
    """A path weighs the product of its `potentials` and `transitions`. Every chain needs a path of some weight.

    Fills in the log of each chain's total weight, each token's marginals, and the expected count of each transition.
    A tag whose marginal is `negligible` gets 0, and the way back skips it: that moves no other marginal by more.
    """
    cdef Py_ssize_t width = potentials.shape[1], chain, start, length, t, tag
    cdef Py_ssize_t longest = np.diff(offsets).max(initial=1)
    cdef double[:, ::1] forward = np.empty((longest, width)), counts = np.zeros((width, width))
    cdef double[:, ::1] transposed = np.ascontiguousarray(np.transpose(transitions))
    cdef double[::1] scales = np.empty(longest), backward = np.empty(width), onward = np.empty(width)
    cdef double total, share
    cdef double* row
    with nogil:
        for chain in range(offsets.shape[0] - 1):
            start, length = offsets[chain], offsets[chain + 1] - offsets[chain]
            for tag in range(width):
                forward[0, tag] = backward[tag] = 1
            log_totals[chain] = 0
            for t in range(length):
                row, total = &forward[t, 0], 0
                if t:
                    times_matrix(row, &forward[t - 1, 0], &transitions[0, 0], width)
                for tag in range(width):
                    row[tag] *= potentials[start + t, tag]
                    total += row[tag]
                log_totals[chain] += log(total)
                scales[t] = total = 1 / total
                for tag in range(width):
                    row[tag] *= total
            for t in range(length - 1, -1, -1):
                for tag in range(width):
                    share = forward[t, tag] * backward[tag]
                    if share <= negligible:
                        marginals[start + t, tag] = onward[tag] = 0
                        continue
                    marginals[start + t, tag] = <float>share
                    onward[tag] = potentials[start + t, tag] * scales[t] * backward[tag]
                    if t:
                        add_scaled(&counts[tag, 0], onward[tag], &forward[t - 1, 0], width)
                times_matrix(&backward[0], &onward[0], &transposed[0, 0], width)
    np.multiply(np.transpose(counts), transitions, out=np.asarray(pairs))
