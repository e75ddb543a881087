"""The dense part of feature vectors: rows of several tables, side by side. A negative pick stands for zeros."""

from libc.stdint cimport int32_t
from libc.string cimport memset

from alframe.compiled cimport prefetch_row, wide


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
