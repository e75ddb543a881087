"""From lists of strings to flat arrays of numbers, and back."""

from cpython.dict cimport PyDict_GetItem
from cpython.ref cimport PyObject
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


def name_spans(
    const int64_t[::1] starts,
    const int64_t[::1] ends,
    const int64_t[::1] types,
    list first_names,
    list later_names,
    const int64_t[::1] offsets,
):
    """A list for each sentence, with "O" outside the spans and, inside, the names for each span's type."""
    cdef Py_ssize_t i, t, span = 0
    cdef list sentences = [], sentence
    for i in range(offsets.shape[0] - 1):
        sentence = ["O"] * <Py_ssize_t>(offsets[i + 1] - offsets[i])
        while span < starts.shape[0] and starts[span] < offsets[i + 1]:
            sentence[starts[span] - offsets[i]] = first_names[types[span]]
            for t in range(starts[span] + 1, min(ends[span], offsets[i + 1])):
                sentence[t - offsets[i]] = later_names[types[span]]
            span += 1
        sentences.append(sentence)
    return sentences
