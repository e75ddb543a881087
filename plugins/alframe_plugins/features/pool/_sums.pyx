"""Sums and lengths of vectors. Each row of a table must be contiguous, and a row or group of -1 is none."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t
from libc.string cimport memset

from alframe.compiled cimport prefetch_row, wide

import numpy as np

cdef enum:
    AHEAD = 6  # rows that are fetched before they are wanted


cdef inline float length_of(const float* row, Py_ssize_t width) noexcept nogil:
    """In eight parts, so that the compiler may add them side by side."""
    cdef float squares[8]
    cdef Py_ssize_t at, part
    memset(squares, 0, sizeof(squares))
    for at in range(width // 8):
        for part in range(8):
            squares[part] += row[8 * at + part] * row[8 * at + part]
    for part in range(4):
        squares[part] += squares[part + 4]
    cdef float total = (squares[0] + squares[2]) + (squares[1] + squares[3])
    for at in range(width // 8 * 8, width):
        total += row[at] * row[at]
    return max(sqrtf(total), <float>1e-9)


cdef inline void add_row(float* out, const float* row, float scale, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(width):
        out[at] += scale * row[at]


cpdef wide scale_rows(float[:, :] vectors, float length) noexcept nogil:
    cdef Py_ssize_t i, at, width = vectors.shape[1]
    cdef float* row
    cdef float scale
    for i in range(vectors.shape[0]):
        row = &vectors[i, 0]
        scale = length / length_of(row, width)
        for at in range(width):
            row[at] *= scale


cpdef wide add_shares(
    const float[:, :] table, const int32_t[::1] rows, const int32_t[::1] groups, float[::1] shares, float[:, :] out
) noexcept nogil:
    """out[groups[i]] += shares[groups[i]] * table[rows[i]]"""
    cdef Py_ssize_t i
    for i in range(rows.shape[0] if table.shape[0] else 0):
        prefetch_row(&table[max(rows[min(i + AHEAD, rows.shape[0] - 1)], 0), 0], table.shape[1])
        if rows[i] >= 0 and groups[i] >= 0:
            add_row(&out[groups[i], 0], &table[rows[i], 0], shares[groups[i]], table.shape[1])


cpdef wide sum_runs(
    const float[:, ::1] table,
    const int32_t[::1] rows,
    const float[::1] weights,
    const int32_t[::1] ends,
    const float[::1] origin,
    const float[::1] lengths,
    bint add,
    float[:, ::1] out,
) except *:
    """`origin` plus the weighted rows of run g, at length lengths[g], replaces out[g] or is added to it."""
    cdef float[::1] total = np.empty_like(origin)
    cdef float scale
    cdef Py_ssize_t width = table.shape[1], last = rows.shape[0] - 1, group, i
    for group in range(out.shape[0]):
        for i in range(width):
            total[i] = origin[i]
        for i in range(ends[group], ends[group + 1]):
            prefetch_row(&table[rows[min(i + AHEAD, last)], 0], width)
            add_row(&total[0], &table[rows[i], 0], weights[i], width)
        scale = lengths[group] / length_of(&total[0], width)
        for i in range(width):
            out[group, i] = scale * total[i] + (out[group, i] if add else <float>0)
