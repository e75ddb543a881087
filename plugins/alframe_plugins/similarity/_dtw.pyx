"""Dynamic time warping of many sequences against several queries of one length at once."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef extern from *:
    """
    #define LESSER(a, b) ((a) < (b) ? (a) : (b))

    /* One cell of the table, for every query. Written in C so that the compiler knows that `out` is apart. */
    static inline void warp_cell(float *__restrict out, const float *cost, const float *left, const float *below,
                                 const float *diagonal, Py_ssize_t lanes) {
        for (Py_ssize_t lane = 0; lane < lanes; lane++) {
            float best = LESSER(left[lane], below[lane]);
            out[lane] = cost[lane] + LESSER(best, diagonal[lane]);
        }
    }
    """
    void warp_cell(float*, const float*, const float*, const float*, const float*, Py_ssize_t) noexcept nogil


def warp(const float[:, :, ::1] distances, const int32_t[::1] words, const int64_t[::1] offsets, float[:, ::1] out):
    """distances[w, j, q] is from word w to word j of query q. out[s, q] gets the similarity of sequence s to q."""
    cdef Py_ssize_t length = distances.shape[1], lanes = distances.shape[2], sequence, i, j, at, lane
    # Two rows of the table in turn, and the row before the first. Column 0 lies before the query's first word.
    table = np.full((3, length + 1, lanes), np.inf, np.float32)
    table[2, 0] = 0
    cdef float[:, :, ::1] rows = table
    cdef float *before
    cdef float *now
    cdef float *result
    cdef const float* costs
    cdef float scale
    with nogil:
        for sequence in range(offsets.shape[0] - 1):
            before = &rows[2, 0, 0]
            for i in range(offsets[sequence], offsets[sequence + 1]):
                now, costs = &rows[i & 1, 0, 0], &distances[words[i], 0, 0]
                for j in range(length):
                    at = j * lanes
                    warp_cell(now + at + lanes, costs + at, now + at, before + at + lanes, before + at, lanes)
                before = now
            scale = 1.0 / min(length, offsets[sequence + 1] - offsets[sequence])
            result, before = &out[sequence, 0], before + length * lanes
            for lane in range(lanes):
                result[lane] = max(<float>0, <float>1 - scale * before[lane])
