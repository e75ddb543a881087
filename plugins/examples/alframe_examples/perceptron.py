"""A learner that can go into a model file."""

import numpy as np

import alframe

BLOCK = 20  # tokens to an update
RATE = 0.05


class Perceptron:
    """A perceptron with a margin, which makes `passes` over the labels at each fit."""

    def __init__(self, passes: int = 10):
        self.passes = passes

    def fit(self, features: alframe.FeatureMatrix, labels: alframe.Labels, rng: np.random.Generator) -> None:
        tokens, self.columns = labels.taught(), alframe.KeyIndex()
        rows, allowed = features.rows(tokens, self.columns), labels.allowed(tokens)
        self.weights = np.zeros((rows.shape[1], len(labels.scheme)), np.float32)
        one_hot = np.eye(len(labels.scheme))
        for _ in range(self.passes):
            for block in np.array_split(rng.permutation(len(tokens)), 1 + len(tokens) // BLOCK):
                scores = rows[block].dot(self.weights)
                right = np.where(allowed[block], scores, -np.inf).argmax(axis=1)  # the best tag that it may have
                guess = (scores + ~allowed[block]).argmax(axis=1)
                rows[block].add_to(self.weights, RATE * (one_hot[right] - one_hot[guess]))

    def scores(self, features: alframe.FeatureMatrix) -> np.ndarray:
        return features.dot(self.weights, self.columns)

    def save(self) -> dict[str, np.ndarray]:
        return {"columns": self.columns.keys(), "weights": self.weights}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.columns, self.weights = alframe.KeyIndex(arrays["columns"]), arrays["weights"]
