"""Hashes of the parts of words. Saved models depend on them, so they must never change."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from unicodedata import category, normalize

import numpy as np

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(str text)
    Py_UCS4 Py_UNICODE_TOLOWER(Py_UCS4 letter)

cdef enum:
    CASE, WORD, SHAPE, LONG_SHAPE, HEAD, TAIL, SUFFIX
    AFFIXES = 5
    PREFIX = SUFFIX + AFFIXES
    WIDTH = PREFIX + AFFIXES

cdef enum:
    LOWER, CAPITAL, ACRONYM, CASELESS


cdef inline uint64_t feed(uint64_t state, uint64_t value) noexcept nogil:
    state = (state + value + 1) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 29)


cdef inline int32_t finish(uint64_t state, int column) noexcept nogil:
    return feed(state, column) >> 33


cdef inline Py_UCS4 kind(Py_UCS4 letter, Py_UCS4 before):
    """What a character adds to a word's shape."""
    cdef int code = letter
    if letter.islower():
        return "x"
    if letter.isupper():
        return "X"
    if letter.isdigit():
        return "d"
    # A letter without case stands for its script: Han, Hangul, katakana, or else its block of code points.
    if letter.isalpha():
        if 0x3400 <= code < 0xA000:
            return 0x4E00
        if 0xAC00 <= code < 0xD800:
            return 0xAC00
        return 0x30A1 if 0x30A1 <= code < 0x3100 else 0x3041 if 0x3041 <= code < 0x30A1 else code & ~0x7F
    return before if code > 0x2FF and category(letter)[0] == "M" else letter


cdef Py_UCS4 ASCII_KINDS[128]
cdef Py_UCS4 ASCII_LOWER[128]
cdef Py_UCS4 character
for character in bytes(range(128)).decode():
    ASCII_KINDS[character], ASCII_LOWER[character] = kind(character, 0), Py_UNICODE_TOLOWER(character)


cdef inline Py_UCS4 lower(Py_UCS4 letter) noexcept:
    return ASCII_LOWER[letter] if letter < 128 else Py_UNICODE_TOLOWER(letter)


def spell(list words):
    """A row for each word, with -1 where the word lacks that part. `parts.py` names the columns."""
    table = np.full((len(words), WIDTH), -1, np.int32)
    cdef int32_t[:, ::1] out = table
    cdef Py_ssize_t row, i, size, run, capitals, smalls
    cdef uint64_t whole, shape, long_shape, part, suffix
    cdef Py_UCS4 letter, now, before
    cdef str word
    for row in range(len(words)):
        word = words[row]
        if not PyUnicode_IS_ASCII(<str?>word):
            word = normalize("NFC", word)
        size = len(word)
        whole = shape = long_shape = part = suffix = run = capitals = smalls = before = 0
        for i in range(size):
            letter = word[i]
            now, letter = ASCII_KINDS[letter] if letter < 128 else kind(letter, before), lower(letter)
            run = run + 1 if now == before else 1
            whole, before = feed(whole, letter), now
            capitals += now == "X"
            smalls += now == "x"
            if run == 1:
                shape = feed(shape, now)
            if run <= 4:
                long_shape = feed(long_shape, now)
            if i < AFFIXES and i < size - 1:
                suffix = feed(suffix, lower(word[size - 1 - i]))
                out[row, PREFIX + i], out[row, SUFFIX + i] = finish(whole, PREFIX), finish(suffix, SUFFIX)
            if letter == "-" and 0 < i < size - 1:
                if out[row, HEAD] < 0:
                    out[row, HEAD] = finish(part, HEAD)
                part = 0
            else:
                part = feed(part, letter)
        if out[row, HEAD] >= 0:
            out[row, TAIL] = finish(part, TAIL)
        out[row, WORD], out[row, SHAPE] = finish(whole, WORD), finish(shape, SHAPE)
        out[row, LONG_SHAPE] = finish(long_shape, LONG_SHAPE)
        out[row, CASE] = ACRONYM if capitals > 1 else CAPITAL if capitals else LOWER if smalls else CASELESS
    return table


def hash_pairs(const int32_t[::1] first, const int32_t[::1] second, int column, int32_t[:] out):
    """One flag for each pair of values. The second must be a hash already."""
    cdef uint32_t salt = finish(0, column)
    cdef Py_ssize_t i
    for i in range(min(first.shape[0], second.shape[0], out.shape[0])):
        out[i] = (<uint32_t>first[i] * 0x9E3779B1U + <uint32_t>second[i] + salt) & 0x7FFFFFFF


def shift_within(const int32_t[::1] values, const int64_t[::1] offsets, Py_ssize_t shift, int32_t past_end):
    moved = np.empty(values.shape[0], np.int32)
    cdef int32_t[::1] out = moved
    cdef Py_ssize_t t, sentence, step
    for t in range(max(-shift, 0), values.shape[0] - max(shift, 0)):
        out[t] = values[t + shift]
    for sentence in range(offsets.shape[0] - 1):
        for step in range(min(abs(shift), offsets[sentence + 1] - offsets[sentence])):
            out[offsets[sentence + 1] - 1 - step if shift > 0 else offsets[sentence] + step] = past_end
    return moved
