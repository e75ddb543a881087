"""The network: a dense layer, an LSTM in both directions that adds to it, and a dense layer that gives the logits.

Its weights are four arrays: the first layer's, those from its states to the gates, the recurrent ones and the last
layer's. A dense matrix has its bias as the last row. States are by stretch, word and unit.
"""

from collections.abc import Callable, Sequence

import numpy as np

from alframe.arrays import Floats

ARRAYS = 4
Noise = Callable[[int, tuple[int, ...]], Floats]  # what to multiply a layer's input by, given its number and shape
Backward = Callable[[Floats], list[Floats]]


def initial(inputs: int, width: int, outputs: int, rng: np.random.Generator) -> list[Floats]:
    """`width` is that of each direction."""
    shapes = (inputs + 1, 2 * width), (2 * width + 1, 8 * width), (2, width, 4 * width), (2 * width + 1, outputs)
    sizes = zip(shapes, (inputs, width, width, 2 * width), strict=True)
    return [(rng.uniform(-1, 1, shape) / read**0.5).astype(np.float32) for shape, read in sizes]


def forward(weights: Sequence[Floats], vectors: Floats, noise: Noise | None = None) -> tuple[Floats, Backward]:
    """The logits, and the function from a loss's slopes in them to its slopes in the weights."""
    first, to_gates, recurrent, last = weights
    inner = (*vectors.shape[:2], first.shape[1])
    kept = [
        noise(layer, shape) if noise else np.float32(1) for layer, shape in enumerate((vectors.shape, inner, inner))
    ]
    sums = _dense(noisy := vectors * kept[0], first)
    states = sums * (opened := 0.5 + 0.5 * np.tanh(sums / 2))  # SiLU
    context, back_in_time = _lstm(_dense(read := states * kept[1], to_gates), recurrent)
    joined = (states + context) * kept[2]

    def backward(in_logits: Floats) -> list[Floats]:
        in_joined = _times(in_logits, last[:-1].T) * kept[2]
        in_gates, in_recurrent = back_in_time(in_joined)
        in_sums = (in_joined + _times(in_gates, to_gates[:-1].T) * kept[1]) * (opened + states * (1 - opened))
        return [_in_dense(noisy, in_sums), _in_dense(read, in_gates), in_recurrent, _in_dense(joined, in_logits)]

    return _dense(joined, last), backward


def _lstm(given: Floats, recurrent: Floats) -> tuple[Floats, Backward]:
    """Its outputs, and the function from slopes in those to slopes in the arguments. Both directions step together."""
    gates = _in_reading_order(given)
    admit, keep, new, emit = np.split(gates, 4, axis=3)
    # One call gives all four: a logistic curve is a tanh at half the scale, raised by a half.
    scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], gates.dtype), new.shape[3])
    cells, outputs = np.zeros((2, len(gates) + 1, *new.shape[1:]), gates.dtype)
    for word in range(len(gates)):
        gates[word] = np.tanh((gates[word] + outputs[word] @ recurrent) * scale) * scale + (1 - scale)
        cells[word + 1] = keep[word] * cells[word] + admit[word] * new[word]
        outputs[word + 1] = emit[word] * np.tanh(cells[word + 1])

    def backward(slopes: Floats) -> list[Floats]:
        slopes, shown, transposed = _in_reading_order(slopes), np.tanh(cells[1:]), recurrent.swapaxes(1, 2).copy()
        found = np.concatenate([new, cells[:-1], admit, shown], axis=3) * (scale**2 - (gates - (1 - scale)) ** 2)
        in_cell = in_output = np.zeros_like(cells[0])
        for word in reversed(range(len(gates))):
            in_output = in_output + slopes[word]
            in_cell = in_cell + in_output * emit[word] * (1 - shown[word] ** 2)
            found[word] *= np.concatenate([in_cell, in_cell, in_cell, in_output], axis=2)
            in_cell, in_output = in_cell * keep[word], found[word] @ transposed
        return [_in_text_order(found), np.stack([_rows(outputs[:-1, way]).T @ _rows(found[:, way]) for way in (0, 1)])]

    return _in_text_order(outputs[1:]), backward


def _in_reading_order(states: Floats) -> Floats:
    """By word, direction, stretch and unit. The second half of the units reads from the end."""
    onward, backward = np.split(states.swapaxes(0, 1), 2, axis=2)
    return np.stack([onward, backward[::-1]], axis=1)


def _in_text_order(states: Floats) -> Floats:
    return np.concatenate([states[:, 0].swapaxes(0, 1), states[::-1, 1].swapaxes(0, 1)], axis=2)


def _dense(states: Floats, matrix: Floats) -> Floats:
    return _times(states, matrix[:-1]) + matrix[-1]


def _in_dense(states: Floats, slopes: Floats) -> Floats:
    """The slopes in a dense layer's matrix, from its input and the slopes in its output."""
    return np.vstack([_rows(states).T @ _rows(slopes), slopes.sum(axis=(0, 1))])


def _times(states: Floats, matrix: Floats) -> Floats:
    """As one product, which is quicker than one for each stretch."""
    return (_rows(states) @ matrix).reshape(*states.shape[:2], -1)


def _rows(states: Floats) -> Floats:
    return states.reshape(-1, states.shape[2])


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
