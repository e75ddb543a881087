"""Products with feature vectors that are never built. Everywhere, a negative row or column stands for zeros."""

from libc.stdint cimport int32_t, int64_t, intptr_t
from libc.string cimport memset

from alframe._native.lanes cimport LANES
from alframe._native.sums cimport Sum, add_sum
from alframe.compiled cimport prefetch_row, wide

import numpy as np

cdef enum:
    AT_ONCE = 32  # rows that are summed in registers
    TILE = 72  # tokens whose rows are looked up together; not a power of two, so that the cache spreads them


cdef inline float sum_picks(const float* column, const int32_t* picks, const float* scales, int count) noexcept nogil:
    """The sum of scales[k] * column[picks[k]], in eight parts and with no branch, so that it vectorises."""
    cdef float sums[8]
    cdef float total = 0
    cdef int k, lane, present
    memset(sums, 0, sizeof(sums))
    for k in range(0, count - 7, 8):
        for lane in range(8):
            present = ~(picks[k + lane] >> 31)
            sums[lane] += column[picks[k + lane] & present] * scales[k + lane] * <float>(present & 1)
    for k in range(count // 8 * 8, count):
        total += 0 if picks[k] < 0 else column[picks[k]] * scales[k]
    for lane in range(8):
        total += sums[lane]
    return total


cpdef wide sum_rows(
    const float[:, ::1] table, const int32_t[:, ::1] picks, const float[::1] scales, float[:, :] out
) noexcept nogil:
    """out[i] += the sum over k of scales[k] * table[picks[i, k]]. Each row of `out` must be contiguous."""
    cdef const float* rows[AT_ONCE]
    cdef float held[AT_ONCE]
    cdef Py_ssize_t width = table.shape[1], i, k, count, ahead
    if not table.shape[0] or not width or not picks.shape[1]:
        return
    for i in range(picks.shape[0]):
        if width == 1:
            out[i, 0] += sum_picks(&table[0, 0], &picks[i, 0], &scales[0], picks.shape[1])
            continue
        count, ahead = 0, min(i + 1 + 32 // picks.shape[1], picks.shape[0] - 1)
        for k in range(picks.shape[1]):
            rows[count], held[count] = &table[max(picks[i, k], 0), 0], scales[k]
            count += picks[i, k] >= 0
            prefetch_row(&table[max(picks[ahead, k], 0), 0], min(width, 64))
            if count == AT_ONCE or k == picks.shape[1] - 1:
                add_sum(&out[i, 0], Sum(&rows[0], 1, &held[0], count), width)
                count = 0


cdef struct Term:
    const float* table
    int32_t row_bytes
    const int32_t* picks  # for each token, its row of the table
    int32_t shift  # the token that gives the pick is this many places on


cdef wide add_terms(
    const Term* terms,
    const float* scales,
    Py_ssize_t count,
    const int64_t[::1] offsets,
    const float* zeros,
    bint is_first,
    float[:, ::1] out,
) noexcept nogil:
    cdef intptr_t rows[AT_ONCE][TILE]  # the address of each term's row for each token
    cdef int32_t before[TILE]  # how many tokens of its sentence lie before each token
    cdef int32_t after[TILE]
    cdef Py_ssize_t size = out.shape[0], start, end = 0, sentence = 0, t, k
    cdef int32_t pick
    cdef intptr_t present, row
    cdef Term term
    while end < size:
        start, end = end, min(end + TILE, size)
        for t in range(start, end):
            while offsets[sentence + 1] <= t:
                sentence += 1
            before[t - start], after[t - start] = t - offsets[sentence], offsets[sentence + 1] - t - 1
        for k in range(count):
            term = terms[k]
            prefetch_row(<float*>&term.picks[min(end, size - 1)], TILE)
            if start + term.shift < 0 or end + term.shift > size:
                for t in range(end - start):
                    rows[k][t] = <intptr_t>zeros
            for t in range(max(0, -term.shift - start), min(end, size - term.shift) - start):
                pick = term.picks[start + t + term.shift]
                present = -((pick >= 0) & (before[t] >= -term.shift) & (after[t] >= term.shift))
                row = <intptr_t>term.table + <intptr_t>pick * term.row_bytes
                rows[k][t] = (row & present) | (<intptr_t>zeros & ~present)  # with no branch, so that it vectorises
        if is_first:
            memset(&out[start, 0], 0, (end - start) * out.shape[1] * sizeof(float))
        for t in range(end - start):
            for k in range(count if out.shape[1] > LANES else 0):
                prefetch_row(<float*>rows[k][min(t + 3, end - start - 1)], out.shape[1])
            add_sum(&out[start + t, 0], Sum(<const float**>&rows[0][t], TILE, scales, count), out.shape[1])


def sum_windows(list parts, const int64_t[::1] offsets, float[:, ::1] out):
    """out[t] = the sum over each (table, picks, shift, scale) of scale * table[picks[t + shift]], within a sentence.

    Each row of a table must be contiguous.
    """
    cdef Term terms[AT_ONCE]
    cdef float scales[AT_ONCE]
    cdef const float[:, :] table
    cdef const int32_t[::1] picks
    cdef float[::1] zeros = np.zeros(out.shape[1] + 1, np.float32)
    cdef Py_ssize_t first, count
    parts = [part for part in parts if part[0].size and part[1].size]
    for first in range(0, max(len(parts), 1), AT_ONCE):
        count = 0
        for table, picks, shift, scale in parts[first : first + AT_ONCE]:
            terms[count], scales[count] = Term(&table[0, 0], table.strides[0], &picks[0], shift), scale
            count += 1
        with nogil:
            add_terms(terms, scales, count, offsets, &zeros[0], first == 0, out)


def pick_columns(const int32_t[:, ::1] flags, const int32_t[::1] index):
    """flags[index].T, with no flag for an index of -1."""
    picked = np.empty((flags.shape[1], index.shape[0]), np.int32)
    cdef int32_t[:, ::1] out = picked
    cdef Py_ssize_t i, k
    with nogil:
        for k in range(flags.shape[1]):
            for i in range(index.shape[0]):
                out[k, i] = -1 if index[i] < 0 else flags[index[i], k]
    return picked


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
