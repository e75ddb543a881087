"""A weighted sum of rows that lie anywhere in memory, for kernels to share."""

from alframe._native.lanes cimport LANES, half_lanes, lanes


cdef struct Sum:
    const float** rows
    Py_ssize_t step  # from one of `rows` to the next
    const float* scales
    Py_ssize_t count


cdef inline void add_vectors(float* out, Sum terms, Py_ssize_t start, Py_ssize_t end, int count) noexcept nogil:
    """Add columns `start` to `end`, as `count` vectors. The last may overlap the one before it."""
    cdef lanes sums[7]
    cdef Py_ssize_t places[7]
    cdef Py_ssize_t k, v
    for v in range(count):
        places[v] = start + v * LANES if v < count - 1 else end - LANES
        sums[v] = (<lanes*>(out + places[v]))[0]
    for k in range(terms.count):
        for v in range(count):
            sums[v] += terms.scales[k] * (<lanes*>(terms.rows[k * terms.step] + places[v]))[0]
    for v in range(count):
        (<lanes*>(out + places[v]))[0] = sums[v]


cdef inline void add_halves(float* out, Sum terms, Py_ssize_t width) noexcept nogil:
    """The same for rows that fill half a vector, but not all of one."""
    cdef Py_ssize_t k, last = width - LANES // 2
    cdef half_lanes left = (<half_lanes*>out)[0], right = (<half_lanes*>(out + last))[0]
    for k in range(terms.count):
        left += terms.scales[k] * (<half_lanes*>terms.rows[k * terms.step])[0]
        right += terms.scales[k] * (<half_lanes*>(terms.rows[k * terms.step] + last))[0]
    (<half_lanes*>out)[0], (<half_lanes*>(out + last))[0] = left, right


cdef inline void add_sum(float* out, Sum terms, Py_ssize_t width) noexcept nogil:
    """out += the sum over k of scales[k] * rows[k * step]"""
    cdef Py_ssize_t start = 0, count, k, column
    cdef float total
    while width - start > 7 * LANES:
        add_vectors(out, terms, start, start + 6 * LANES, 6)
        start += 6 * LANES
    if width >= LANES:
        # Each case is compiled for its own count, so that its sums stay in registers.
        count = (width - start + LANES - 1) // LANES
        if count == 1: add_vectors(out, terms, start, width, 1)
        elif count == 2: add_vectors(out, terms, start, width, 2)
        elif count == 3: add_vectors(out, terms, start, width, 3)
        elif count == 4: add_vectors(out, terms, start, width, 4)
        elif count == 5: add_vectors(out, terms, start, width, 5)
        elif count == 6: add_vectors(out, terms, start, width, 6)
        else: add_vectors(out, terms, start, width, 7)
    elif 2 * width >= LANES:
        add_halves(out, terms, width)
    else:
        for column in range(width):
            total = 0
            for k in range(terms.count):
                total += terms.scales[k] * terms.rows[k * terms.step][column]
            out[column] += total
