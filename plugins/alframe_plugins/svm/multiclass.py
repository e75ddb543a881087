"""Sequential minimal optimisation of the linear SVM for many classes at once (Crammer and Singer, 2001).

Each example spreads a mass of C over the classes, starting with all of it on its own. The weights are
X.T @ (C * own class - mass) @ kinship, where `kinship` is a kernel between classes: the identity, unless what is
learned of one class should carry over to another. At the optimum, mass lies only on the classes whose score plus cost
is highest.

An SMO step moves mass between two classes of one example. A block of examples takes its steps together, scaled by an
exact line search, so that each NumPy call does enough work to be worth its overhead.

The examples go by in random order, a few hundred at a time. Their scores serve twice: the worst of them become the next
block, and all of them are a sample of the duality gap, so that no pass is spent on checking.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints
from alframe_plugins.svm.examples import Examples

BLOCK = 96
MOST_AT_ONCE = 4_096  # examples scored in the search for a block
PAIRS, STEPS = 2, 6  # how often a block chooses its pairs of classes, and how many steps it takes with each choice
SAMPLE = 300  # over the tolerance: how many support vectors give a good enough estimate of the gap
MAX_PASSES = 2_000
NO_RIVAL = 1e9  # stands in for the infinite cost of a class that has no mass, as 0 times infinity is NaN


@frozen
class Report:
    passes: int
    gap: float  # the duality gap, as a share of the objective, estimated from the last examples seen
    converged: bool


@frozen
class Sample:
    """Sums over some examples, each taken just before the example's turn to improve."""

    examples: int = 0
    supports: int = 0
    gap: float = 0.0
    objective: float = 0.0

    def __add__(self, other: "Sample") -> "Sample":
        counts = self.examples + other.examples, self.supports + other.supports
        return Sample(*counts, self.gap + other.gap, self.objective + other.objective)


def solve_multiclass(
    examples: Examples,
    costs: Floats,
    kinship: Floats,
    mass: Floats,
    weights: Floats,
    tolerance: float,
    rng: np.random.Generator,
    newcomers: Ints | None = None,
    head_starts: Floats | None = None,
) -> Report:
    """Improve `mass` and the `weights` that go with it, in place, until the relative duality gap is in `tolerance`.

    `costs` has, for each example, 0 for its class, the margin wanted over each rival, and -inf for a class that is
    neither. A warm start is the same call again, with further rows for `newcomers`. They get a turn first, since one
    new answer hardly moves the gap and yet must be learned. `head_starts` are scores that the examples have beforehand,
    to which the weights add.
    """
    solver, size = _Solver(examples, costs, kinship, mass, weights), len(mass)
    if head_starts is not None:  # a lead over a rival is so much less margin to win
        solver.costs = costs + head_starts - head_starts[np.arange(size), solver.classes][:, None]
    if not size:
        return Report(0, 0.0, True)
    for _ in solver.visit(rng.permutation(np.arange(size) if newcomers is None else newcomers)):
        pass
    sample, gap = Sample(), np.inf
    least_objective = 0.01 * float(solver.C.max())  # head starts may leave nothing to learn but rounding errors
    for passes in range(MAX_PASSES):
        for seen in solver.visit(rng.permutation(size)):
            sample += seen
            if sample.examples >= size or sample.supports * tolerance >= SAMPLE:
                sample, gap = Sample(), sample.gap / max(sample.objective, least_objective)
                if gap <= tolerance:
                    return Report(passes, gap, True)
    warnings.warn("The SVM did not converge. Lower C, or raise the tolerance.", RuntimeWarning, stacklevel=2)
    return Report(MAX_PASSES, gap, False)


class _Solver:
    def __init__(self, examples: Examples, costs: Floats, kinship: Floats, mass: Floats, weights: Floats) -> None:
        self.examples, self.costs, self.kinship, self.mass, self.weights = examples, costs, kinship, mass, weights
        self.classes, self.C = (costs == 0).argmax(axis=1), mass @ np.ones(len(kinship), mass.dtype)
        self.nearness = 1 / np.maximum(kinship.diagonal()[:, None] + kinship.diagonal() - 2 * kinship, 1e-6)

    def visit(self, order: Ints) -> Iterator[Sample]:
        """Score these examples a part at a time, and improve those in each whose gap is over half the mean."""
        start, size = 0, 2 * BLOCK
        while len(part := order[start : start + size]):
            rows, mass, costs, C = self.examples[part], self.mass.take(part, 0), self.costs.take(part, 0), self.C[part]
            scores, each = rows.dot(self.weights), np.arange(len(part))
            pull, held = scores + costs, np.einsum("ij,ij->i", mass, scores)
            top, owed = C * pull[each, pull.argmax(axis=1)], np.einsum("ij,ij->i", mass, np.maximum(costs, -NO_RIVAL))
            gaps, objective = top - held - owed, top.sum() - (C @ scores[each, self.classes[part]] + held.sum()) / 2
            gap = float(gaps.sum())
            yield Sample(len(part), int(np.count_nonzero(owed)), gap, float(objective))
            mean = max(gap, 0) / (np.count_nonzero(gaps > 1e-4 * C) or 1)  # of those that have a gap to speak of
            block = np.flatnonzero(gaps > max(min(mean, float(gaps.max())), 0) / 2)
            if len(block):
                self.mass[part[block]] = self._improved(rows[block], mass[block], pull[block])
            start, size = start + size, min(2 * size, size * BLOCK // max(len(block), 1), MOST_AT_ONCE)

    def _improved(self, rows: Examples, before: Floats, pull: Floats) -> Floats:
        """A block's new mass, with the weights moved to match. `pull` is each class's score plus its cost."""
        gram, mass = rows.dots(rows), before.copy()
        reach, first = 1 / np.maximum(gram.diagonal()[:, None], 1e-12), np.arange(0, mass.size, mass.shape[1])
        for left in reversed(range(PAIRS)):
            to = pull.argmax(axis=1)
            violations = np.minimum(pull.take(first + to)[:, None] - pull, 1e9)
            gains = np.minimum(violations * reach * self.nearness.take(to, 0), mass) * violations
            source = gains.argmax(axis=1)
            effects = self.kinship.take(source, 0) - self.kinship.take(to, 0)  # of a unit of mass, on each class
            curvature = gram * (effects.T.take(source, 0) - effects.T.take(to, 0))
            moved = _box_steps(curvature, violations.take(first + source), mass.take(first + source))
            mass.ravel()[first + source] -= moved
            mass.ravel()[first + to] += moved
            if left:
                pull += gram @ (effects * moved[:, None])
        rows.add_to(self.weights, (before - mass) @ self.kinship)
        return mass


def _box_steps(curvature: Floats, slopes: Floats, room: Floats) -> Floats:
    """Nearly the x from 0 to `room` that maximises slopes @ x - x @ curvature @ x / 2. It uses up `slopes`."""
    reach, moved = 1 / np.maximum(curvature.diagonal(), 1e-12), np.zeros_like(room)
    for _ in range(STEPS):
        step = np.minimum(np.maximum(moved + slopes * reach, 0), room) - moved
        effect = curvature.dot(step)
        gain, bend = float(slopes.dot(step)), float(step.dot(effect))
        if gain <= 0:
            break
        length = 1.0 if gain >= bend else gain / bend
        moved += length * step
        slopes -= length * effect
    return np.minimum(moved, room)
