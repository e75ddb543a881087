"""Numbering of words and of integer keys."""

cimport cython
from cpython.dict cimport PyDict_GetItem
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define PREFETCH(address) __builtin_prefetch(address)
    #else
    #define PREFETCH(address) ((void)(address))
    #endif
    """
    void PREFETCH(const void* address) noexcept nogil

ctypedef fused key_t:
    int32_t
    int64_t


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


cdef struct Cell:
    int64_t key
    int64_t number  # 1 more than the key's number, so that a zeroed cell is empty


@cython.final
cdef class KeyIndex:
    """Numbers non-negative integer keys 0, 1, 2... as they are first added. A negative key stands for "none": -1."""

    cdef int64_t[:, ::1] storage
    cdef Cell* cells
    cdef int bits
    cdef Py_ssize_t count

    def __init__(self, keys=()):
        self.resize(max(8, (3 * len(keys)).bit_length()))
        self.add(np.asarray(keys, np.int64))

    def __len__(self):
        return self.count

    def __reduce__(self):
        return KeyIndex, (self.keys(),)

    def keys(self):
        """The keys, in the order of their numbers."""
        cells = np.asarray(self.storage)
        used = cells[cells[:, 1] > 0]
        keys = np.empty(self.count, np.int64)
        keys[used[:, 1] - 1] = used[:, 0]
        return keys

    def add(self, keys, int64_t shift=0):
        """The number of each `key + shift`, which is given one if it has none."""
        return self._numbers(np.ascontiguousarray(keys).reshape(-1), shift, True).reshape(keys.shape)

    def find(self, keys, int64_t shift=0):
        """The number of each `key + shift`, or -1."""
        return self._numbers(np.ascontiguousarray(keys).reshape(-1), shift, False).reshape(keys.shape)

    def _numbers(self, const key_t[::1] keys, int64_t shift, bint grow):
        numbers = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] out = numbers
        cdef Py_ssize_t i
        cdef Cell* cell
        for i in range(keys.shape[0]):
            PREFETCH(&self.cells[self.home(keys[min(i + 16, keys.shape[0] - 1)] + shift)])
            if keys[i] < 0:
                out[i] = -1
                continue
            cell = self.cell(keys[i] + shift)
            if grow and cell.number == 0:
                self.count += 1
                cell.key, cell.number = keys[i] + shift, self.count
            out[i] = <int32_t>cell.number - 1
            if grow and 3 * self.count > self.storage.shape[0]:
                self.resize(self.bits + 1)
        return numbers

    cdef inline uint64_t home(self, int64_t key) noexcept nogil:
        return (<uint64_t>key * 0x9E3779B97F4A7C15ULL) >> (64 - self.bits)

    cdef inline Cell* cell(self, int64_t key) noexcept nogil:
        cdef uint64_t at = self.home(key)
        while self.cells[at].number and self.cells[at].key != key:
            at = (at + 1) & ((1ULL << self.bits) - 1)
        return &self.cells[at]

    cdef resize(self, int bits):
        cdef int64_t[:, ::1] old = self.storage if self.count else np.zeros((0, 2), np.int64)
        cdef Py_ssize_t i
        self.storage, self.bits = np.zeros((1LL << bits, 2), np.int64), bits
        self.cells = <Cell*>&self.storage[0, 0]
        for i in range(old.shape[0]):
            if old[i, 1]:
                self.cell(old[i, 0])[0] = Cell(old[i, 0], old[i, 1])
