"""Sums and lengths of vectors. Each row of a table must be contiguous, and a row or group of -1 is none."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from alframe.lanes cimport LANES, lanes, prefetch_row, spread, wide

import numpy as np


cdef inline void add_scaled(float* out, const float* row, float scale, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(width // LANES):
        (<lanes*>out)[at] += scale * (<lanes*>row)[at]
    for at in range(width // LANES * LANES, width):
        out[at] += scale * row[at]


cdef inline float length_of(const float* row, Py_ssize_t width) noexcept nogil:
    cdef lanes squares = spread(0)
    cdef float total = 0
    cdef Py_ssize_t at
    for at in range(width // LANES):
        squares += (<lanes*>row)[at] * (<lanes*>row)[at]
    for at in range(width // LANES * LANES, width):
        total += row[at] * row[at]
    for at in range(LANES):
        total += (<float*>&squares)[at]
    return max(sqrtf(total), <float>1e-9)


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
    const float[:, :] table, const int32_t[::1] rows, const int32_t[::1] groups, const float[::1] shares, float[:, :] out
) noexcept:
    """out[groups[i]] += shares[groups[i]] * table[rows[i]]"""
    cdef Py_ssize_t i
    for i in range(rows.shape[0]):
        if rows[i] >= 0 and groups[i] >= 0:
            add_scaled(&out[groups[i], 0], &table[rows[i], 0], shares[groups[i]], table.shape[1])


cpdef wide add_directions(
    const float[:, ::1] table,
    const int32_t[::1] rows,
    const float[::1] weights,
    const int32_t[::1] ends,
    const float[::1] origin,
    const float[::1] lengths,
    float[::1] total,
    float[:, :] out,
) noexcept:
    """Add to out[g], at length lengths[g], `origin` plus the weighted rows of run g. `total` is scratch space."""
    cdef Py_ssize_t width = table.shape[1], group, i
    for group in range(out.shape[0]):
        memcpy(&total[0], &origin[0], width * sizeof(float))
        for i in range(ends[group], ends[group + 1]):
            prefetch_row(&table[rows[min(i + 4, rows.shape[0] - 1)], 0], width)
            add_scaled(&total[0], &table[rows[i], 0], weights[i], width)
        add_scaled(&out[group, 0], &total[0], lengths[group] / length_of(&total[0], width), width)
