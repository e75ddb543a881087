"""Counts over the tokens of a corpus."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def tally(const int32_t[:, ::1] columns, const int64_t[::1] runs, const float[::1] weights, int width, bint apart):
    """Count the columns that each run of rows holds, each at the weight of its place in the row. -1 is none.

    Returns a sparse matrix as its values, their columns, and the end of each row. It has a row for each run or,
    if `apart`, for each place of each run.
    """
    cdef Py_ssize_t places = columns.shape[1], run, place, i, count = 0, start = 0, column
    arrays = (
        np.empty(columns.shape[0] * places, np.float32),
        np.empty(columns.shape[0] * places, np.int32),
        np.zeros((runs.shape[0] - 1) * (places if apart else 1) + 1, np.int32),
    )
    cdef float[::1] values = arrays[0]
    cdef int32_t[::1] found = arrays[1], ends = arrays[2], last_at = np.full(width, -1, np.int32)
    for run in range(runs.shape[0] - 1):
        for place in range(places):
            for i in range(runs[run], runs[run + 1]):
                if (column := columns[i, place]) < 0:
                    continue
                if last_at[column] >= start:
                    values[last_at[column]] += weights[place]
                else:
                    values[count], found[count], last_at[column] = weights[place], column, count
                    count += 1
            if apart:
                start = ends[run * places + place + 1] = count
        if not apart:
            start = ends[run + 1] = count
    return arrays[0][:count], arrays[1][:count], arrays[2]


def number_within(const int32_t[::1] words, const int32_t[::1] passages, Py_ssize_t word_count):
    """A number for each token, shared by the same word in the same passage; then each number's word and count."""
    arrays = np.zeros((3, words.shape[0]), np.int32)
    cdef int32_t[::1] numbers = arrays[0], word_of = arrays[1], sizes = arrays[2]
    cdef int32_t[::1] latest = np.full(word_count, -1, np.int32)
    cdef int32_t count = 0, first = 0, is_new
    cdef Py_ssize_t t
    for t in range(words.shape[0]):
        if t and passages[t] != passages[t - 1]:
            first = count
        is_new, word_of[count] = latest[words[t]] < first, words[t]
        numbers[t] = latest[words[t]] = max(latest[words[t]], count * is_new)
        sizes[numbers[t]] += 1
        count += is_new
    return arrays[0], arrays[1, :count], arrays[2, :count]


def sort_by_word(const int64_t[::1] tokens, const int32_t[::1] words, int64_t[::1] starts):
    """The tokens in the order of their words, whose runs begin at `starts`. It uses up `starts`."""
    ordered = np.empty(tokens.shape[0], np.int64)
    cdef int64_t[::1] out = ordered
    cdef Py_ssize_t i
    for i in range(tokens.shape[0]):
        out[starts[words[i]]] = tokens[i]
        starts[words[i]] += 1
    return ordered


def neighbours(
    const int32_t[::1] values, const int32_t[::1] sentence_of, const int64_t[::1] tokens, const int64_t[::1] shifts
):
    """For each token (row), the value at each shift from it, or -1 past the end of its sentence."""
    found = np.empty((tokens.shape[0], shifts.shape[0]), np.int32)
    cdef int32_t[:, ::1] out = found
    cdef Py_ssize_t i, k, t
    for i in range(tokens.shape[0]):
        for k in range(shifts.shape[0]):
            t = tokens[i] + shifts[k]
            out[i, k] = values[t] if 0 <= t < values.shape[0] and sentence_of[t] == sentence_of[tokens[i]] else -1
    return found


def context_keys(const int32_t[:, ::1] parts, const int32_t[:, ::1] around, const int64_t[:, ::1] contexts, int edge):
    """For each row of neighbours, a key for each (column of `parts`, place in the row); `edge` where there is none."""
    keys = np.empty((around.shape[0], contexts.shape[0]), np.int64)
    cdef int64_t[:, ::1] out = keys
    cdef int64_t i, k, entry, part
    for i in range(around.shape[0]):
        for k in range(contexts.shape[0]):
            entry = around[i, contexts[k, 1]]
            part = parts[max(entry, 0), contexts[k, 0]]
            out[i, k] = (k << 32) + (edge if (entry | part) < 0 else part)
    return keys


def count_cases(
    const uint8_t[::1] is_lower,
    const uint8_t[::1] is_upper,
    const int32_t[::1] words,
    const int64_t[::1] offsets,
    const int32_t[::1] numbers,
    int32_t[:, :] counts,
):
    """Add to each token's number: in row 0 if it is in lower case, and in row 1 if it has a capital that is not forced.

    A capital is forced at the start of a sentence, and in a headline, which has no word in lower case.
    """
    cdef Py_ssize_t sentence, t
    cdef uint8_t in_prose
    for sentence in range(offsets.shape[0] - 1):
        in_prose = 0
        for t in range(offsets[sentence], offsets[sentence + 1]):
            counts[0, numbers[t]] += is_lower[words[t]]
            in_prose |= is_lower[words[t]]
        for t in range(offsets[sentence] + 1, offsets[sentence + 1]):
            counts[1, numbers[t]] += is_upper[words[t]] & in_prose
