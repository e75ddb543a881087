"""Walks raw text from space to space, so that each distinct chunk is split into tokens only once."""

from cpython.dict cimport PyDict_GetItem
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t

import numpy as np

cdef extern from "Python.h":
    int PyUnicode_KIND(str text)
    void* PyUnicode_DATA(str text)
    Py_UCS4 PyUnicode_READ(int kind, void* data, Py_ssize_t at)

cdef enum:
    LONGEST_KEPT = 60
    MOST_KEPT = 200_000


cdef Py_ssize_t resumed_at(str text, Py_ssize_t end):
    """Where a word goes on, if it was broken by a hyphen at the end of its line. Otherwise 0."""
    cdef Py_ssize_t at = end, lines = 0
    if end < 2 or text[end - 1] not in "-\u00ad\u2010" or not text[end - 2].isalpha():
        return 0
    while at < len(text) and text[at] in " \t\r\n":
        lines += text[at] == "\n"
        at += 1
    return at if lines == 1 and at < len(text) and text[at].isalpha() else 0


def split_chunks(str text, dict known, split):
    """A row for each token. `split` gives a chunk's starts and ends in turn, and `known` keeps its answers.

    A chunk of ASCII letters is a token without asking.
    """
    cdef int kind = PyUnicode_KIND(text)
    cdef void* data = PyUnicode_DATA(text)
    cdef Py_ssize_t start, at = 0, count = 0, size = len(text), resumed
    cdef Py_UCS4 character
    cdef bint plain
    cdef PyObject* found
    cdef tuple edges
    table = np.empty(2 * size, np.int32)  # only the part that is written takes memory
    cdef int32_t[::1] out = table
    while at < size:
        start, plain = at, True
        while at < size:
            character = PyUnicode_READ(kind, data, at)
            if not 97 <= (<int>character | 32) <= 122:
                if character.isspace():
                    resumed = 0 if plain or at == start else resumed_at(text, at)
                    if not resumed:
                        break
                    at = resumed
                plain = False
            at += 1
        if at > start:
            if plain:
                out[count], out[count + 1] = start, at
                count += 2
            else:
                chunk = text[start:at]
                found = PyDict_GetItem(known, chunk)
                edges = split(chunk) if found == NULL else <tuple>found
                if found == NULL and at - start <= LONGEST_KEPT and len(known) < MOST_KEPT:
                    known[chunk] = edges
                if len(edges) > 2 * (at - start):
                    raise ValueError("a chunk has more tokens than characters")
                for edge in edges:
                    out[count] = start + <Py_ssize_t>edge
                    count += 1
        at += 1
    return table[:count].reshape(-1, 2).astype(np.int64)
