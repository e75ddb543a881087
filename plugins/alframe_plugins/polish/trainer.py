"""Trains one network with PyTorch, on a GPU if there is one."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from alframe.arrays import Arrays, Floats, Ints

INNER_DROPOUT = 0.2


class Trainer:
    """A dense layer, an LSTM in both directions that adds to it, and a dense layer with `outputs` logits."""

    def __init__(self, scales: Floats, width: int, outputs: int, dropout: float, rng: np.random.Generator) -> None:
        self._device, self._dropout = "cuda" if torch.cuda.is_available() else "cpu", dropout
        self._scales = self._tensor(scales)
        self._random = torch.Generator(self._device).manual_seed(int(rng.integers(2**31)))
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(2**31)))
            layers = {
                "first": nn.Linear(len(scales), 2 * width),
                "lstm": nn.LSTM(2 * width, width, batch_first=True, bidirectional=True),
                "last": nn.Linear(2 * width, outputs),
            }
        self._layers = nn.ModuleDict(layers).to(self._device)
        self._optimiser = torch.optim.AdamW(self._layers.parameters(), fused=True)

    def step(self, vectors: Floats, tags: Ints, weights: Floats, rate: float) -> None:
        """`tags` and their `weights` are by stretch, word and layer of spans."""
        self._optimiser.zero_grad()
        self._optimiser.param_groups[0]["lr"] = rate
        logits = self.logits(vectors, noisy=True).reshape(tags.size, -1)
        losses = functional.cross_entropy(logits, self._tensor(tags.ravel()).long(), reduction="none")
        (losses * self._tensor(weights.ravel())).mean().backward()
        self._optimiser.step()

    def logits(self, vectors: Floats, noisy: bool = False) -> Tensor:
        def dropped(states: Tensor, share: float) -> Tensor:
            kept = torch.rand(states.shape, generator=self._random, device=self._device) >= share
            return states * kept / (1 - share) if noisy else states

        states = functional.silu(self._layers["first"](dropped(self._tensor(vectors) * self._scales, self._dropout)))
        states = states + self._layers["lstm"](dropped(states, INNER_DROPOUT))[0]
        return self._layers["last"](dropped(states, INNER_DROPOUT))

    def weights(self) -> Arrays:
        """As `network.logits` takes them, with the scales folded in."""
        tensors = dict(self._layers.state_dict())
        tensors["first.weight"] = tensors["first.weight"] * self._scales
        return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}

    def _tensor(self, array: Floats | Ints) -> Tensor:
        return torch.as_tensor(array, device=self._device)
