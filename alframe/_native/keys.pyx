"""Numbering of integer keys."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from alframe.compiled cimport prefetch, wide

import numpy as np

cdef enum:
    AT_ONCE = 256  # keys whose cells are fetched together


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
        self.resize(max(10, (3 * len(keys)).bit_length()))
        self.add(np.asarray(keys, np.int64))

    def __len__(self):
        return self.count

    def __reduce__(self):
        return KeyIndex, (self.keys(),)

    def keys(self):
        """The keys, in the order of their numbers."""
        keys = np.empty(self.count + 1, np.int64)  # the empty cells write to the first place
        cdef int64_t[::1] out = keys
        cdef Py_ssize_t i
        for i in range(self.storage.shape[0]):
            out[self.cells[i].number] = self.cells[i].key
        return keys[1:]

    def add(self, keys, int64_t shift=0):
        """The number of each `key + shift`, which is given one if it has none."""
        return self.numbers(keys, shift, True)

    def find(self, keys, int64_t shift=0):
        """The number of each `key + shift`, or -1."""
        return self.numbers(keys, shift, False)

    cdef numbers(self, keys, int64_t shift, bint grow):
        flat, numbers = keys.ravel(), np.empty(keys.shape, np.int32)
        cdef bint is_short = flat.dtype == np.int32
        cdef const int32_t[::1] short_keys = flat if is_short else None
        cdef const int64_t[::1] long_keys = None if is_short else flat
        cdef int32_t[::1] out = numbers.ravel()
        cdef int64_t part[AT_ONCE]
        cdef Py_ssize_t start = 0, count, i
        while (count := min(<Py_ssize_t>AT_ONCE, out.shape[0] - start)) > 0:
            for i in range(count):
                part[i] = short_keys[start + i] if is_short else long_keys[start + i]
            if grow:
                self.add_some(part, count, shift, &out[start])
            else:
                find_some(self, part, count, shift, &out[start])
            start += count
        return numbers

    cdef add_some(self, const int64_t* keys, Py_ssize_t count, int64_t shift, int32_t* out):
        cdef Py_ssize_t i
        cdef Cell* cell
        while 3 * (self.count + count) > self.storage.shape[0]:
            self.resize(self.bits + 1 + (self.bits < 16))
        for i in range(count):
            prefetch(&self.cells[self.spot(keys[i] + shift) >> 3])
        for i in range(count):
            out[i] = -1
            if keys[i] >= 0:
                cell = self.cell(keys[i] + shift)
                if not cell.number:
                    self.count += 1
                    self.fill(cell, keys[i] + shift, self.count)
                out[i] = <int32_t>cell.number - 1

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
        self.storage, self.marks = np.zeros((1LL << bits, 2), np.int64), np.zeros(1LL << bits, np.uint8)
        self.cells, self.bits = <Cell*>&self.storage[0, 0], bits
        for i in range(old.shape[0]):
            if old[i, 1]:
                self.fill(self.cell(old[i, 0]), old[i, 0], old[i, 1])


cdef wide find_some(KeyIndex index, const int64_t* keys, Py_ssize_t count, int64_t shift, int32_t* out) noexcept nogil:
    cdef int32_t likely[AT_ONCE]
    cdef Py_ssize_t i, marked = 0
    cdef uint64_t spot
    for i in range(count):
        spot, likely[marked] = index.spot(keys[i] + shift), i
        marked += (index.marks[spot >> 3] >> (spot & 7)) & (keys[i] >= 0)
    memset(out, -1, count * sizeof(int32_t))
    for i in range(marked):
        prefetch(&index.cells[index.spot(keys[likely[i]] + shift) >> 3])
    for i in range(marked):
        out[likely[i]] = <int32_t>index.cell(keys[likely[i]] + shift).number - 1
