"""The default learner."""

import copy
from collections.abc import Sequence

import numpy as np
from attrs import define, evolve, field, frozen, validators

from alframe import FeatureMatrix, KeyIndex, Labels, Scheme
from alframe.arrays import Arrays, Floats, Ints
from alframe_plugins.svm.multiclass import solve_multiclass

ROUGH_FROM = 14_000  # labelled words; with fewer, a fit is quick and can afford up to half the tolerance


@frozen(eq=False)
class _Prior:
    columns: Ints  # the keys of its flags
    weights: Floats


@define(eq=False)
class SVM:
    """A linear SVM over all tags at once, which starts each fit from the last.

    A fit stops at a duality gap of `tolerance`, as a share of the objective; a tagger goes on to `final_tolerance`.
    `boundary_margin` is the margin wanted over a tag with the right label but the wrong place in the span; over any
    other tag it is 1. Guesses are learned with `guess_C`, and the answers then start from `guess_weight` of that.
    """

    C: float = field(default=0.1, validator=validators.gt(0))
    tolerance: float = field(default=0.2, validator=validators.ge(1e-4))
    final_tolerance: float = field(default=0.05, validator=validators.ge(1e-4))
    boundary_margin: float = field(default=1.0, validator=validators.gt(0))
    guess_C: float = field(default=0.025, validator=validators.gt(0))
    guess_weight: float = field(default=0.85, validator=validators.ge(0))

    _prior: _Prior | None = field(init=False, default=None)
    _columns: KeyIndex = field(init=False, factory=KeyIndex)
    _weights: Floats = field(init=False, factory=lambda: np.zeros((0, 0), np.float32))
    # The examples of the last fit: their positions, the costs that they were trained with, and their dual variables.
    _tokens: Ints = field(init=False, factory=lambda: np.empty(0, np.int64))
    _costs: Floats = field(init=False, factory=lambda: np.zeros((0, 0), np.float32))
    _mass: Floats = field(init=False, factory=lambda: np.zeros((0, 0), np.float32))

    def fit(self, features: FeatureMatrix, labels: Labels, rng: np.random.Generator) -> None:
        tokens = labels.taught()
        rows, allowed = features.rows(tokens, self._columns), labels.allowed(tokens)
        shape = rows.shape[1], len(labels.scheme)
        weights, prior = _padded(self._weights, shape), _padded(self._prior.weights, shape) if self._prior else None

        # A token that may have several tags stands for the one that the model likes best; the others are no rivals.
        own = allowed.argmax(axis=1)
        unsure = np.flatnonzero(~labels.known[tokens])
        own[unsure] = np.where(allowed[unsure], rows[unsure].dot(weights), -np.inf).argmax(axis=1)
        types, kinship = labels.scheme.types, _kinship(labels.scheme)
        margins = np.where(types[:, None] == types, self.boundary_margin, 1).astype(np.float32)
        costs = np.where(allowed, np.float32(-np.inf), margins[own])
        costs[np.arange(len(own)), own] = 0
        mass = np.float32(self.C) * (costs == 0)

        _, now, before = np.intersect1d(tokens, self._tokens, assume_unique=True, return_indices=True)
        if len(now):
            unchanged = (costs[now] == self._costs[before]).all(axis=1)
            now = now[unchanged]
            mass[now] = self._mass[before[unchanged]]
        if prior is not None:  # the solver's weights are what the answers add to it
            weights -= prior
        if len(now) < len(self._tokens) or not len(now):  # some labels were withdrawn, and the weights must forget them
            weights[:] = 0
            rows[now].add_to(weights, (self.C * (costs[now] == 0) - mass[now]) @ kinship)

        tolerance = self.tolerance * np.clip(len(tokens) / ROUGH_FROM, 0.5, 1)
        newcomers = np.delete(np.arange(len(tokens)), now)
        head_starts = None if prior is None else rows.dot(prior)
        solve_multiclass(rows, costs, kinship, mass, weights, float(tolerance), rng, newcomers, head_starts)
        if prior is not None:
            weights += prior
        self._weights, self._tokens, self._costs, self._mass = weights, tokens, costs, mass

    def primed(self, features: FeatureMatrix, guesses: Sequence[Labels], rng: np.random.Generator) -> "SVM":
        columns, parts = KeyIndex(), []
        for labels in guesses:
            imitator = evolve(self, C=self.guess_C)
            imitator._columns = columns
            imitator.fit(features, labels, rng)
            parts.append(imitator._weights)
        scheme, weights = guesses[0].scheme, np.zeros_like(parts[-1])
        for part, shares in zip(parts, _shares(guesses), strict=True):
            over_outside = part - part[:, :1] if scheme.has_outside else part  # so that labels can be weighed apart
            weights[: len(part)] += over_outside * (self.guess_weight * shares[scheme.types])
        return self._starting_from(_Prior(*_in_use(columns, weights)))

    def leaning(self, features: FeatureMatrix, tokens: Ints, scores: Floats) -> "SVM":
        """A primed SVM whose start gives these tokens so much more. No two of them may share a feature."""
        assert self._prior
        rows = features.rows(tokens, columns := KeyIndex(self._prior.columns))
        weights = _padded(self._prior.weights, (rows.shape[1], scores.shape[-1]))
        rows.add_to(weights, (scores / rows.dots(rows).diagonal()[:, None]).astype(np.float32))
        return self._starting_from(_Prior(columns.keys(), weights))

    def refined(self, features: FeatureMatrix, labels: Labels, rng: np.random.Generator) -> "SVM":
        better = copy.copy(self)  # a fit replaces the arrays, and with the same labels adds no column
        better.tolerance = min(self.tolerance, self.final_tolerance)
        better.fit(features, labels, rng)
        return better

    def scores(self, features: FeatureMatrix) -> Floats:
        return features.dot(self._weights, self._columns)

    def support_vectors(self) -> Ints:
        return self._tokens[((self._mass > 0) & (self._costs > 0)).any(axis=1)]

    def fresh(self) -> "SVM":
        return self._starting_from(self._prior)

    def save(self) -> Arrays:
        columns, weights = _in_use(self._columns, self._weights)
        return {"columns": columns, "weights": weights}

    def restore(self, arrays: Arrays) -> None:
        self._columns, self._weights = KeyIndex(arrays["columns"]), arrays["weights"]

    def _starting_from(self, prior: _Prior | None) -> "SVM":
        """An unfitted SVM that holds its weights near the prior's, and not near 0."""
        learner = evolve(self)
        if prior:
            learner._prior, learner._columns, learner._weights = prior, KeyIndex(prior.columns), prior.weights
        return learner


def _shares(guesses: Sequence[Labels]) -> Floats:
    """How much each source (row) counts for each label: more if it has more examples of it.

    Their squares sum to 1. Sources that agree should count for more than one does, but they are seldom independent.
    """
    counts = np.array([labels.span_counts() for labels in guesses]) + 1e-6
    return np.sqrt(counts / counts.sum(axis=0))


def _in_use(columns: KeyIndex, weights: Floats) -> tuple[Ints, Floats]:
    """The keys of the flags that have a weight, and the weights without the other flags."""
    dense_width = len(weights) - len(columns)
    used = np.count_nonzero(weights, axis=1) > 0
    used[:dense_width] = True
    return columns.keys()[used[dense_width:]], weights[used]


def _padded(weights: Floats, shape: tuple[int, ...]) -> Floats:
    """A copy, with further rows of zeros."""
    padded = np.zeros(shape, np.float32)
    if weights.size:
        padded[: len(weights)] = weights
    return padded


def _kinship(scheme: Scheme) -> Floats:
    """A kernel between tags. Those of one label share evidence if both open a span, or both close one, or neither."""
    types, leaves, enters = (values[:, None] == values for values in (scheme.types, scheme.leaves, scheme.enters))
    return (np.eye(len(scheme)) / 2 + types * (leaves / 4 + enters / 4)).astype(np.float32)
