"""Hashes of the parts of words. They are stored in models, so they must never change."""

from libc.stdint cimport int32_t, uint64_t

import numpy as np

cdef extern from "Python.h":
    Py_UCS4 Py_UNICODE_TOLOWER(Py_UCS4 letter)

cdef enum:
    WORD, SHAPE, LONG_SHAPE, CASED, HEAD, TAIL, LENGTH, SUFFIX
    AFFIXES = 5
    PREFIX = SUFFIX + AFFIXES
    GRAM = PREFIX + AFFIXES
    GRAMS = 12
    WIDTH = GRAM + GRAMS


cdef inline uint64_t feed(uint64_t state, uint64_t value) noexcept nogil:
    state = (state + value + 1) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 29)


cdef inline int32_t finish(uint64_t state, int column) noexcept nogil:
    return feed(state, column) >> 33


cdef inline Py_UCS4 folded(Py_UCS4 letter):
    return Py_UNICODE_TOLOWER(letter)


cdef inline Py_UCS4 kind(Py_UCS4 letter):
    if letter.islower():
        return "x"
    if letter.isupper():
        return "X"
    if letter.isdigit():
        return "d"
    # Letters without case are told apart by their block of code points, which roughly is their script.
    if letter.isalpha():
        return 0x4E00 if 0x3400 <= <int>letter < 0xA000 else 0x30A1 if 0x30A0 <= <int>letter < 0x3100 else <int>letter & ~0xFF
    return letter


def spell(list words):
    """A row for each word; -1 where the word lacks that part. `spelling.py` names the columns."""
    table = np.full((len(words), WIDTH), -1, np.int32)
    cdef int32_t[:, ::1] out = table
    cdef Py_ssize_t row, i, size, run
    cdef uint64_t whole, cased, shape, long_shape, part, suffix
    cdef Py_UCS4 letter, small, now, before, one_back, two_back
    cdef str word
    for row in range(len(words)):
        word = words[row]
        size = len(word)
        whole = cased = shape = long_shape = part = suffix = run = 0
        before = one_back = two_back = 0
        for i in range(size):
            letter = word[i]
            now, small = kind(letter), folded(letter)
            run = run + 1 if now == before else 1
            whole, cased, before = feed(whole, small), feed(cased, letter), now
            if run == 1:
                shape = feed(shape, now)
            if run <= 4:
                long_shape = feed(long_shape, now)
            if i < AFFIXES and i < size - 1:
                out[row, PREFIX + i] = finish(whole, PREFIX)
                suffix = feed(suffix, folded(word[size - 1 - i]))
                out[row, SUFFIX + i] = finish(suffix, SUFFIX)
            if 3 <= i < min(size - 1, GRAMS + 3):
                out[row, GRAM + i - 3] = finish(feed(feed(feed(0, two_back), one_back), small), GRAM)
            two_back, one_back = one_back, small
            if letter == "-" and 0 < i < size - 1:
                if out[row, HEAD] < 0:
                    out[row, HEAD] = finish(part, HEAD)
                part = 0
            else:
                part = feed(part, small)
        if out[row, HEAD] >= 0:
            out[row, TAIL] = finish(part, TAIL)
        out[row, WORD], out[row, CASED] = finish(whole, WORD), finish(cased, CASED)
        out[row, SHAPE], out[row, LONG_SHAPE] = finish(shape, SHAPE), finish(long_shape, LONG_SHAPE)
        out[row, LENGTH] = finish(min(size, 8), LENGTH)
    return table
