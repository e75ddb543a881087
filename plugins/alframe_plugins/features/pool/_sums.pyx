"""Sums and lengths of vectors. Each row of a table must be contiguous, and a row or group of -1 is none."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t

from alframe.lanes cimport LANES, lanes, prefetch_row, spread, total_of, wide
from alframe.sums cimport Sum, add_sum

import numpy as np

cdef enum:
    AT_ONCE = 128


cdef inline float length_of(const float* row, Py_ssize_t width) noexcept nogil:
    cdef lanes squares = spread(0)
    cdef float total = 0
    cdef Py_ssize_t at
    for at in range(width // LANES):
        squares += (<lanes*>row)[at] * (<lanes*>row)[at]
    for at in range(width // LANES * LANES, width):
        total += row[at] * row[at]
    return max(sqrtf(total + total_of(squares)), <float>1e-9)


cpdef wide scale_rows(float[:, :] vectors, float length) noexcept:
    cdef Py_ssize_t i, at
    cdef float* row
    cdef float scale
    for i in range(vectors.shape[0]):
        row = &vectors[i, 0]
        scale = length / length_of(row, vectors.shape[1])
        for at in range(vectors.shape[1]):
            row[at] *= scale


cpdef wide add_shares(
    const float[:, :] table, const int32_t[::1] rows, const int32_t[::1] groups, float[::1] shares, float[:, :] out
) noexcept:
    """out[groups[i]] += shares[groups[i]] * table[rows[i]]"""
    cdef Py_ssize_t chosen[AT_ONCE]
    cdef Py_ssize_t start, end = 0, count, i, group
    cdef const float* row
    while end < rows.shape[0]:
        start, end, count = end, min(end + AT_ONCE, rows.shape[0]), 0
        for i in range(start, end):
            chosen[count] = i
            count += (rows[i] >= 0) & (groups[i] >= 0)
        for i in range(count):
            prefetch_row(&table[rows[chosen[min(i + 4, count - 1)]], 0], table.shape[1])
            group, row = groups[chosen[i]], &table[rows[chosen[i]], 0]
            add_sum(&out[group, 0], Sum(&row, 1, &shares[group], 1), table.shape[1])


def sum_runs(table, rows, weights, ends, origin, lengths, add, out):
    """`origin` plus the weighted rows of run g, at length lengths[g], replaces out[g] or is added to it."""
    sum_each(table, rows, weights, ends, origin, lengths, add, np.empty_like(origin), out)


cdef wide sum_each(
    const float[:, ::1] table,
    const int32_t[::1] rows,
    const float[::1] weights,
    const int32_t[::1] ends,
    const float[::1] origin,
    const float[::1] lengths,
    bint add,
    float[::1] total,
    float[:, ::1] out,
) noexcept nogil:
    cdef const float* found[AT_ONCE]
    cdef float scale
    cdef Py_ssize_t width = table.shape[1], group, start, end = 0, i
    for group in range(out.shape[0]):
        for i in range(width):
            total[i] = origin[i]
        while end < ends[group + 1]:
            start, end = end, min(end + AT_ONCE, ends[group + 1])
            for i in range(start, end):
                found[i - start] = &table[rows[i], 0]
                prefetch_row(&table[rows[min(i + 12, rows.shape[0] - 1)], 0], width)
            add_sum(&total[0], Sum(&found[0], 1, &weights[start], end - start), width)
        scale = lengths[group] / length_of(&total[0], width)
        for i in range(width):
            out[group, i] = scale * total[i] + (out[group, i] if add else <float>0)
