"""Trains a few of the encoder's layers with PyTorch. The layers below them stay frozen."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from alframe.arrays import Arrays, Floats
from alframe_plugins.encoder.checkpoint import LAYER_NORMS, dense_shapes
from alframe_plugins.encoder.devices import best_device
from alframe_plugins.encoder.onnx_network import OnnxNetwork, on_all_cores
from alframe_plugins.encoder.windows import Window

NAMES = [f"{name}.{part}" for name in (*dense_shapes(0, 0), *LAYER_NORMS) for part in ("weight", "bias")]
HEAD_RATE = 10  # times the layers' rate, since the head starts from nothing
KEPT_WINDOWS = 2_000  # whose frozen states stay in memory, at about 0.25 MB each
# Not cuDNN's, with which the weights turn to NaN on these windows.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

Layer = dict[str, Tensor]


class Trainer:
    """`shares` has, for each layer of spans, the share of the tokens that has each tag."""

    def __init__(self, network: OnnxNetwork, tuned: range, shares: Floats, dropout: float, seed: int) -> None:
        self._network, self._fork, self._dropout = network, tuned.start - 1, dropout
        self._device, self._precision = best_device()
        self._random = torch.Generator(self._device).manual_seed(seed)
        self._tuned = {number: self._layer(number) for number in tuned}
        # A processor runs the frozen layers faster in 8 bits.
        self._frozen = [self._layer(number) for number in range(1, tuned.start)] if self._device == "cuda" else None
        self._frozen_states = lru_cache(KEPT_WINDOWS)(self._read)
        head = {"weight": np.zeros((*shares.shape, network.width)), "bias": np.log(shares + 1e-4)}
        self._head = {name: self._tensor(array) for name, array in head.items()}
        groups = [[tensor for layer in self._tuned.values() for tensor in layer.values()], self._head.values()]
        parameters = [{"params": [tensor.requires_grad_() for tensor in group]} for group in groups]
        self._optimiser = torch.optim.AdamW(parameters, betas=(0.9, 0.98), fused=True)

    def step(self, windows: Sequence[Window], targets: Floats, rate: float) -> None:
        """`targets` is by word, layer of spans and tag: how much that tag should be made likelier."""
        self._optimiser.zero_grad()
        for group, share in zip(self._optimiser.param_groups, (1, HEAD_RATE), strict=True):
            group["lr"] = rate * share
        (-self.logits(windows, self._dropout).log_softmax(-1) * self._tensor(targets)).sum().backward()
        self._optimiser.step()

    def logits(self, windows: Sequence[Window], dropout: float = 0) -> Tensor:
        given = list(on_all_cores(self._frozen_states, windows))
        states, lengths = self._tensor(np.vstack(given)), [len(own) for own in given]
        with torch.autocast(self._device, torch.bfloat16, enabled=self._precision == "bfloat16"), sdpa_kernel(ATTENTION):
            for layer in self._frozen or ():
                states = self._through(layer, states, lengths, 0)
            for layer in self._tuned.values():
                states = self._through(layer, states, lengths, dropout)
        logits = torch.einsum("pd,ltd->plt", self._dropped(states.float(), dropout), self._head["weight"])
        first, means = len(self._network.opening), []
        for window, own in zip(windows, logits.split(lengths), strict=True):
            averaging = self._tensor(window.word_means(np.eye(len(window.pieces), dtype=np.float32)))
            means.append(torch.einsum("wp,plt->wlt", averaging, own[first : first + len(window.pieces)]))
        return torch.cat(means) + self._head["bias"]

    def weights(self) -> Arrays:
        """As a Branch takes them."""
        parts = {**{str(number): layer for number, layer in self._tuned.items()}, "head": self._head}
        return {
            f"{part}.{name}": tensor.detach().half().cpu().numpy()
            for part, tensors in parts.items()
            for name, tensor in tensors.items()
        }

    def _through(self, layer: Layer, states: Tensor, lengths: list[int], dropout: float) -> Tensor:
        """`states` has the pieces of several windows end to end, so that none needs padding."""

        def dense(name: str, given: Tensor) -> Tensor:
            return functional.linear(given, layer[f"{name}.weight"], layer[f"{name}.bias"])

        def added_and_normed(name: str, given: Tensor, residual: Tensor) -> Tensor:
            total = residual + self._dropped(dense(f"{name}.dense", given), dropout)
            gain, shift = layer[f"{name}.LayerNorm.weight"], layer[f"{name}.LayerNorm.bias"]
            return functional.layer_norm(total, gain.shape, gain, shift, self._network.epsilon)

        parts = [dense(f"attention.self.{name}", states) for name in ("query", "key", "value")]
        by_window = [
            part.unflatten(1, (self._network.heads, -1)).transpose(0, 1)[None].split(lengths, 2) for part in parts
        ]
        attended = [functional.scaled_dot_product_attention(*own) for own in zip(*by_window, strict=True)]
        middle = added_and_normed("attention.output", torch.cat(attended, 2)[0].transpose(0, 1).flatten(1), states)
        return added_and_normed("output", functional.gelu(dense("intermediate.dense", middle)), middle)

    def _dropped(self, states: Tensor, share: float) -> Tensor:
        """Dropout that leaves PyTorch's global generator alone."""
        if not share:
            return states
        return states * (torch.rand(states.shape, generator=self._random, device=self._device) >= share) / (1 - share)

    def _read(self, window: Window) -> Floats:
        return self._network.states(window, self._fork if self._frozen is None else 0)[-1].astype(np.float16)

    def _layer(self, number: int) -> Layer:
        return {name: self._tensor(self._network.weight(number, name)) for name in NAMES}

    def _tensor(self, array: Floats) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self._device)
