"""What kernels need to work on several floats at once. Without vector types (MSVC), there is one lane."""

cdef extern from *:
    """
    #if !defined(__GNUC__) || defined(ALFRAME_ONE_LANE)
    #define LANES 1
    #define WIDE
    #elif defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
    #define LANES 8
    #define WIDE __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
    #elif defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 8
    #define LANES 8
    #define WIDE __attribute__((target_clones("avx2", "default"), flatten))
    #else
    #define LANES 4
    #define WIDE __attribute__((flatten))
    #endif

    #if LANES > 1
    typedef float lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
    typedef float half_lanes __attribute__((vector_size(2 * LANES), aligned(4), may_alias));
    typedef int lane_bits __attribute__((vector_size(4 * LANES)));
    #define CHOOSE(mask, yes, no) ((lanes)(((mask) & (lane_bits)(yes)) | (~(mask) & (lane_bits)(no))))
    #define PREFETCH(address) __builtin_prefetch(address)
    #else
    typedef float lanes, half_lanes;
    #define CHOOSE(mask, yes, no) ((mask) ? (yes) : (no))
    #define PREFETCH(address) ((void)(address))
    #endif

    #if LANES == 8
    #define ACROSS(r, i) ((lanes){r[0][i], r[1][i], r[2][i], r[3][i], r[4][i], r[5][i], r[6][i], r[7][i]})
    #elif LANES == 4
    #define ACROSS(r, i) ((lanes){r[0][i], r[1][i], r[2][i], r[3][i]})
    #else
    #define ACROSS(r, i) r[0][i]
    #endif

    #define SPREAD(value) ((float)(value) - (lanes){0})
    #define IF_GREATER(a, b, yes, no) CHOOSE((a) > (b), yes, no)
    #define IF_EQUAL(a, b, yes, no) CHOOSE((a) == (b), yes, no)
    #define GREATER(a, b) IF_GREATER(a, b, a, b)
    """
    enum: LANES
    # The return type of a function that is also built for AVX2, with all it calls. The best build is picked at load.
    ctypedef void wide "WIDE void"
    # Cython takes these for floats, and C applies their arithmetic to each lane.
    ctypedef float lanes
    ctypedef float half_lanes
    lanes spread "SPREAD"(float value) noexcept nogil
    lanes across "ACROSS"(const float** rows, Py_ssize_t column) noexcept nogil  # a row for each lane
    lanes if_greater "IF_GREATER"(lanes a, lanes b, lanes yes, lanes no) noexcept nogil
    lanes if_equal "IF_EQUAL"(lanes a, lanes b, lanes yes, lanes no) noexcept nogil
    lanes greater "GREATER"(lanes a, lanes b) noexcept nogil
    void prefetch "PREFETCH"(const void* address) noexcept nogil


cdef inline void prefetch_row(const float* row, Py_ssize_t width) noexcept nogil:
    """Ask for every cache line of a row that will be wanted soon. A short row takes no loop."""
    cdef Py_ssize_t at
    prefetch(row)
    prefetch(row + min(16, width - 1))
    prefetch(row + width - 1)
    if width > 33:
        prefetch(row + 32)
        for at in range(48, width - 1, 16):
            prefetch(row + at)
