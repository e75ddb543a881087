"""Opens the networks in a polished model of release 0.2.0, so that it tags as it did."""

import numpy as np

from alframe.arrays import Arrays, Floats
from alframe_plugins.network.step import Networks

MOST_LEAD = 1.2


class Lstm(Networks):
    """The networks in a polished model of release 0.2.0. They are today's, with the weights as PyTorch names them."""

    def save(self) -> Arrays:
        return self._arrays

    def restore(self, arrays: Arrays) -> None:
        def dense(weights: Floats, biases: Floats) -> Floats:
            return np.concatenate([weights.swapaxes(1, 2), biases[:, None]], axis=1)

        def both(name: str) -> list[Floats]:
            return [arrays[f"lstm.{name}_{direction}"] for direction in ("l0", "l0_reverse")]

        first, last = (dense(arrays[f"{name}.weight"], arrays[f"{name}.bias"]) for name in ("first", "last"))
        to_gates = dense(np.hstack(both("weight_ih")), np.hstack(both("bias_ih")) + np.hstack(both("bias_hh")))
        recurrent = np.stack(both("weight_hh"), axis=1).swapaxes(2, 3)
        self.weights = [list(weights) for weights in zip(first, to_gates, recurrent, last, strict=True)]
        self._arrays, handicaps = arrays, arrays["handicaps"][0, 0]
        self.tags, self.most_lead, self.handicap = np.arange(len(handicaps)), MOST_LEAD, float(handicaps[0])
