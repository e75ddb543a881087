"""What the solvers need of their training examples."""

from typing import Protocol, Self

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints


class Examples(Protocol):
    """A matrix X with a row an example. `alframe.Rows` is the compiled one, for windows of words."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def __getitem__(self, which: Ints | slice) -> Self: ...

    def squares(self) -> Floats:
        """Each row's product with itself."""

    def dots(self, others: Self) -> Floats:
        """X @ others.T"""

    def dot(self, weights: Floats) -> Floats:
        """X @ weights"""

    def add_to(self, weights: Floats, coefficients: Floats) -> None:
        """weights += X.T @ coefficients"""


@frozen(eq=False)
class ArrayExamples:
    """A plain array as examples. Training on it runs no compiled code of ours."""

    array: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.array.shape[0], self.array.shape[1]

    def __getitem__(self, which: Ints | slice) -> "ArrayExamples":
        return ArrayExamples(self.array[which])

    def squares(self) -> Floats:
        return np.einsum("ij,ij->i", self.array, self.array)

    def dots(self, others: "ArrayExamples") -> Floats:
        return self.array @ others.array.T

    def dot(self, weights: Floats) -> Floats:
        return self.array @ weights

    def add_to(self, weights: Floats, coefficients: Floats) -> None:
        weights += self.array.T @ coefficients
