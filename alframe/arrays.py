"""Array types, and the few operations on ragged arrays that the core and plugins share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where each run starts when runs of these lengths are laid end to end, then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Ints, ends: Ints) -> Ints:
    """Every position of every half-open range, in order."""
    lengths = ends - starts
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def owners(offsets: Ints) -> Ints:
    """For each position, the number of the run that holds it."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def reduce_ranges(operation: np.ufunc, values: NDArray[Any], starts: Ints, ends: Ints) -> NDArray[Any]:
    """`operation` (such as `np.minimum`) over `values[start:end]` for each range. No range may be empty."""
    lengths = ends - starts
    if lengths.max(initial=1) == 1:
        return values[starts]
    return operation.reduceat(values[ranges(starts, ends)], offsets_of(lengths)[:-1])


def mix(*keys: ArrayLike) -> NDArray[np.int64]:
    """One non-negative 63-bit hash for each tuple of integers. It is the same on every machine."""
    state = np.zeros(1, np.uint64)
    for key in keys:
        state = (state + np.asarray(key).astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(29)
    return (state >> np.uint64(1)).view(np.int64)


def hash_runs(values: Ints, offsets: Ints) -> NDArray[np.int64]:
    """A hash of each run of values, such as the words of each sentence."""
    places = np.arange(len(values)) - np.repeat(offsets[:-1], np.diff(offsets))
    return mix(np.diff(offsets_of(mix(values, places))[offsets]))


def pack_strings(strings: list[str]) -> NDArray[np.uint8]:
    """Strings as one array, for a saved model. 0xFF ends each, since UTF-8 never holds that byte."""
    return np.frombuffer(b"".join(s.encode("utf-8", "surrogatepass") + b"\xff" for s in strings), np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> list[str]:
    """The strings that `pack_strings` was given."""
    return [part.decode("utf-8", "surrogatepass") for part in packed.tobytes().split(b"\xff")[:-1]]
