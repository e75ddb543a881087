"""Viterbi and max-marginals for a tag scheme that is a small automaton, in O(tags) a token.

Sentences of about one length are decoded side by side, one in each lane.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from alframe._native.lanes cimport LANES, across, greater, if_equal, if_greater, lanes, spread
from alframe.compiled cimport prefetch_row, wide

import numpy as np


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
    """A tag leaves one state and enters another. A sentence begins and ends in state 0, which tag 0 leaves and enters.

    Ties go to the lower tag. With no room in `second` and `margins`, only `best` is found.
    """
    lengths = np.diff(offsets)
    cdef const int64_t[::1] order = np.argsort(-lengths, kind="stable")
    cdef Trellis trellis = Trellis(scores, leaves, enters, codes, sets, lengths.max(initial=0))
    cdef Py_ssize_t group, lane, place, t, longest
    cdef int32_t tag
    cdef int32_t states[LANES]
    with nogil:
        for group in range((order.shape[0] + LANES - 1) // LANES):
            for lane in range(LANES):
                trellis.starts[lane] = trellis.ends[lane] = 0
                if (place := group * LANES + lane) < order.shape[0]:
                    trellis.starts[lane], trellis.ends[lane] = offsets[order[place]], offsets[order[place] + 1]
            longest = trellis.ends[0] - trellis.starts[0]
            look_ahead(trellis, longest)
            memset(states, 0, sizeof(states))
            for place in range(longest):
                for lane in range(LANES):
                    trellis.found[place, 0, lane] = trellis.moves[place, states[lane], lane]
                    tag = <int32_t>trellis.found[place, 0, lane]
                    states[lane] = enters[tag]
                    if (t := trellis.starts[lane] + place) < trellis.ends[lane]:
                        best[t] = tag
            if not margins.shape[0]:
                continue
            weigh_rivals(trellis, longest)
            for lane in range(LANES):
                for place in range(trellis.ends[lane] - trellis.starts[lane]):
                    t = trellis.starts[lane] + place
                    second[t], margins[t] = <int32_t>trellis.found[place, 1, lane], trellis.found[place, 2, lane]


@cython.final
cdef class Trellis:
    cdef const float[:, ::1] scores
    cdef const int32_t[::1] leaves, enters, codes
    cdef const uint8_t[:, ::1] sets
    cdef Py_ssize_t starts[LANES]
    cdef Py_ssize_t ends[LANES]
    cdef float[:, ::1] clamped  # a row for each lane, then one for places past a sentence's end, which have tag 0
    cdef float[:, ::1] column  # for each tag and lane, the score at one place
    cdef float[:, :, ::1] ahead  # for each place and state, the best score of the rest of the sentence
    cdef float[:, :, ::1] moves  # and the tag that it begins with
    cdef float[:, :, ::1] behind  # for each state, the best score so far: before a place, and after it
    cdef float[:, :, ::1] found  # for each place: the tag, its rival, and the margin

    def __init__(self, scores, leaves, enters, codes, sets, longest):
        tags, states = len(leaves), np.max(enters) + 1
        self.scores, self.leaves, self.enters, self.codes, self.sets = scores, leaves, enters, codes, sets
        self.clamped, self.column = np.full((LANES + 1, tags), -np.inf, "f"), np.empty((tags, LANES), "f")
        self.clamped[LANES, 0] = 0
        self.ahead, self.behind = np.empty((longest + 1, states, LANES), "f"), np.empty((2, states, LANES), "f")
        self.moves, self.found = np.empty((longest, states, LANES), "f"), np.empty((longest, 3, LANES), "f")

    cdef inline lanes* read(self, Py_ssize_t place, int onward) noexcept nogil:
        """The scores at this place in each sentence, with the tags that its labels rule out at minus infinity."""
        cdef const float* rows[LANES]
        cdef lanes* column = <lanes*>&self.column[0, 0]
        cdef Py_ssize_t tags = self.leaves.shape[0], lane, t, tag
        for lane in range(LANES):
            t = self.starts[lane] + place
            if t >= self.ends[lane]:
                rows[lane] = &self.clamped[LANES, 0]
            elif self.codes[t] < 0:
                rows[lane] = &self.scores[t, 0]
                prefetch_row(&self.scores[min(max(t + onward, 0), self.scores.shape[0] - 1), 0], tags)
            else:
                rows[lane] = &self.clamped[lane, 0]
                for tag in range(tags):
                    self.clamped[lane, tag] = self.scores[t, tag] if self.sets[self.codes[t], tag] else -INFINITY
        for tag in range(tags):
            column[tag] = across(rows, tag)
        return column


cdef inline void fill(lanes* values, Py_ssize_t states, float first) noexcept nogil:
    """`first` for state 0, and no way into the others."""
    cdef Py_ssize_t state
    values[0] = spread(first)
    for state in range(1, states):
        values[state] = spread(-INFINITY)


cdef inline void rebase(lanes* values, Py_ssize_t states) noexcept nogil:
    """Only differences matter. Keeping the best at 0 keeps them precise in a long sentence."""
    cdef Py_ssize_t state
    cdef lanes top = spread(-3e38)
    for state in range(states):
        top = greater(top, values[state])
    for state in range(states):
        values[state] -= top


cdef wide look_ahead(Trellis trellis, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t tags = trellis.leaves.shape[0], states = trellis.ahead.shape[1], t, tag, state
    cdef const int32_t* leaves = &trellis.leaves[0]
    cdef const int32_t* enters = &trellis.enters[0]
    cdef lanes* here = <lanes*>&trellis.ahead[length, 0, 0]
    cdef lanes* rest
    cdef lanes* scores
    cdef lanes* moves
    cdef lanes value, top, move
    fill(here, states, 0)
    for t in range(length - 1, -1, -1):
        rest, here, scores, moves = here, here - states, trellis.read(t, -2), <lanes*>&trellis.moves[t, 0, 0]
        fill(here, states, -INFINITY)
        memset(moves, 0, states * sizeof(lanes))
        top, move = here[0], moves[0]  # most tags leave state 0, so its best stays in registers
        for tag in range(tags):
            value, state = scores[tag] + rest[enters[tag]], leaves[tag]
            if state:
                moves[state] = if_greater(value, here[state], spread(tag), moves[state])
                here[state] = greater(value, here[state])
            else:
                move, top = if_greater(value, top, spread(tag), move), greater(value, top)
        here[0], moves[0] = top, move
        rebase(here, states)


cdef wide weigh_rivals(Trellis trellis, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t tags = trellis.leaves.shape[0], states = trellis.ahead.shape[1], t, tag, state
    cdef const int32_t* leaves = &trellis.leaves[0]
    cdef const int32_t* enters = &trellis.enters[0]
    cdef lanes* before = <lanes*>&trellis.behind[0, 0, 0]
    cdef lanes* after = before + states
    cdef lanes* rest
    cdef lanes* scores
    cdef lanes* found
    cdef lanes value, top, closing, chosen, runner_up, rival, never = spread(-INFINITY)
    fill(before, states, 0)
    for t in range(length):
        scores, rest, found = trellis.read(t, 2), <lanes*>&trellis.ahead[t + 1, 0, 0], <lanes*>&trellis.found[t, 0, 0]
        fill(after, states, -INFINITY)
        closing, runner_up, chosen, rival = never, never, found[0], found[0]
        for tag in range(tags):
            value = before[leaves[tag]] + scores[tag]
            if enters[tag]:
                after[enters[tag]] = greater(after[enters[tag]], value)
            else:
                closing = greater(closing, value)
            value = if_equal(chosen, spread(tag), never, value + rest[enters[tag]])
            rival, runner_up = if_greater(value, runner_up, spread(tag), rival), greater(value, runner_up)
        after[0], top = closing, never
        for state in range(states):
            top = greater(top, after[state] + rest[state])
        value = top - runner_up
        found[1], found[2] = rival, greater(value, spread(0))
        rebase(after, states)
        before, after = after, before
