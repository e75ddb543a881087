"""Sequential minimal optimisation of the binary SVM, with any kernel.

The variables are the signed coefficients a = y * alpha, so that f(x) = sum(a * K(., x)) + bias. An example's *wish* is
y - sum(a * K): the bias that would put it exactly on its margin. At the optimum, no example whose coefficient can rise
wishes for more than any whose coefficient can fall.

Steps are taken within a working set whose kernel matrix is small, as a NumPy call on a short row costs little more
than its overhead. The other examples hear of the changes once for each working set.
"""

import warnings

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints
from alframe_plugins.svm.examples import Examples
from alframe_plugins.svm.kernels import Kernel

WORKING_SET = 384
MAX_STEPS = 10_000_000
SMALLEST_CURVATURE = 1e-12  # stands in where the kernel is not positive definite, so that a step runs to its bound


@frozen(eq=False)
class BinarySolution:
    coefficients: Floats
    bias: float
    steps: int
    converged: bool


@frozen(eq=False)
class _Problem:
    examples: Examples
    lower: Floats
    upper: Floats
    coefficients: Floats
    wishes: Floats

    def __getitem__(self, which: Ints) -> "_Problem":
        arrays = self.lower, self.upper, self.coefficients, self.wishes
        return _Problem(self.examples[which], *(array[which] for array in arrays))

    def rising_and_falling(self) -> tuple[Floats, Floats]:
        """The wishes of the examples whose coefficients can rise, and of those that can fall; the rest are masked."""
        return (
            np.where(self.coefficients < self.upper, self.wishes, -np.inf),
            np.where(self.coefficients > self.lower, self.wishes, np.inf),
        )

    def absorb(self, kernel: Kernel, which: Ints, part: "_Problem") -> None:
        """Take over the coefficients of a part that was improved alone."""
        change = part.coefficients - self.coefficients[which]
        moved = np.flatnonzero(change)
        self.coefficients[which] = part.coefficients
        self.wishes[:] -= kernel.product(self.examples, part.examples[moved], change[moved, None])[:, 0]


def solve_binary(
    examples: Examples, signs: Floats, kernel: Kernel, C: float, tolerance: float = 1e-3, start: Floats | None = None
) -> BinarySolution:
    """Train on examples with `signs` of 1 and -1, until no pair violates optimality by more than `tolerance`.

    `start` gives coefficients to begin from, within their bounds; they need not sum to zero.
    """
    coefficients = np.zeros(len(signs)) if start is None else _balanced(start)
    support = np.flatnonzero(coefficients)
    wishes = signs - kernel.product(examples, examples[support], coefficients[support, None])[:, 0].astype(np.float64)
    problem = _Problem(examples, np.minimum(signs * C, 0.0), np.maximum(signs * C, 0.0), coefficients, wishes)
    steps = 0
    while True:
        rising, falling = problem.rising_and_falling()
        highest, lowest = rising.max(initial=-np.inf), falling.min(initial=np.inf)
        if highest - lowest <= tolerance or steps >= MAX_STEPS:
            break
        # Shrinking: work on the examples in or near a violating pair, then check all of them again.
        reach = min(0.25, 4 * (highest - lowest))
        active = np.flatnonzero((rising > lowest - reach) | (falling < highest + reach))
        goal = max(tolerance, (highest - lowest) / 8)
        if len(active) > len(signs) / 2:
            steps += _descend(problem, kernel, goal)
        else:
            part = problem[active]
            steps += _descend(part, kernel, max(tolerance, goal / 8))
            problem.absorb(kernel, active, part)
    if steps >= MAX_STEPS:
        warnings.warn(f"The SVM had not converged after {steps:,} steps. Lower C.", RuntimeWarning, stacklevel=2)
    free = np.isfinite(rising) & np.isfinite(falling)
    limits = [limit for limit in (highest, lowest) if np.isfinite(limit)] or [-1.0]
    return BinarySolution(
        coefficients, float(np.mean(wishes[free] if free.any() else limits)), steps, steps < MAX_STEPS
    )


def _balanced(start: Floats) -> Floats:
    """Shrink the heavier class until the coefficients sum to zero, as they may not once examples have left."""
    positive, negative = start[start > 0].sum(), -start[start < 0].sum()
    if np.isclose(positive, negative, rtol=1e-12, atol=0):
        return start.astype(np.float64)
    heavier = start > 0 if positive > negative else start < 0
    return np.where(heavier, start * min(positive, negative) / max(positive, negative), start)


def _descend(problem: _Problem, kernel: Kernel, tolerance: float) -> int:
    steps, kept = 0, np.empty(0, np.int64)
    while steps < MAX_STEPS:
        rising, falling = problem.rising_and_falling()
        violation = rising.max() - falling.min()
        if violation <= tolerance:
            break
        # Part of the last working set stays, or the sets would undo each other's work.
        count = min(len(rising), (WORKING_SET - len(kept)) // 2)
        worst = np.union1d(np.argpartition(-rising, count - 1)[:count], np.argpartition(falling, count - 1)[:count])
        chosen = np.union1d(worst, kept)
        part = problem[chosen]
        steps += _step_pairs(part, kernel.matrix(part.examples), max(tolerance / 2, violation / 8))
        problem.absorb(kernel, chosen, part)
        free = chosen[(part.lower < part.coefficients) & (part.coefficients < part.upper)]
        kept = np.setdiff1d(free, kept, assume_unique=True)[: WORKING_SET // 2]
    return steps


def _step_pairs(part: _Problem, matrix: Floats, tolerance: float) -> int:
    """SMO proper. The second of each pair is the one that promises the greatest gain (Fan, Chen and Lin, 2005)."""
    diagonal = matrix.diagonal()
    flatness = np.maximum(diagonal[:, None] + diagonal - 2 * matrix, SMALLEST_CURVATURE)
    np.reciprocal(np.sqrt(flatness, out=flatness), out=flatness)
    wishes = np.array(part.rising_and_falling())
    rising, falling = wishes
    values, lower, upper = part.coefficients.tolist(), part.lower.tolist(), part.upper.tolist()
    gains, change = np.empty(len(values)), np.empty(len(values))
    steps = 0
    while steps < 50 * len(values):
        i = int(rising.argmax())
        top = rising.item(i)
        np.subtract(top, falling, out=gains)
        if steps % 8 == 0 and gains.max() <= tolerance:
            break
        gains *= flatness[i]
        j = int(gains.argmax())
        bottom = falling.item(j)
        if top <= bottom:
            break
        step = min((top - bottom) * flatness.item(i, j) ** 2, upper[i] - values[i], values[j] - lower[j])
        values[i] = upper[i] if step == upper[i] - values[i] else values[i] + step
        values[j] = lower[j] if step == values[j] - lower[j] else values[j] - step
        np.subtract(matrix[i], matrix[j], out=change)
        change *= step
        wishes -= change
        falling[i], rising[j] = rising[i], falling[j]
        if values[i] == upper[i]:
            rising[i] = -np.inf
        if values[j] == lower[j]:
            falling[j] = np.inf
        steps += 1
    part.coefficients[:] = values
    return steps
