"""Runs the LSTMs in a polished model of release 0.2.0, so that it tags as it did."""

from collections.abc import Sequence

import numpy as np

from alframe import Examples
from alframe.arrays import Arrays, Floats
from alframe_plugins.network.stretches import Stretches

SHARPNESS, MOST_LEAD = 4.5, 1.2


class Lstm:
    """The networks in a polished model of release 0.2.0."""

    def scores(self, examples: Examples, before: Sequence[Floats]) -> Sequence[Floats]:
        stacked = dict(self._arrays)
        handicaps = stacked.pop("handicaps")
        networks = [dict(zip(stacked, weights, strict=True)) for weights in zip(*stacked.values(), strict=True)]
        logits = Stretches.of(examples).read(
            lambda vectors: np.mean([_logits(weights, vectors) for weights in networks], axis=0), handicaps.size
        )
        scores = logits.reshape(-1, *handicaps[:, 0].shape).swapaxes(0, 1) / SHARPNESS
        return list((before + (scores - scores.max(axis=2, keepdims=True)).clip(-MOST_LEAD) - handicaps) / 2)

    def save(self) -> Arrays:
        return self._arrays

    def restore(self, arrays: Arrays) -> None:
        self._arrays = arrays


def _logits(weights: Arrays, vectors: Floats) -> Floats:
    from scipy.special import expit

    states = vectors @ weights["first.weight"].T + weights["first.bias"]
    states *= expit(states)
    forward, backward = _lstm(weights, "l0", states), _lstm(weights, "l0_reverse", states[:, ::-1])[:, ::-1]
    return (states + np.concatenate([forward, backward], axis=2)) @ weights["last.weight"].T + weights["last.bias"]


def _lstm(weights: Arrays, direction: str, states: Floats) -> Floats:
    from scipy.special import expit

    first, recurrent, *biases = (
        weights[f"lstm.{name}_{direction}"] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    given = states @ first.T + sum(biases)
    results = np.empty((*states.shape[:2], recurrent.shape[1]), np.float32)
    result = cell = np.zeros_like(results[:, 0])
    for word in range(states.shape[1]):
        admit, keep, new, emit = np.split(given[:, word] + result @ recurrent.T, 4, axis=1)
        cell = expit(keep) * cell + expit(admit) * np.tanh(new)
        result = results[:, word] = expit(emit) * np.tanh(cell)
    return results
