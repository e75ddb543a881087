"""What kernels need to work on several floats at once. Without vector types (MSVC), there is one lane."""

cdef extern from *:
    """
    #if !defined(__GNUC__) || defined(ALFRAME_ONE_LANE)
    #define LANES 1
    #elif defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 8
    #define LANES 8
    #else
    #define LANES 4
    #endif

    #if LANES > 1
    typedef float lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
    typedef float half_lanes __attribute__((vector_size(2 * LANES), aligned(4), may_alias));
    typedef int lane_bits __attribute__((vector_size(4 * LANES)));
    #define CHOOSE(mask, yes, no) ((lanes)(((mask) & (lane_bits)(yes)) | (~(mask) & (lane_bits)(no))))
    #else
    typedef float lanes, half_lanes;
    #define CHOOSE(mask, yes, no) ((mask) ? (yes) : (no))
    #endif

    #if LANES == 8
    #define ACROSS(r, i) ((lanes){r[0][i], r[1][i], r[2][i], r[3][i], r[4][i], r[5][i], r[6][i], r[7][i]})
    #define TOTAL_OF(v) ({ \\
        half_lanes h = (half_lanes){v[0], v[1], v[2], v[3]} + (half_lanes){v[4], v[5], v[6], v[7]}; \\
        h += (half_lanes){h[2], h[3], h[2], h[3]}; h[0] + h[1]; })
    #elif LANES == 4
    #define ACROSS(r, i) ((lanes){r[0][i], r[1][i], r[2][i], r[3][i]})
    #define TOTAL_OF(v) ((v[0] + v[2]) + (v[1] + v[3]))
    #else
    #define ACROSS(r, i) r[0][i]
    #define TOTAL_OF(v) (v)
    #endif

    #define SPREAD(value) ((float)(value) - (lanes){0})
    #define IF_GREATER(a, b, yes, no) CHOOSE((a) > (b), yes, no)
    #define IF_EQUAL(a, b, yes, no) CHOOSE((a) == (b), yes, no)
    #define GREATER(a, b) IF_GREATER(a, b, a, b)
    """
    enum: LANES
    # Cython takes these for floats, and C applies their arithmetic to each lane.
    ctypedef float lanes
    ctypedef float half_lanes
    lanes spread "SPREAD"(float value) noexcept nogil
    lanes across "ACROSS"(const float** rows, Py_ssize_t column) noexcept nogil  # a row for each lane
    float total_of "TOTAL_OF"(lanes values) noexcept nogil
    lanes if_greater "IF_GREATER"(lanes a, lanes b, lanes yes, lanes no) noexcept nogil
    lanes if_equal "IF_EQUAL"(lanes a, lanes b, lanes yes, lanes no) noexcept nogil
    lanes greater "GREATER"(lanes a, lanes b) noexcept nogil
