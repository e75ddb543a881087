"""Kernel functions, and their products over examples."""

from typing import Literal

import numpy as np
from attrs import frozen

from alframe.arrays import Floats
from alframe_plugins.svm.examples import Examples

KernelName = Literal["linear", "polynomial", "rbf", "sigmoid"]
TILE = 2048, 128  # the part of a kernel matrix that is held at once, to stay in the processor's cache


@frozen
class Kernel:
    """With d = x · y: d, (gamma d + offset) ** degree, exp(-gamma |x - y|²) or tanh(gamma d + offset)."""

    name: KernelName = "linear"
    gamma: float = 1.0
    degree: int = 2
    offset: float = 1.0

    def __call__(self, dots: Floats, squares: Floats, other_squares: Floats) -> Floats:
        """Turn dot products into kernel values, in place. The squares broadcast against `dots`."""
        if self.name == "linear":
            return dots
        if self.name == "rbf":
            dots *= 2 * self.gamma
            dots -= self.gamma * squares
            dots -= self.gamma * other_squares
            return np.exp(dots, out=dots)
        dots *= self.gamma
        dots += self.offset
        if self.name == "sigmoid":
            return np.tanh(dots, out=dots)
        dots **= self.degree
        return dots

    def matrix(self, examples: Examples) -> Floats:
        dots = examples.dots(examples)
        squares = dots.diagonal().copy()
        return self(dots, squares[:, None], squares)

    def product(self, examples: Examples, support: Examples, coefficients: Floats) -> Floats:
        """K(examples, support) @ coefficients, with a column of coefficients for each model."""
        (count, width), models = examples.shape, coefficients.shape[1]
        if self.name == "linear":
            weights = np.zeros((max(width, support.shape[1]), models), np.float32)
            support.add_to(weights, coefficients)
            return examples.dot(weights)
        out = np.zeros((count, models))
        tiles = [examples[start : start + TILE[0]] for start in range(0, count, TILE[0])]
        squares = [tile.squares()[:, None] if self.name == "rbf" else out[:0] for tile in tiles]
        for first in range(0, support.shape[0], TILE[1]):
            part, scales = support[first : first + TILE[1]], coefficients[first : first + TILE[1]]
            part_squares = part.squares()
            for number, tile in enumerate(tiles):
                values = self(tile.dots(part), squares[number], part_squares)
                out[number * TILE[0] :][: TILE[0]] += values @ scales.astype(values.dtype, copy=False)
        return out
