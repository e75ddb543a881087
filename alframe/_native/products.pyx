"""Products with feature vectors that are never built. Everywhere, a negative row or column stands for zeros."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

import numpy as np

cdef extern from *:
    """
    #include <stdint.h>

    /* With glibc, each loop is also built for wider vectors, and the processor's best is picked at load time. */
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
    #define WIDE __attribute__((target_clones("avx2", "default")))
    #else
    #define WIDE
    #endif

    /* Ask for the two ends of a row that will be wanted soon. */
    static inline void fetch(const float *row, Py_ssize_t width) {
    #if defined(__GNUC__)
        __builtin_prefetch(row), __builtin_prefetch(row + width - 1);
    #endif
    }

    /* The sum of scales[k] * column[picks[k]], in eight parts so that it vectorises. */
    WIDE static float pick_sum(const float *column, const int32_t *picks, const float *scales, Py_ssize_t count) {
        float sums[8] = {0}, total = 0;
        Py_ssize_t k = 0, lane;
        for (; k + 8 <= count; k += 8)
            for (lane = 0; lane < 8; lane++) {
                int32_t pick = picks[k + lane], present = ~(pick >> 31);
                sums[lane] += column[pick & present] * scales[k + lane] * (float)(present & 1);
            }
        for (; k < count; k++) total += picks[k] < 0 ? 0 : column[picks[k]] * scales[k];
        for (lane = 0; lane < 8; lane++) total += sums[lane];
        return total;
    }

    /* Columns `at` to `end` of add_rows, as four vectors that stay in registers. They overlap if the part is narrow. */
    #define ADD_PART(V) { \\
        Py_ssize_t lanes = sizeof(V) / sizeof(float), last = end - lanes; \\
        Py_ssize_t p = at + lanes < last ? at + lanes : last, q = at + 2 * lanes < last ? at + 2 * lanes : last; \\
        V a = *(V *)(out + at), b = *(V *)(out + p), c = *(V *)(out + q), d = *(V *)(out + last); \\
        for (Py_ssize_t k = 0; k < count; k++) { \\
            a += scales[k] * *(const V *)(rows[k] + at), b += scales[k] * *(const V *)(rows[k] + p); \\
            c += scales[k] * *(const V *)(rows[k] + q), d += scales[k] * *(const V *)(rows[k] + last); \\
        } \\
        *(V *)(out + at) = a, *(V *)(out + p) = b, *(V *)(out + q) = c, *(V *)(out + last) = d; \\
    }

    /* out += the sum of scales[k] * rows[k] */
    WIDE static void add_rows(float *out, const float **rows, const float *scales, Py_ssize_t count, Py_ssize_t width) {
    #if defined(__GNUC__)
        typedef float eight __attribute__((vector_size(32), aligned(4), may_alias));
        typedef float four __attribute__((vector_size(16), aligned(4), may_alias));
        for (Py_ssize_t at = 0, end; count && at < width; at = end) {
            end = width - at <= 32 ? width : width - at < 40 ? at + 24 : at + 32;
            if (end - at >= 8) ADD_PART(eight)
            else if (end - at >= 4) ADD_PART(four)
            else ADD_PART(float)
        }
    #else
        for (Py_ssize_t k = 0; k < count; k++)
            for (Py_ssize_t at = 0; at < width; at++) out[at] += scales[k] * rows[k][at];
    #endif
    }
    """
    void fetch(const float* row, Py_ssize_t width) noexcept nogil
    float pick_sum(const float* column, const int32_t* picks, const float* scales, Py_ssize_t count) noexcept nogil
    void add_rows(float* out, const float** rows, const float* scales, Py_ssize_t count, Py_ssize_t width) noexcept nogil

cdef enum:
    AT_ONCE = 64  # rows that add_rows sums in one call


def sum_rows(const float[:, ::1] table, const int32_t[:, ::1] picks, const float[::1] scales, float[:, :] out):
    """out[i] += the sum over k of scales[k] * table[picks[i, k]]. Each row of `out` must be contiguous."""
    cdef const float* rows[AT_ONCE]
    cdef float held[AT_ONCE]
    cdef Py_ssize_t i, k, count, ahead
    if not table.shape[0] or not table.shape[1] or not picks.shape[1]:
        return
    with nogil:
        for i in range(picks.shape[0]):
            if table.shape[1] == 1:
                out[i, 0] += pick_sum(&table[0, 0], &picks[i, 0], &scales[0], picks.shape[1])
                continue
            count, ahead = 0, min(i + 2, picks.shape[0] - 1)
            for k in range(picks.shape[1]):
                rows[count], held[count] = &table[max(picks[i, k], 0), 0], scales[k]
                count += picks[i, k] >= 0
                fetch(&table[max(picks[ahead, k], 0), 0], table.shape[1])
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


def pick_neighbours(
    const int32_t[::1] index, const int64_t[::1] offsets, int shift, int scale, int origin, int32_t[:] out
):
    """out[t] = index[t + shift] * scale + origin, or -1 where that token has no row or is in another sentence."""
    cdef Py_ssize_t sentence, t, start, end
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start, end = offsets[sentence], offsets[sentence + 1]
            for t in range(start, end):
                out[t] = index[t + shift] * scale + origin if start <= t + shift < end and index[t + shift] >= 0 else -1
