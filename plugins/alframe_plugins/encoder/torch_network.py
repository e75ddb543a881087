"""Any plain encoder on PyTorch and transformers: for other architectures, GPUs and the models of release 0.1.0."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from alframe import AlframeError
from alframe.arrays import Floats
from alframe_plugins.encoder.files import fingerprint, unloadable
from alframe_plugins.encoder.pieces import SPACE, word_pieces
from alframe_plugins.encoder.windows import SPARE_POSITIONS, Window

LENGTH_STEP = 16
PIECES_A_BATCH = {"cpu": 512, "cuda": 8192}


class _DeepEnough(Exception):
    """Ends a forward pass at the last layer wanted, whatever the architecture."""


class TorchNetwork:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model, loading = transformers.AutoModel.from_pretrained(
                folder, trust_remote_code=False, use_safetensors=True, output_loading_info=True
            )
            if lacking := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
                raise ValueError(f"its weights lack {lacking[0]}")
            if len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
                raise ValueError("its tokenizer files hold no words")
        except Exception as error:  # each library below has errors of its own for a bad file
            raise unloadable(name, error) from error
        self.depth: int = getattr(model.config, "num_hidden_layers", 0)
        lists = [part for part in model.modules() if isinstance(part, torch.nn.ModuleList)]
        stacks = [part for part in lists if len(part) == self.depth]
        if not stacks or model.config.is_encoder_decoder:
            raise self._not_plain("it has no single stack of layers")
        self._stack, self._lock = stacks[0], threading.Lock()
        self.width: int = model.config.hidden_size
        self._device, precision = best_device()
        self.arithmetic = f"{self._device} {precision}"
        self._model = model.eval().to(self._device, getattr(torch, precision))
        marked = self._tokenizer("a", return_special_tokens_mask=True)
        word = marked["special_tokens_mask"].index(0)
        self._opening, self._closing = marked["input_ids"][:word], marked["input_ids"][word + 1 :]
        self.most_pieces = getattr(model.config, "max_position_embeddings", 512) - SPARE_POSITIONS
        self._states([], [1], 1, LENGTH_STEP)  # a trial, which refuses layers whose rows are not the pieces

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.folder, self._tokenizer.get_vocab())

    def pieces(self, words: list[str]) -> list[list[int]]:
        def tokenize(texts: list[str]) -> list[list[int]]:
            return self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True)["input_ids"]

        space = self._tokenizer.convert_tokens_to_ids(SPACE)
        return word_pieces(words, tokenize, space, self._tokenizer.unk_token_id or 0)

    def encode(self, windows: Sequence[Window], layers: list[int]) -> Iterator[tuple[Window, Floats]]:
        by_length = defaultdict(list)
        for window in windows:
            length = len(self._opening) + len(window.pieces) + len(self._closing)
            by_length[-(-length // LENGTH_STEP) * LENGTH_STEP].append(window)
        for length, alike in by_length.items():
            # A window's batch has a shape that depends on that window alone, so rounding cannot depend on other text.
            count = max(1, min(8, PIECES_A_BATCH[self._device] // length))
            for start in range(0, len(alike), count):
                batch = alike[start : start + count]
                with self._lock:  # the hooks that read the layers are shared
                    states = self._states(batch, layers, count, length)
                for window, row in zip(batch, states, strict=False):
                    yield window, window.word_means(row[len(self._opening) :])

    def _states(self, windows: list[Window], layers: list[int], count: int, length: int) -> Floats:
        pieces = np.full((count, length), self._tokenizer.pad_token_id or 0)
        mask = np.zeros_like(pieces)
        mask[:, 0] = 1
        for row, window in enumerate(windows):
            marked = [*self._opening, *window.pieces, *self._closing]
            pieces[row, : len(marked)], mask[row, : len(marked)] = marked, 1
        inputs, states = {"input_ids": pieces, "attention_mask": mask}, []

        def keep(layer: object, given: object, output: Any) -> None:
            state = output[0] if isinstance(output, tuple) else output
            if state.shape != (count, length, self.width):
                raise self._not_plain("its layers pad or reorder the text, as Longformer's and XLNet's do")
            states.append(state.float())
            if len(states) == len(layers):
                raise _DeepEnough

        hooks = [self._stack[layer - 1].register_forward_hook(keep) for layer in layers]
        try:
            with torch.inference_mode(), suppress(_DeepEnough):
                self._model(**{name: torch.from_numpy(array).to(self._device) for name, array in inputs.items()})
        finally:
            for hook in hooks:
                hook.remove()
        return torch.stack(states).mean(dim=0).cpu().numpy()

    def _not_plain(self, why: str) -> AlframeError:
        return AlframeError(f"The encoder {self.name!r} cannot be used: {why}. Choose one such as BERT or RoBERTa.")


def best_device() -> tuple[str, str]:
    """The device and precision. bfloat16 is three times as fast where it is native, and far slower elsewhere."""
    if torch.cuda.is_available():
        return "cuda", "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    return "cpu", "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
