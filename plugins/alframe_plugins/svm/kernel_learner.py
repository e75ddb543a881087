"""The thesis's learner."""

import numpy as np
from attrs import define, evolve, field, validators

from alframe import FeatureMatrix, KeyIndex, Labels, Rows
from alframe.arrays import Arrays, Floats, Ints
from alframe_plugins.svm.kernels import Kernel, KernelName
from alframe_plugins.svm.smo import solve_binary

TOKENS_AT_ONCE = 50_000


@define(eq=False)
class KernelSVM:
    """One binary SVM for each tag against the rest, with a linear, polynomial, rbf or sigmoid kernel."""

    kernel: KernelName = "linear"
    C: float = field(default=0.3, validator=validators.gt(0))
    gamma: float = field(default=1.0, validator=validators.gt(0))
    degree: int = field(default=2, validator=validators.ge(1))
    offset: float = 1.0
    tolerance: float = field(default=0.2, validator=validators.ge(1e-5))

    _columns: KeyIndex = field(init=False, factory=KeyIndex)
    _tokens: Ints = field(init=False, factory=lambda: np.empty(0, np.int64))
    _support: Rows = field(init=False)
    _coefficients: Floats = field(init=False)  # a row a support vector, a column a tag
    _biases: Floats = field(init=False)

    @property
    def kernel_function(self) -> Kernel:
        return Kernel(self.kernel, self.gamma, self.degree, self.offset)

    def fit(self, features: FeatureMatrix, labels: Labels, rng: np.random.Generator) -> None:
        tokens, tags = labels.taught(), len(labels.scheme)
        rows, allowed, known = features.rows(tokens, self._columns), labels.allowed(tokens), labels.known[tokens]
        start, coefficients = np.zeros((2, len(tokens), tags))
        _, now, before = np.intersect1d(tokens, self._tokens, assume_unique=True, return_indices=True)
        if len(now):
            start[now] = self._coefficients[before]
        self._biases = np.zeros(tags)
        # "Outside" has no model and scores 0, so a token is inside where some decision value is positive.
        for tag in range(labels.scheme.has_outside, tags):
            decided = np.flatnonzero(known | ~allowed[:, tag])
            signs = np.where(allowed[decided, tag], 1.0, -1.0)
            warm = np.where(start[decided, tag] * signs > 0, start[decided, tag], 0)
            solution = solve_binary(rows[decided], signs, self.kernel_function, self.C, self.tolerance, warm)
            coefficients[decided, tag], self._biases[tag] = solution.coefficients, solution.bias
        support = np.flatnonzero(coefficients.any(axis=1))
        self._tokens, self._support, self._coefficients = tokens[support], rows[support], coefficients[support]

    def scores(self, features: FeatureMatrix) -> Floats:
        modelled = np.flatnonzero(self._coefficients.any(axis=0))
        scores = np.tile(self._biases.astype(np.float32), (len(features), 1))
        if len(modelled):
            scores[:, modelled] += self._decision_values(features, self._coefficients[:, modelled])
        return scores

    def _decision_values(self, features: FeatureMatrix, coefficients: Floats) -> Floats:
        if self.kernel == "linear":
            weights = np.zeros((self._support.shape[1], coefficients.shape[1]), np.float32)
            self._support.add_to(weights, coefficients)
            return features.dot(weights, self._columns)
        columns = KeyIndex(self._columns.keys())  # flags that are new to the model still count in a token's length
        parts = np.array_split(np.arange(len(features)), 1 + len(features) // TOKENS_AT_ONCE)
        product = self.kernel_function.product
        return np.vstack([product(features.rows(part, columns), self._support, coefficients) for part in parts])

    def support_vectors(self) -> Ints:
        return self._tokens

    def fresh(self) -> "KernelSVM":
        return evolve(self)

    def save(self) -> Arrays:
        return {
            "columns": self._columns.keys(),
            "dense": self._support.dense,
            "flags": self._support.flags,
            "flag_scales": self._support.flag_scales,
            "coefficients": self._coefficients,
            "biases": self._biases,
        }

    def restore(self, arrays: Arrays) -> None:
        self._columns = KeyIndex(arrays["columns"])
        self._support = Rows.of(arrays["dense"], arrays["flags"], arrays["flag_scales"], len(self._columns))
        self._coefficients, self._biases = arrays["coefficients"], arrays["biases"]
