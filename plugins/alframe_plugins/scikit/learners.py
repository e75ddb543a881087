"""Learners that fit a copy of a scikit-learn classifier to each token's features, from cold each time."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from alframe import FeatureMatrix, KeyIndex, Labels, Rows
from alframe.arrays import Arrays, Floats, Ints

FEWEST_EXAMPLES = 5  # rarer tags are repeated, since folds, early stopping and neighbours each need several
DENSE_FLAGS = 300  # a classifier that refuses sparse input gets the dense features and this many of the commonest flags
TOKENS_AT_ONCE = 10_000
LOG_ODDS_A_MARGIN = 4  # scorers and stopping rules take a gap of 1 as sure; here that is odds of 55 to 1
UNSEEN = -100.0  # the score of a tag with no example


class _TokenClassifier:
    """What the two learners share. Each says how to `_train` on rows with their tags, and to score rows."""

    def __init__(self, model: Any) -> None:
        self._template, self._columns = model, KeyIndex()

    def fit(self, features: FeatureMatrix, labels: Labels, rng: np.random.Generator) -> None:
        from sklearn.base import clone

        model = clone(self._template)
        unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
        model.set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
        tokens, self._columns = labels.taught(), KeyIndex()
        rows, allowed, known = features.rows(tokens, self._columns), labels.allowed(tokens), labels.known[tokens]
        tags = allowed.argmax(axis=1)
        self._train(model, rows[np.flatnonzero(known)], tags[known], len(labels.scheme))
        if not known.all():  # a token that may have several tags takes the one that the other tokens suggest
            scores = self._row_scores(rows[np.flatnonzero(~known)])
            tags[~known] = np.where(allowed[~known], scores, -np.inf).argmax(axis=1)
            self._train(clone(model), rows, tags, len(labels.scheme))

    def fresh(self) -> Self:
        return type(self)(self._template)

    def scores(self, features: FeatureMatrix) -> Floats:
        raise NotImplementedError

    @property
    def probabilities(self) -> Callable[[FeatureMatrix], Floats]:
        """Offered only if the classifier has them."""
        if not hasattr(self._template, "predict_proba"):
            raise AttributeError(f"{type(self._template).__name__} gives no probabilities")
        from scipy.special import softmax

        return lambda features: softmax(LOG_ODDS_A_MARGIN * self.scores(features), axis=1)

    def _train(self, model: Any, rows: Rows, tags: Ints, tag_count: int) -> None:
        raise NotImplementedError

    def _row_scores(self, rows: Rows) -> Floats:
        raise NotImplementedError


class Classifier(_TokenClassifier):
    """Any classifier. It cannot go into a model file, which would take pickling."""

    def scores(self, features: FeatureMatrix) -> Floats:
        parts = np.array_split(np.arange(len(features)), 1 + len(features) // TOKENS_AT_ONCE)
        return np.vstack([self._row_scores(features.rows(part, self._columns, grow=False)) for part in parts])

    def _train(self, model: Any, rows: Rows, tags: Ints, tag_count: int) -> None:
        from sklearn.utils import get_tags

        self._tag_count, self._kept = tag_count, None
        self._tags, classes, counts = np.unique(tags, return_inverse=True, return_counts=True)
        if not get_tags(model).input_tags.sparse:
            commonest = np.argsort(-np.bincount(rows.flags[rows.flags >= 0]), kind="stable")[:DENSE_FLAGS]
            self._kept = np.concatenate([np.arange(rows.dense_width), rows.dense_width + commonest])
        if len(self._tags) > 1:
            examples = np.repeat(np.arange(len(tags)), -(-FEWEST_EXAMPLES // counts[classes]))
            self._model = model.fit(self._input(rows[examples]), classes[examples])

    def _row_scores(self, rows: Rows) -> Floats:
        scores = np.tile(_prior(self._tags, self._tag_count), (len(rows), 1))
        if len(self._tags) < 2 or not len(rows):
            return scores
        model, matrix = self._model, self._input(rows)
        if hasattr(model, "predict_proba"):
            scores[:, self._tags] = np.log(np.maximum(model.predict_proba(matrix), 1e-12)) / LOG_ODDS_A_MARGIN
        elif hasattr(model, "decision_function"):
            scores[:, self._tags] = _for_each_class(model.decision_function(matrix).reshape(len(rows), -1))
        else:
            scores[:, self._tags] = np.eye(len(self._tags))[np.ravel(model.predict(matrix))]
        return scores

    def _input(self, rows: Rows) -> Any:
        matrix = rows.to_csr().astype(np.float64)
        return matrix if self._kept is None else matrix[:, self._kept].toarray()


class LinearClassifier(_TokenClassifier):
    """A linear model is only its weights, so it scores a pool as fast as our own learners, and can be saved."""

    @staticmethod
    def suits(model: Any) -> bool:
        from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier, SGDClassifier
        from sklearn.svm import LinearSVC

        if type(model) is SGDClassifier:
            return not hasattr(model, "predict_proba")  # its probabilities are no softmax of its scores
        return type(model) in (LogisticRegression, LinearSVC, Perceptron, RidgeClassifier)

    def scores(self, features: FeatureMatrix) -> Floats:
        return features.dot(self._weights, self._columns) + self._biases

    def save(self) -> Arrays:
        return {"columns": self._columns.keys(), "weights": self._weights, "biases": self._biases}

    def restore(self, arrays: Arrays) -> None:
        self._columns, self._weights, self._biases = KeyIndex(arrays["columns"]), arrays["weights"], arrays["biases"]

    def _train(self, model: Any, rows: Rows, tags: Ints, tag_count: int) -> None:
        seen, classes = np.unique(tags, return_inverse=True)
        self._weights, self._biases = np.zeros((rows.shape[1], tag_count), np.float32), _prior(seen, tag_count)
        if len(seen) > 1:
            model.fit(rows.to_csr().astype(np.float64), classes)
            unit = LOG_ODDS_A_MARGIN if hasattr(model, "predict_proba") else 1
            weights = np.atleast_2d(model.coef_).T
            self._weights[:, seen] = _for_each_class(weights) / unit
            self._biases[seen] = _for_each_class(np.broadcast_to(model.intercept_, weights[:1].shape))[0] / unit

    def _row_scores(self, rows: Rows) -> Floats:
        return rows.dot(self._weights) + self._biases


def _prior(seen: Ints, tag_count: int) -> Floats:
    """Scores that rule out the tags with no example, once there are two to tell apart. Until then, all is in doubt."""
    scores = np.full(tag_count, UNSEEN if len(seen) > 1 else -0.1, np.float32)
    scores[seen] = 0
    return scores


def _for_each_class(values: Floats) -> Floats:
    """scikit-learn gives two classes one column: the second's lead over the first."""
    return np.hstack([-values, values]) / 2 if values.shape[1] == 1 else values
