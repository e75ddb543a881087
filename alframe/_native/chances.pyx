"""The chance of each span, when a tagging's chance is in proportion to exp(sharpness * its score)."""

from libc.math cimport expf
from libc.stdint cimport int64_t, uint8_t

import numpy as np

cdef enum:
    ONLY, FIRST, MIDDLE, LAST
cdef float FLOOR = -20  # no tag is less likely than e to this power, so no product of a sentence vanishes


def likely_spans(
    const float[:, ::1] scores,
    const int64_t[::1] offsets,
    const int64_t[:, ::1] by_place,
    bint has_outside,
    bint may_touch,
    float sharpness,
    double least,
):
    """The start, end, label and chance of each span whose chance is at least `least`, in the order of their starts.

    `by_place` has each label's tags. Without an outside tag, every span is one token. Unless spans `may_touch`, two of
    one label need a token between them.
    """
    cdef Py_ssize_t labels = by_place.shape[0], longest = np.diff(offsets).max(initial=0)
    cdef Py_ssize_t sentence, origin, length, t, end, label, count = 0
    cdef double[:, ::1] odds = np.empty((longest + 1, scores.shape[1]))
    # For each place and label, the weight of the rest of the sentence after a span that has ended there, or goes on.
    cdef double[:, ::1] ended = np.empty((longest + 1, labels)), going = np.empty((longest + 1, labels))
    cdef double[::1] free = np.empty(longest + 1), scale = np.empty(longest + 1)
    # The weight of the sentence so far, if it ends in a closed span of each label, or in an open one.
    cdef double[::1] closed = np.empty(labels), inside = np.empty(labels)
    cdef double between, before, weight, chance, total
    cdef double wide = has_outside, apart = not may_touch
    cdef const int64_t* tags
    cdef double* row
    cdef double[:, ::1] found = np.empty((1024, 4))
    for sentence in range(offsets.shape[0] - 1):
        origin, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        free[length] = 1
        for label in range(labels):
            ended[length, label], going[length, label], closed[label], inside[label] = 1, 0, 0, 0
        for t in range(length - 1, -1, -1):
            row = &odds[t, 0]
            exponentiate(&scores[origin + t, 0], row, scores.shape[1], sharpness)
            between = wide * row[0] * free[t + 1]
            for label in range(labels):
                tags = &by_place[label, 0]
                weight = row[tags[ONLY]] * ended[t + 1, label] + wide * row[tags[FIRST]] * going[t + 1, label]
                going[t, label] = row[tags[LAST]] * ended[t + 1, label] + row[tags[MIDDLE]] * going[t + 1, label]
                ended[t, label] = weight
                between += weight
            total = between
            for label in range(labels):
                total = max(total, going[t, label])
            scale[t] = total = 1 / total
            free[t] = between * total
            for label in range(labels):
                going[t, label] *= total
                ended[t, label] = free[t] - apart * ended[t, label] * total

        between = 1 / free[0]
        for t in range(length):
            row = &odds[t, 0]
            total = wide * row[0] * between * scale[t]
            for label in range(labels):
                tags = &by_place[label, 0]
                before = (between - apart * closed[label]) * scale[t]
                end, chance = t + 1, before * row[tags[ONLY]] * ended[t + 1, label]
                weight = wide * before * row[tags[FIRST]]
                closed[label] = before * row[tags[ONLY]] + inside[label] * row[tags[LAST]] * scale[t]
                inside[label] = weight + inside[label] * row[tags[MIDDLE]] * scale[t]
                total += closed[label]
                while True:
                    if chance >= least:
                        if count == found.shape[0]:
                            found = np.concatenate([found, found])
                        found[count, 0], found[count, 1] = origin + t, origin + end
                        found[count, 2], found[count, 3] = label, chance
                        count += 1
                    if not weight * going[end, label] >= least:  # the chance of all longer spans together
                        break
                    weight *= scale[end]
                    chance = weight * odds[end, tags[LAST]] * ended[end + 1, label]
                    weight *= odds[end, tags[MIDDLE]]
                    end += 1
            between = total
    table = np.asarray(found[:count]).T
    return *table[:3].astype(np.int64), table[3].clip(0, 1)


cdef inline void exponentiate(const float* scores, double* odds, Py_ssize_t tags, float sharpness) noexcept nogil:
    cdef Py_ssize_t tag
    cdef float top = scores[0]
    for tag in range(tags):
        top = max(top, scores[tag])
    for tag in range(tags):
        odds[tag] = expf(max(sharpness * (scores[tag] - top), FLOOR))


def compatible(const int64_t[::1] starts, const int64_t[::1] ends, const int64_t[::1] order, bint may_nest):
    """Takes the spans in this order, and flags each that is clear of those taken before it.

    If they `may_nest`, a span clashes only with one that it crosses, or that has the very same range.
    """
    cdef Py_ssize_t size = np.max(ends, initial=0) + 1, i, t, start, end
    # Of the spans taken: the furthest end of those that start at each place, and the first start of those ending there.
    cdef int64_t[::1] right = np.zeros(size, np.int64), left = np.full(size, size, np.int64)
    taken, ranges = np.zeros(starts.shape[0], bool), set()
    cdef uint8_t[::1] flags = taken.view(np.uint8)
    for i in order:
        start, end = starts[i], ends[i]
        if not may_nest:
            for t in range(start, end):
                if right[t]:
                    break
            else:
                right[start:end] = end
                flags[i] = True
        elif start * size + end not in ranges:
            for t in range(start + 1, end):
                if right[t] > end or left[t] < start:
                    break
            else:
                right[start], left[end], flags[i] = max(right[start], end), min(left[end], start), True
                ranges.add(start * size + end)
    return taken
