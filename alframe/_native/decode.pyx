"""Viterbi and max-marginals for a tag scheme that is a small automaton, in O(tags) a token."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


cdef inline const float* clamped(
    const float* scores, int code, const uint8_t[:, ::1] sets, float* scratch
) noexcept nogil:
    cdef Py_ssize_t tag
    if code < 0:
        return scores
    for tag in range(sets.shape[1]):
        scratch[tag] = scores[tag] if sets[code, tag] else -INFINITY
    return scratch


def decode(
    const float[:, ::1] scores,
    const int64_t[::1] offsets,
    const int32_t[::1] leaves,
    const int32_t[::1] enters,
    const int32_t[::1] codes,
    const uint8_t[:, ::1] sets,
    int32_t[::1] best,
    int32_t[::1] second,
    float[::1] margins,
):
    """A tag leaves one state and enters another; a sentence begins and ends in state 0. Ties go to the lower tag."""
    cdef Py_ssize_t tags = scores.shape[1], states = np.max(enters) + 1, sentence, start, t, tag, state, now
    cdef Py_ssize_t chosen, rival
    cdef double[:, ::1] ahead = np.empty((np.diff(offsets).max(initial=0) + 1, states))
    cdef double[:, ::1] behind = np.empty((2, states))
    cdef double[::1] through = np.empty(tags)
    cdef float[::1] scratch = np.empty(tags, np.float32)
    cdef double value, top, runner_up
    cdef double *before
    cdef double *after
    cdef double *rest
    cdef const float* row
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start = offsets[sentence]
            for t in range(offsets[sentence + 1] - start + 1):
                for state in range(states):
                    ahead[t, state] = -INFINITY
            ahead[offsets[sentence + 1] - start, 0] = 0
            for t in range(offsets[sentence + 1] - 1, start - 1, -1):
                row = clamped(&scores[t, 0], codes[t], sets, &scratch[0])
                before, rest = &ahead[t - start, 0], &ahead[t - start + 1, 0]
                top = -INFINITY  # most tags leave state 0, so its maximum stays in a register
                for tag in range(tags):
                    value = row[tag] + rest[enters[tag]]
                    if leaves[tag]:
                        before[leaves[tag]] = max(before[leaves[tag]], value)
                    else:
                        top = max(top, value)
                before[0] = top

            before, after, now = &behind[0, 0], &behind[1, 0], 0
            for state in range(states):
                before[state] = -INFINITY if state else 0
            for t in range(start, offsets[sentence + 1]):
                row = clamped(&scores[t, 0], codes[t], sets, &scratch[0])
                rest = &ahead[t - start + 1, 0]
                for state in range(states):
                    after[state] = -INFINITY
                top = -INFINITY
                for tag in range(tags):
                    value = before[leaves[tag]] + row[tag]
                    through[tag] = value + rest[enters[tag]]
                    if enters[tag]:
                        after[enters[tag]] = max(after[enters[tag]], value)
                    else:
                        top = max(top, value)
                after[0] = top
                chosen, top = 0, -INFINITY
                for tag in range(tags):
                    if through[tag] > top and leaves[tag] == now:
                        chosen, top = tag, through[tag]
                through[chosen] = runner_up = -INFINITY
                rival = chosen
                for tag in range(tags):
                    rival = tag if through[tag] > runner_up else rival
                    runner_up = max(runner_up, through[tag])
                best[t], second[t], margins[t] = chosen, rival, max(0.0, top - runner_up)
                before, after, now = after, before, enters[chosen]
