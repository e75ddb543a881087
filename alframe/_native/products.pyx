"""Products with feature vectors that are never built. Everywhere, a negative row or column stands for zeros."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

import numpy as np

cdef extern from *:
    """
    /* With glibc, each loop is also built for wider vectors, and the processor's best is picked at load time. */
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
    #define WIDE __attribute__((target_clones("avx2", "default")))
    #else
    #define WIDE
    #endif

    /* out += the sum of scales[k] * rows[k], eight columns at a time so that the sums stay in registers. */
    WIDE static void add_rows(float *out, const float **rows, const float *scales, Py_ssize_t count, Py_ssize_t width) {
        Py_ssize_t at = 0, k, lane;
        for (; at + 8 <= width; at += 8) {
            float sums[8];
            for (lane = 0; lane < 8; lane++) sums[lane] = out[at + lane];
            for (k = 0; k < count; k++) {
                const float *row = rows[k] + at;
                #if defined(__GNUC__) && !defined(__clang__)
                #pragma GCC unroll 1
                #endif
                for (lane = 0; lane < 8; lane++) sums[lane] += scales[k] * row[lane];
            }
            for (lane = 0; lane < 8; lane++) out[at + lane] = sums[lane];
        }
        for (; at < width; at++)
            for (k = 0; k < count; k++) out[at] += scales[k] * rows[k][at];
    }
    """
    void add_rows(float* out, const float** rows, const float* scales, Py_ssize_t count, Py_ssize_t width) noexcept nogil

cdef enum:
    AT_ONCE = 64  # rows that add_rows sums in one call


def sum_rows(const float[:, ::1] table, const int32_t[:, ::1] picks, const float[::1] scales, float[:, :] out):
    """out[i] += the sum over k of scales[k] * table[picks[i, k]]. Each row of `out` must be contiguous."""
    cdef const float* rows[AT_ONCE]
    cdef float held[AT_ONCE]
    cdef Py_ssize_t i, k, count
    if not table.shape[0] or not table.shape[1]:
        return
    with nogil:
        for i in range(picks.shape[0]):
            count = 0
            for k in range(picks.shape[1]):
                rows[count], held[count] = &table[max(picks[i, k], 0), 0], scales[k]
                count += picks[i, k] >= 0
                if count == AT_ONCE:
                    add_rows(&out[i, 0], rows, held, count, table.shape[1])
                    count = 0
            add_rows(&out[i, 0], rows, held, count, table.shape[1])


def spread_rows(float[:, ::1] table, const int32_t[:, ::1] picks, const float[::1] scales, const float[:, ::1] rows):
    """table[picks[i, k]] += scales[k] * rows[i]: the transpose of `sum_rows`. Fastest when `rows` is mostly zeros."""
    cdef Py_ssize_t i, k, column
    cdef float value
    with nogil:
        for i in range(picks.shape[0]):
            for column in range(rows.shape[1]):
                value = rows[i, column]
                if value != 0:
                    for k in range(picks.shape[1]):
                        if picks[i, k] >= 0:
                            table[picks[i, k], column] += scales[k] * value


def gather(list tables, const int32_t[:, ::1] picks, const float[::1] scales, float[:, ::1] out):
    """out[i] = scales[k] * tables[k][picks[i, k]] for each k, side by side."""
    cdef const float[:, ::1] table
    cdef Py_ssize_t i, k, column, at = 0
    cdef const float* row
    cdef float* target
    cdef float scale
    for k in range(len(tables)):
        table, scale = tables[k], scales[k]
        with nogil:
            for i in range(picks.shape[0]):
                target = &out[i, at]
                if picks[i, k] < 0:
                    memset(target, 0, table.shape[1] * sizeof(float))
                    continue
                row = &table[picks[i, k], 0]
                for column in range(table.shape[1]):
                    target[column] = scale * row[column]
        at += table.shape[1]


def invert(const int32_t[:, ::1] picks, const float[::1] scales, int32_t[::1] places):
    """The transpose of sparse rows, over the columns that they use. `places` (all -1) gets each such column's row."""
    cdef Py_ssize_t i, k, used = 0
    for i in range(picks.shape[0]):
        for k in range(picks.shape[1]):
            if picks[i, k] >= 0 and places[picks[i, k]] < 0:
                places[picks[i, k]] = used
                used += 1
    transposed = np.zeros((used, picks.shape[0]), np.float32)
    cdef float[:, ::1] out = transposed
    for i in range(picks.shape[0]):
        for k in range(picks.shape[1]):
            if picks[i, k] >= 0:
                out[places[picks[i, k]], i] += scales[k]
    return transposed


def add_window(
    const float[:, :, ::1] table,
    const int32_t[::1] index,
    const int64_t[::1] shifts,
    const int64_t[::1] offsets,
    float[:, ::1] out,
):
    """out[t] += table[index[t + shifts[k]], k] for each k that stays within the sentence of token t."""
    cdef const float* rows[AT_ONCE]
    cdef float ones[AT_ONCE]
    cdef Py_ssize_t sentence, t, k, count, neighbour
    if shifts.shape[0] > AT_ONCE:
        raise ValueError(f"a window has at most {AT_ONCE} places")
    with nogil:
        for k in range(AT_ONCE):
            ones[k] = 1
        for sentence in range(offsets.shape[0] - 1):
            for t in range(offsets[sentence], offsets[sentence + 1]):
                count = 0
                for k in range(shifts.shape[0]):
                    neighbour = t + shifts[k]
                    if offsets[sentence] <= neighbour < offsets[sentence + 1] and index[neighbour] >= 0:
                        rows[count] = &table[index[neighbour], k, 0]
                        count += 1
                add_rows(&out[t, 0], rows, ones, count, out.shape[1])


def sum_groups(
    const float[:, ::1] table, const int32_t[::1] picks, const int32_t[::1] groups, float[:, ::1] out
):
    """out[groups[i]] += table[picks[i]]."""
    cdef Py_ssize_t i
    cdef const float* row
    cdef float one = 1
    with nogil:
        for i in range(picks.shape[0]):
            if picks[i] >= 0 and groups[i] >= 0:
                row = &table[picks[i], 0]
                add_rows(&out[groups[i], 0], &row, &one, 1, table.shape[1])
