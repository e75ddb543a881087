"""What a plugin's Cython may use of the core."""

cdef extern from *:
    """
    #if !defined(__GNUC__) || defined(ALFRAME_ONE_LANE)
    #define WIDE
    #elif defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
    #define WIDE __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
    #elif defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 8
    #define WIDE __attribute__((target_clones("avx2", "default"), flatten))
    #else
    #define WIDE __attribute__((flatten))
    #endif

    #ifdef __GNUC__
    #define PREFETCH(address) __builtin_prefetch(address)
    #else
    #define PREFETCH(address) ((void)(address))
    #endif
    """
    # The return type of a function that is also built for AVX2, with all it calls. The best build is picked at load.
    ctypedef void wide "WIDE void"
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
