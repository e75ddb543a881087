"""Counts over the tokens of a corpus."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def tally(const int32_t[:, :] columns, const int64_t[::1] runs, const float[::1] weights, Py_ssize_t width, bint apart):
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
    """A number for each token, shared by the same word in the same passage, and the word of each number."""
    numbers, word_of = np.empty(words.shape[0], np.int32), np.empty(words.shape[0], np.int32)
    cdef int32_t[::1] out = numbers, owners = word_of, latest = np.full(word_count, -1, np.int32)
    cdef int32_t count = 0, first = 0, is_new
    cdef Py_ssize_t t
    for t in range(words.shape[0]):
        if t and passages[t] != passages[t - 1]:
            first = count
        is_new, owners[count] = latest[words[t]] < first, words[t]
        out[t] = latest[words[t]] = max(latest[words[t]], count * is_new)
        count += is_new
    return numbers, word_of[:count]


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
