"""Sequential minimal optimisation of the linear SVM for many classes at once (Crammer and Singer, 2001).

Each example spreads a mass of C over the classes, starting with all of it on its own. The weights are
X.T @ (C * own class - mass) @ kinship, where `kinship` is a kernel between classes: the identity, unless what is
learned of one class should carry over to another. At the optimum, mass lies only on the classes whose score plus cost
is highest.

An SMO step moves mass between two classes of one example. A block of examples takes its steps together, scaled by an
exact line search, so that each NumPy call does enough work to be worth its overhead.
"""

import warnings

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints
from alframe_plugins.svm.examples import Examples

BLOCK = 96
STEPS_A_BLOCK = 5
MAX_PASSES = 2_000
MOST_NEWCOMERS = 10_000  # from a cold start every example violates, and most stop once a sample has been learned


@frozen
class Report:
    passes: int
    gap: float  # the duality gap, as a share of the objective
    converged: bool


def solve_multiclass(
    examples: Examples,
    costs: Floats,
    kinship: Floats,
    mass: Floats,
    weights: Floats,
    tolerance: float,
    rng: np.random.Generator,
) -> Report:
    """Improve `mass` and the `weights` that go with it, in place, until the relative duality gap is in `tolerance`.

    `costs` has, for each example, 0 for its class, the margin wanted over each rival, and -inf for a class that is
    neither. A warm start is the same call again, with further rows for new examples.
    """
    each = np.arange(len(mass))
    own, C = (costs == 0).argmax(axis=1), mass.sum(axis=1)
    margins = np.maximum(costs, 0)
    apart = kinship.diagonal()[:, None] + kinship.diagonal() - 2 * kinship
    nearness = 1 / np.maximum(apart, 1e-6)
    for passes in range(MAX_PASSES):
        scores = examples.dot(weights)
        top = (scores + costs).max(axis=1)
        held, owed = np.einsum("ij,ij->i", mass, scores), np.einsum("ij,ij->i", mass, margins)
        gaps = C * top - held - owed
        objective = (C * top - (C * scores[each, own] + held) / 2).sum()
        gap = float(gaps.sum() / max(objective, 1e-30))
        # One new answer hardly moves the total, yet it must be learned: the first pass takes newcomers regardless.
        if gap <= tolerance and passes:
            return Report(passes, gap, True)
        worst = gaps > gaps.sum() / max(2 * np.count_nonzero(gaps > 1e-3 * tolerance * C), 2)  # over half the mean
        newcomers = np.flatnonzero(worst & (owed == 0))
        if len(newcomers) > MOST_NEWCOMERS:
            newcomers = rng.choice(newcomers, MOST_NEWCOMERS, replace=False)
        active = rng.permutation(np.concatenate([np.flatnonzero(worst & (owed > 0) & (gap > tolerance)), newcomers]))
        for start in range(0, len(active), BLOCK):
            _improve(examples, active[start : start + BLOCK], costs, kinship, nearness, mass, weights)
    warnings.warn("The SVM did not converge. Lower C, or raise the tolerance.", RuntimeWarning, stacklevel=2)
    return Report(MAX_PASSES, gap, False)


def _improve(
    examples: Examples, block: Ints, costs: Floats, kinship: Floats, nearness: Floats, mass: Floats, weights: Floats
) -> None:
    rows, before = examples[block], mass[block]
    gram, pull, now = rows.dots(rows), rows.dot(weights) + costs[block], before.copy()
    reach = 1 / np.maximum(gram.diagonal()[:, None], 1e-12)
    first = np.arange(0, now.size, now.shape[1])
    for _ in range(STEPS_A_BLOCK):
        best = pull.argmax(axis=1)
        to = best + first
        violations = np.minimum(pull.take(to)[:, None] - pull, 1e9)
        amounts = np.minimum(violations * reach * nearness[best], now)
        gains = amounts * violations
        source = gains.argmax(axis=1) + first
        amount = amounts.take(source)
        move = np.zeros_like(now)
        move.put(source, amount)
        move.put(to, -amount)
        effect = gram @ move @ kinship
        gain, curvature = gains.take(source).sum(), np.vdot(move, effect)
        if gain <= 0:
            break
        length = 1.0 if gain >= curvature else gain / curvature
        now -= length * move
        pull += length * effect
    mass[block] = now
    rows.add_to(weights, (before - now) @ kinship)
