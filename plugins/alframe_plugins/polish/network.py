"""Runs a trained network in NumPy, so that tagging needs no PyTorch. `trainer.py` has the same network for training."""

import numpy as np
from scipy.special import expit

from alframe.arrays import Arrays, Floats


def logits(weights: Arrays, vectors: Floats) -> Floats:
    """From vectors by stretch and word, to a logit for each layer of spans and tag."""
    states = _dense(vectors, weights["first.weight"], weights["first.bias"])
    states *= expit(states)
    forward, backward = _lstm(weights, "l0", states), _lstm(weights, "l0_reverse", states[:, ::-1])[:, ::-1]
    return _dense(states + np.concatenate([forward, backward], axis=2), weights["last.weight"], weights["last.bias"])


def _lstm(weights: Arrays, direction: str, states: Floats) -> Floats:
    first, recurrent, *biases = (
        weights[f"lstm.{name}_{direction}"] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    given = _dense(states, first, biases[0] + biases[1])
    results = np.empty((*states.shape[:2], recurrent.shape[1]), np.float32)
    result = cell = np.zeros_like(results[:, 0])
    for word in range(states.shape[1]):
        admit, keep, new, emit = np.split(given[:, word] + result @ recurrent.T, 4, axis=1)
        cell = expit(keep) * cell + expit(admit) * np.tanh(new)
        result = results[:, word] = expit(emit) * np.tanh(cell)
    return results


def _dense(states: Floats, matrix: Floats, bias: Floats) -> Floats:
    return (states.reshape(-1, states.shape[2]) @ matrix.T + bias).reshape(*states.shape[:2], -1)
