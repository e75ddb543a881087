"""Finds a sorted list's entries in a text. Each further token narrows the run of entries that start as the text does."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcmp

import numpy as np


cdef struct Run:
    Py_ssize_t low, high  # the entries
    Py_ssize_t depth  # how many bytes they share with the text


cdef class Lookup:
    """`keys` are the entries' bytes in order, and `forms` those of the text's vocabulary.

    Two words have a space between them if the first's `closes` and the second's `opens` are equal and not 0. An entry
    matches only words that have at least its `needed` capitals.
    """

    cdef const uint8_t[::1] keys, needed, forms, opens, closes, capitals
    cdef const int64_t[::1] key_offsets, form_offsets
    cdef const int32_t[::1] types, words
    cdef int32_t[:, ::1] first_runs  # for each word, the entries that start with it; -1 until that is known

    def __init__(self, keys, key_offsets, needed, types, forms, form_offsets, opens, closes, capitals, words):
        self.keys, self.key_offsets, self.needed, self.types = keys, key_offsets, needed, types
        self.forms, self.form_offsets, self.words = forms, form_offsets, words
        self.opens, self.closes, self.capitals = opens, closes, capitals
        self.first_runs = np.full((len(opens), 2), -1, np.int32)

    def matches(self, const int64_t[::1] sentence_offsets):
        """The start, end and entry of the longest matches, from left to right."""
        found = np.empty((3, self.words.shape[0]), np.int64)
        cdef int64_t[:, ::1] out = found
        cdef Py_ssize_t sentence, start, end, entry, count = 0
        with nogil:
            for sentence in range(sentence_offsets.shape[0] - 1):
                start = sentence_offsets[sentence]
                while start < sentence_offsets[sentence + 1]:
                    end = start + 1
                    entry = self.longest(start, sentence_offsets[sentence + 1], -1, &end)
                    if entry >= 0:
                        out[0, count], out[1, count], out[2, count] = start, end, entry
                        count += 1
                    start = end
        return found[:, :count].copy()

    def entries(self, const int64_t[::1] starts, const int64_t[::1] ends, const int64_t[::1] types):
        """For each span, the entry of its type that is just its words, or -1."""
        found = np.empty(starts.shape[0], np.int64)
        cdef int64_t[::1] out = found
        cdef Py_ssize_t i, end, entry
        for i in range(starts.shape[0]):
            end = 0
            entry = self.longest(starts[i], ends[i], types[i], &end)
            out[i] = entry if end == ends[i] else -1
        return found

    cdef Py_ssize_t longest(self, Py_ssize_t start, Py_ssize_t limit, int wanted, Py_ssize_t* end) noexcept nogil:
        cdef Py_ssize_t at = start, entry, best = -1
        cdef int32_t word = self.words[start], before
        cdef int capitals = 0
        cdef uint8_t space = 32
        cdef Run run = Run(0, self.needed.shape[0], 0)
        if self.first_runs[word, 0] < 0:
            self.narrow_by(&run, word)
            self.first_runs[word, 0], self.first_runs[word, 1] = run.low, run.high
        run = Run(self.first_runs[word, 0], self.first_runs[word, 1], self.size(word))
        while run.low < run.high:
            capitals += self.capitals[word]
            entry = run.low
            while entry < run.high and self.key_offsets[entry + 1] - self.key_offsets[entry] == run.depth:
                if self.needed[entry] <= capitals and (wanted < 0 or self.types[entry] == wanted):
                    best, end[0] = entry, at + 1
                    break
                entry += 1
            at += 1
            if at == limit:
                break
            before, word = word, self.words[at]
            if self.closes[before] and self.closes[before] == self.opens[word]:
                self.narrow(&run, &space, 1)
            self.narrow_by(&run, word)
        return best

    cdef inline Py_ssize_t size(self, int32_t word) noexcept nogil:
        return self.form_offsets[word + 1] - self.form_offsets[word]

    cdef inline void narrow_by(self, Run* run, int32_t word) noexcept nogil:
        if self.size(word):
            self.narrow(run, &self.forms[self.form_offsets[word]], self.size(word))
        else:
            run.high = run.low

    cdef void narrow(self, Run* run, const uint8_t* text, Py_ssize_t size) noexcept nogil:
        run.low = self.first_above(run, text, size, -1)
        if run.low < run.high and self.compare(run.low, run.depth, text, size):
            run.high = run.low
        run.high = self.first_above(run, text, size, 0)
        run.depth += size

    cdef Py_ssize_t first_above(self, Run* run, const uint8_t* text, Py_ssize_t size, int bar) noexcept nogil:
        cdef Py_ssize_t low = run.low, high = run.high, middle
        while low < high:
            middle = (low + high) // 2
            if self.compare(middle, run.depth, text, size) > bar:
                high = middle
            else:
                low = middle + 1
        return low

    cdef inline int compare(self, Py_ssize_t entry, Py_ssize_t depth, const uint8_t* text, Py_ssize_t size) noexcept nogil:
        """0 if the entry goes on with the text, and else whether it sorts before (-1) or after (1) those that do."""
        cdef Py_ssize_t left = self.key_offsets[entry + 1] - self.key_offsets[entry] - depth
        if left <= 0:
            return -1
        cdef int order = memcmp(&self.keys[self.key_offsets[entry] + depth], text, min(left, size))
        if order:
            return 1 if order > 0 else -1
        return -1 if left < size else 0
