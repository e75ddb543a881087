"""What the features need of a pretrained network, and which runtime gives it."""

import importlib.util
import shutil
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from alframe import AlframeError, missing_extra
from alframe.arrays import Floats
from alframe_plugins.encoder.files import model_folder, read_config
from alframe_plugins.encoder.windows import Window

RUNTIMES = ("auto", "onnx", "torch")
BERT_FAMILY = ("bert", "camembert", "roberta", "xlm-roberta")


class Network(Protocol):
    name: str
    folder: Path
    arithmetic: str  # all else that the vectors depend on, such as the precision
    width: int
    depth: int
    most_pieces: int

    @property
    def fingerprint(self) -> str:
        """Of the weights and the vocabulary, and the same in every runtime."""

    def pieces(self, words: list[str]) -> list[list[int]]:
        """The pieces of each word: at least one."""

    def encode(self, windows: Sequence[Window], layers: list[int]) -> Iterator[tuple[Window, Floats]]:
        """Each window, in no set order, with its words' vectors. They do not depend on the other windows."""


def open_network(name: str, revision: str | None = None, runtime: str = "auto") -> Network:
    """The network, loaded once for as long as its files stay the same."""
    folder = model_folder(name, revision)
    if runtime == "onnx" and not is_plain_bert(name, folder):
        raise AlframeError(f"The runtime 'onnx' runs only the BERT family, unlike {name!r}. Leave `runtime` unset.")
    if runtime == "auto":
        runtime = "onnx" if is_plain_bert(name, folder) and not has_gpu() else "torch"
    if runtime == "torch":
        require_torch(f"The encoder {name!r}, as this model or recipe runs it,")
    files = tuple((path.name, path.stat().st_mtime_ns, path.stat().st_size) for path in sorted(folder.iterdir()))
    return _loaded(name, folder, runtime, files)


def is_plain_bert(name: str, folder: Path) -> bool:
    """Whether this is the architecture whose graph we build ourselves."""
    config = read_config(name, folder)
    return (
        config.get("model_type") in BERT_FAMILY
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and any((folder / file).is_file() for file in ("tokenizer.json", "vocab.txt"))
    )


def has_gpu() -> bool:
    if not (shutil.which("nvidia-smi") and has_torch()):  # PyTorch takes seconds to import, so look for a driver first
        return False
    import torch

    return torch.cuda.is_available()


def has_torch() -> bool:
    try:
        return all(importlib.util.find_spec(module) for module in ("torch", "transformers"))
    except (ImportError, ValueError):
        return False


def require_torch(what: str) -> None:
    if not has_torch():
        raise missing_extra(what, "encoder")


@lru_cache(maxsize=2)
def _loaded(name: str, folder: Path, runtime: str, files: object) -> Network:
    try:
        if runtime == "onnx":
            from alframe_plugins.encoder.onnx_network import OnnxNetwork

            return OnnxNetwork(name, folder)
        from alframe_plugins.encoder.torch_network import TorchNetwork

        return TorchNetwork(name, folder)
    except ImportError as error:
        raise AlframeError(
            f"The encoder {name!r} cannot run on the libraries that are installed: {error}. "
            "Install alframe again, which brings versions that work."
        ) from error
