import numpy as np
from numpy.typing import NDArray

from alframe.arrays import Floats, Ints

def decode(
    scores: Floats,
    offsets: Ints,
    leaves: Ints,
    enters: Ints,
    codes: Ints,
    sets: NDArray[np.uint8],
    best: Ints,
    second: Ints,
    margins: Floats,
) -> None: ...
