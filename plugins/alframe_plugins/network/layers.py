"""The network: a dense layer, two convolutions that add to it, and a convolution that gives the logits.

Its weights are a matrix for each, with the bias as the last row. States are by stretch, word and unit.
"""

from collections.abc import Callable, Sequence

import numpy as np

from alframe.arrays import Floats

SHIFTS = ((0,), (-1, 0, 1), (-2, 0, 2), (-1, 0, 1))  # the neighbours that each layer reads
Noise = Callable[[int, tuple[int, ...]], Floats]  # what to multiply a layer's input by, given its number and shape


def initial(inputs: int, width: int, outputs: int, rng: np.random.Generator) -> list[Floats]:
    shapes = zip(SHIFTS, (inputs, width, width, width), (width, width, width, outputs), strict=True)
    sizes = [(len(shifts) * rows + 1, columns) for shifts, rows, columns in shapes]
    return [(rng.uniform(-1, 1, size) / size[0] ** 0.5).astype(np.float32) for size in sizes]


def forward(
    weights: Sequence[Floats], states: Floats, noise: Noise | None = None
) -> tuple[Floats, Callable[[Floats], list[Floats]]]:
    """The logits, and the function from a loss's slopes in them to its slopes in the weights."""
    trace, last = [], len(SHIFTS) - 1
    for number, (matrix, shifts) in enumerate(zip(weights, SHIFTS, strict=True)):
        kept = noise(number, states.shape) if noise else np.float32(1)
        read = _side_by_side(states * kept, shifts)
        sums = (read @ matrix[:-1] + matrix[-1]).reshape(*states.shape[:2], -1)
        trace.append((kept, read, sums))
        states = sums if number == last else np.maximum(sums, 0) + (states if number else 0)

    def backward(slopes: Floats) -> list[Floats]:
        found = []
        for number, (kept, read, sums) in reversed(list(enumerate(trace))):
            in_sums = (slopes if number == last else slopes * (sums > 0)).reshape(len(read), -1)
            found.append(np.vstack([read.T @ in_sums, in_sums.sum(axis=0)]))
            if number:
                back = _gathered(in_sums @ weights[number][:-1].T, SHIFTS[number], slopes.shape[:2]) * kept
                slopes = back if number == last else slopes + back
        return found[::-1]

    return states, backward


def _side_by_side(states: Floats, shifts: Sequence[int]) -> Floats:
    """A row for each word, with the states of its neighbours. Past the stretch they are 0."""
    if len(shifts) > 1:
        length, reach = states.shape[1], max(shifts)
        padded = np.pad(states, ((0, 0), (reach, reach), (0, 0)))
        states = np.concatenate([padded[:, reach + shift : reach + shift + length] for shift in shifts], axis=2)
    return states.reshape(-1, states.shape[2])


def _gathered(slopes: Floats, shifts: Sequence[int], shape: tuple[int, ...]) -> Floats:
    """`_side_by_side` in reverse: each word's slopes, summed over the places where it was read."""
    (count, length), reach, slopes = shape, max(shifts), slopes.reshape(*shape, len(shifts), -1)
    padded = np.zeros((count, length + 2 * reach, slopes.shape[3]), slopes.dtype)
    for place, shift in enumerate(shifts):
        padded[:, reach + shift : reach + shift + length] += slopes[:, :, place]
    return padded[:, reach : reach + length]


class Adam:
    """Moves the weights in place."""

    def __init__(self, weights: Sequence[Floats]) -> None:
        self._weights, self._steps = weights, 0
        self._means, self._squares = ([np.zeros_like(matrix) for matrix in weights] for _ in range(2))

    def step(self, slopes: Sequence[Floats], rate: float) -> None:
        self._steps += 1
        rate *= (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for matrix, mean, square, slope in zip(self._weights, self._means, self._squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            matrix -= rate * mean / (np.sqrt(square) + 1e-8)
