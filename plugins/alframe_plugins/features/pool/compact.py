"""Tables of vectors in a quarter of the room: a byte for each number, and a scale for each row."""

import numpy as np

from alframe.arrays import Arrays

SCALES = " scales"


def compact(arrays: Arrays) -> Arrays:
    tables = {name: array for name, array in arrays.items() if array.ndim == 2 and array.dtype.kind == "f"}
    scales = {name: np.abs(table).max(axis=1, keepdims=True, initial=1e-30) / 127 for name, table in tables.items()}
    rounded = {name: (table / scales[name]).round().astype(np.int8) for name, table in tables.items()}
    return arrays | rounded | {name + SCALES: column for name, column in scales.items()}


def expanded(arrays: Arrays) -> Arrays:
    """The tables as floats again. Any that have no scales stay as they are."""
    plain = {name: array for name, array in arrays.items() if not name.endswith(SCALES)}
    return plain | {name: array * arrays[name + SCALES] for name, array in plain.items() if name + SCALES in arrays}
