"""The dense part of feature vectors: rows of several tables, side by side. A negative pick stands for zeros."""

from libc.stdint cimport int32_t
from libc.string cimport memset

from alframe._native.lanes cimport LANES, lanes, spread, total_of
from alframe.compiled cimport prefetch, prefetch_row, wide

import numpy as np

cdef enum:
    ROWS = 4  # with COLUMNS, the products that are summed together, in twelve registers
    COLUMNS = 3


def gather(list tables, const int32_t[:, ::1] picks, const float[::1] scales, float[:, ::1] out):
    """out[i] = scales[k] * tables[k][picks[i, k]] for each k, side by side."""
    cdef const float[:, ::1] table
    cdef Py_ssize_t k, at = 0
    for k in range(len(tables)):
        table = tables[k]
        if table.shape[1]:
            copy_rows(table, picks[:, k], scales[k], out[:, at:])
        at += table.shape[1]


cdef wide copy_rows(const float[:, ::1] table, const int32_t[:] picks, float scale, float[:, :] out) noexcept nogil:
    cdef Py_ssize_t width = table.shape[1], i, column
    cdef const float* row
    cdef float* target
    for i in range(picks.shape[0]):
        target = &out[i, 0]
        if picks[i] < 0:
            memset(target, 0, width * sizeof(float))
            continue
        prefetch_row(&table[max(picks[min(i + 8, picks.shape[0] - 1)], 0), 0], width)
        row = &table[picks[i], 0]
        for column in range(width):
            target[column] = scale * row[column]


def multiply(list tables, const int32_t[:, ::1] picks, const float[:, ::1] transposed, float[:, ::1] out):
    """out = (tables[k][picks[:, k]] side by side) @ transposed.T

    BLAS would need the rows gathered and then pack them, which for a few columns costs more than the product.
    """
    cdef const float[:, ::1] table
    cdef const float[::1] zeros = np.zeros(transposed.shape[1] + 1, np.float32)
    cdef Py_ssize_t[::1] widths = np.array([table.shape[1] for table in tables], np.intp)
    cdef size_t[:, ::1] rows = np.empty((out.shape[0] + 3 * ROWS, len(tables)), np.uintp)
    cdef Py_ssize_t i, k, pick
    for k in range(len(tables)):
        table = tables[k]
        for i in range(rows.shape[0]):
            pick = picks[i, k] if i < out.shape[0] and widths[k] else -1
            rows[i, k] = <size_t>(&zeros[0] if pick < 0 else &table[pick, 0])
    with nogil:
        for i in range((out.shape[0] + ROWS - 1) // ROWS):
            multiply_rows(<const float**>&rows[i * ROWS, 0], widths, transposed, i * ROWS, out)


cdef wide multiply_rows(
    const float** rows, Py_ssize_t[::1] widths, const float[:, ::1] transposed, Py_ssize_t first, float[:, ::1] out
) noexcept nogil:
    cdef lanes sums[ROWS][COLUMNS]
    cdef lanes values
    cdef float tails[ROWS][COLUMNS]
    cdef const float* weights[COLUMNS]
    cdef Py_ssize_t tables = widths.shape[0], outputs = out.shape[1], group, k, at, r, c
    for group in range((outputs + COLUMNS - 1) // COLUMNS):
        for c in range(COLUMNS):
            weights[c] = &transposed[min(group * COLUMNS + c, outputs - 1), 0]
            for r in range(ROWS):
                sums[r][c], tails[r][c] = spread(0), 0
        for k in range(tables):
            for at in range(widths[k] // LANES):
                prefetch(<lanes*>rows[(2 * ROWS + group % ROWS) * tables + k] + at)  # each group asks for one later row
                for r in range(ROWS):
                    values = (<lanes*>rows[r * tables + k])[at]
                    for c in range(COLUMNS):
                        sums[r][c] += values * (<lanes*>weights[c])[at]
            for at in range(widths[k] // LANES * LANES, widths[k]):
                for r in range(ROWS):
                    for c in range(COLUMNS):
                        tails[r][c] += rows[r * tables + k][at] * weights[c][at]
            for c in range(COLUMNS):
                weights[c] += widths[k]
        for r in range(ROWS):
            for c in range(COLUMNS):
                tails[r][c] += total_of(sums[r][c])
        for r in range(min(<Py_ssize_t>ROWS, out.shape[0] - first)):
            for c in range(min(<Py_ssize_t>COLUMNS, outputs - group * COLUMNS)):
                out[first + r, group * COLUMNS + c] = tails[r][c]
