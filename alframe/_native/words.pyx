"""From lists of strings to flat arrays of numbers, and back."""

from cpython.dict cimport PyDict_GetItem
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF, PyObject
from libc.stdint cimport int32_t, int64_t

import numpy as np


def number_words(list sentences):
    cdef dict numbers = {}
    cdef Py_ssize_t i, at = 0
    cdef PyObject* found
    offsets = np.zeros(len(sentences) + 1, np.int64)
    cdef int64_t[::1] ends = offsets
    for i in range(len(sentences)):
        if isinstance(sentences[i], str):
            raise TypeError
        ends[i + 1] = ends[i] + len(sentences[i])
    words = np.empty(ends[len(sentences)], np.int32)
    cdef int32_t[::1] out = words
    for sentence in sentences:
        for word in sentence:
            if not isinstance(word, str) or at == out.shape[0]:
                raise TypeError
            found = PyDict_GetItem(numbers, word)
            if found == NULL:
                out[at] = numbers[str(word)] = len(numbers)
            else:
                out[at] = <object>found
            at += 1
    return list(numbers), words[:at], offsets


def name_numbers(list names, const int32_t[::1] numbers, const int64_t[::1] offsets):
    """The name for each number, in a list for each sentence."""
    cdef Py_ssize_t i, t
    cdef list sentences = [], sentence
    for i in range(offsets.shape[0] - 1):
        sentence = PyList_New(offsets[i + 1] - offsets[i])
        for t in range(offsets[i], offsets[i + 1]):
            name = names[numbers[t]]
            Py_INCREF(name)
            PyList_SET_ITEM(sentence, t - offsets[i], name)
        sentences.append(sentence)
    return sentences
