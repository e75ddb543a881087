import numpy as np
from numpy.typing import NDArray

from alframe.arrays import Floats, Ints

def tally(columns: Ints, runs: Ints, weights: Floats, width: int, apart: bool) -> tuple[Floats, Ints, Ints]: ...
def number_within(words: Ints, passages: Ints, word_count: int) -> tuple[Ints, Ints]: ...
def count_cases(
    is_lower: NDArray[np.uint8], is_upper: NDArray[np.uint8], words: Ints, offsets: Ints, numbers: Ints, counts: Ints
) -> None: ...
