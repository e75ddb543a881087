"""The weights of a BERT-like network, read from its safetensors files as they are needed."""

import re
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy to read bfloat16)
import numpy as np
from safetensors import safe_open

from alframe.arrays import Floats, Ints

LAYER_NORMS = ("attention.output.LayerNorm", "output.LayerNorm")


def dense_shapes(width: int, inner_width: int) -> dict[str, tuple[int, int]]:
    """The matrices of one layer. Each of these names, and of LAYER_NORMS, has a ".weight" and a ".bias"."""
    square = ("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense")
    return dict.fromkeys(square, (width, width)) | {
        "intermediate.dense": (inner_width, width),
        "output.dense": (width, inner_width),
    }


class Checkpoint:
    """Names lack the prefix that a model with a head gives them, as in "encoder.layer.0.output.dense.weight"."""

    def __init__(self, folder: Path) -> None:
        self._places: dict[str, tuple[Path, str]] = {}
        for path in sorted(folder.glob("*.safetensors")):
            with safe_open(path, "numpy") as file:
                self._places |= {_plain(key): (path, key) for key in file.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> Floats:
        path, key = self._place(name)
        with safe_open(path, "numpy") as file:  # opened anew, so that the pages read do not stay in memory
            return file.get_tensor(key).astype(np.float32, copy=False)

    def table(self, name: str) -> "Table":
        path, key = self._place(name)
        return Table(safe_open(path, "numpy").get_slice(key))

    def _place(self, name: str) -> tuple[Path, str]:
        if name not in self._places:
            raise ValueError(f"its weights lack {name}")
        return self._places[name]


class Table:
    """A large matrix that stays on disk."""

    def __init__(self, rows: Any) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return self._rows.get_shape()[0]

    def __getitem__(self, numbers: Ints) -> Floats:
        return np.vstack([self._rows[number : number + 1] for number in numbers.tolist()]).astype(np.float32)


def _plain(key: str) -> str:
    key = re.sub(r"^\w+\.(?=embeddings\.|encoder\.)", "", key)
    return key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
