"""Numbering of integer keys."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from alframe.lanes cimport prefetch

import numpy as np

ctypedef fused key_t:
    int32_t
    int64_t

cdef enum:
    AT_ONCE = 128  # keys whose cells are fetched together


cdef struct Cell:
    int64_t key
    int64_t number  # 1 more than the key's number, so that a zeroed cell is empty


@cython.final
cdef class KeyIndex:
    """Numbers non-negative integer keys 0, 1, 2... as they are first added. A negative key stands for "none": -1."""

    cdef int64_t[:, ::1] storage
    cdef Cell* cells
    cdef uint8_t[::1] marks  # a bit for each key: small enough to stay in the cache, and to rule out most absent keys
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
        return self._add(np.ascontiguousarray(keys).reshape(-1), shift).reshape(keys.shape)

    def find(self, keys, int64_t shift=0):
        """The number of each `key + shift`, or -1."""
        return self._find(np.ascontiguousarray(keys).reshape(-1), shift).reshape(keys.shape)

    def _add(self, const key_t[::1] keys, int64_t shift):
        numbers = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] out = numbers
        cdef Py_ssize_t i
        cdef Cell* cell
        for i in range(keys.shape[0]):
            prefetch(&self.cells[self.spot(keys[min(i + 16, keys.shape[0] - 1)] + shift) >> 3])
            if keys[i] < 0:
                out[i] = -1
                continue
            cell = self.cell(keys[i] + shift)
            if cell.number:
                out[i] = <int32_t>cell.number - 1
                continue
            out[i] = self.count
            self.count += 1
            self.fill(cell, keys[i] + shift, self.count)
            if 3 * self.count > self.storage.shape[0]:
                self.resize(self.bits + 1 + (self.bits < 16))
        return numbers

    def _find(self, const key_t[::1] keys, int64_t shift):
        numbers = np.full(keys.shape[0], -1, np.int32)
        cdef int32_t[::1] out = numbers
        cdef Py_ssize_t start, end = 0, i, count
        cdef Py_ssize_t likely[AT_ONCE]
        cdef uint64_t spot
        while end < keys.shape[0]:
            start, end, count = end, min(end + AT_ONCE, keys.shape[0]), 0
            for i in range(start, end):
                spot, likely[count] = self.spot(keys[i] + shift), i
                count += (self.marks[spot >> 3] >> (spot & 7)) & (keys[i] >= 0)
            for i in range(count):
                prefetch(&self.cells[self.spot(keys[likely[i]] + shift) >> 3])
            for i in range(count):
                out[likely[i]] = <int32_t>self.cell(keys[likely[i]] + shift).number - 1
        return numbers

    cdef inline uint64_t spot(self, int64_t key) noexcept nogil:
        """The key's bit in `marks`. The byte that holds it has the number of the key's first cell."""
        return (<uint64_t>key * 0x9E3779B97F4A7C15ULL) >> (61 - self.bits)

    cdef inline Cell* cell(self, int64_t key) noexcept nogil:
        cdef uint64_t at = self.spot(key) >> 3
        while self.cells[at].key != key and self.cells[at].number:
            at = (at + 1) & ((1ULL << self.bits) - 1)
        return &self.cells[at]

    cdef inline void fill(self, Cell* cell, int64_t key, int64_t number) noexcept nogil:
        cdef uint64_t spot = self.spot(key)
        cell.key, cell.number = key, number
        self.marks[spot >> 3] |= 1 << (spot & 7)

    cdef resize(self, int bits):
        cdef int64_t[:, ::1] old = self.storage if self.count else np.zeros((0, 2), np.int64)
        cdef Py_ssize_t i
        self.storage, self.marks, self.bits = np.zeros((1LL << bits, 2), np.int64), np.zeros(1LL << bits, np.uint8), bits
        self.cells = <Cell*>&self.storage[0, 0]
        for i in range(old.shape[0]):
            if old[i, 1]:
                self.fill(self.cell(old[i, 0]), old[i, 0], old[i, 1])
