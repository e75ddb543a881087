"""Tags with the tuned layers, on a plain install."""

from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe import Corpus
from alframe.arrays import Arrays, Floats
from alframe.progress import reporting
from alframe_plugins.encoder.int8_layer import Int8Layer
from alframe_plugins.encoder.onnx_network import OnnxNetwork, on_all_cores
from alframe_plugins.encoder.reader import Reader
from alframe_plugins.encoder.windows import Window


@frozen(eq=False, slots=False)
class Branch:
    """Tuned copies of some layers, which fork from the frozen ones below them, and a head that scores each tag.

    `weights` has "head.weight" and "head.bias", with a first axis for the layers of spans, and each tuned layer's
    arrays under its number, as in "7.output.dense.bias".
    """

    reader: Reader
    weights: Arrays

    def __reduce__(self) -> tuple[Any, ...]:
        return Branch, (self.reader, self.weights)

    def logits(self, corpus: Corpus) -> Floats:
        """By token, layer of spans and tag. The frozen vectors that this passes on its way are left in their cache."""
        network, tuned = light_network(self.reader), self._layers
        cache, layers, fork = self.reader.cache(network), self.reader.layers, min(tuned) - 1
        shares = self.reader.network() is network  # unlike with a GPU
        head, bias = (self.weights[f"head.{name}"].astype(np.float32) for name in ("weight", "bias"))

        def read(window: Window) -> Floats:
            wanted = shares and cache.get(window) is None
            states = network.states(window, max(fork, *layers) if wanted else fork)
            if wanted:
                cache.put(window, network.word_vectors(window, states, layers))
            own = states[fork]
            for layer in tuned.values():
                own = layer(own)
            return np.einsum("wd,ltd->wlt", window.word_means(own[len(network.opening) :]), head) + bias

        logits, windows = np.empty((len(corpus.words), *bias.shape), np.float32), self.reader.windows(network, corpus)
        with reporting("Encoding", len(logits), "words") as report:
            for window, found in zip(windows, on_all_cores(read, windows), strict=True):
                logits[window.words] = found
                report(window.words.stop)
        return logits

    @cached_property
    def _layers(self) -> dict[int, Int8Layer]:
        network = light_network(self.reader)

        def layer(number: int) -> Int8Layer:
            return Int8Layer(
                lambda name: self.weights[f"{number}.{name}"].astype(np.float32), network.heads, network.epsilon
            )

        numbers = {int(first) for name in self.weights if (first := name.partition(".")[0]) != "head"}
        return {number: layer(number) for number in sorted(numbers)}


def light_network(reader: Reader) -> OnnxNetwork:
    network = evolve(reader, runtime="onnx").network()
    assert isinstance(network, OnnxNetwork)
    return network
