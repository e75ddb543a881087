"""The pretrained network: loading it safely, and running it."""

import hashlib
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from alframe import AlframeError
from alframe.arrays import Floats
from alframe_plugins.encoder.windows import Window

PIECES_A_WORD = 24  # a longer word, such as an address, is known by its two ends
LENGTH_STEP = 16
PIECES_A_BATCH = {"cpu": 512, "cuda": 8192}


class _DeepEnough(Exception):
    """Ends a forward pass at the last layer wanted, whatever the architecture."""


class Network:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.revision = name, "" if Path(name).is_dir() else folder.name
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(folder, trust_remote_code=False, use_safetensors=True)
        except Exception as error:  # each library below has errors of its own for a bad file
            cause = str(error).strip().partition("\n")[0]
            raise AlframeError(
                f"The encoder {name!r} could not be loaded: {cause} "
                "Choose a model that has safetensors weights and needs no code of its own."
            ) from error
        depth = model.config.num_hidden_layers
        stacks = [part for part in model.modules() if isinstance(part, torch.nn.ModuleList) and len(part) == depth]
        if not stacks or model.config.is_encoder_decoder:
            raise AlframeError(f"{name!r} is not a plain stack of layers. Choose an encoder such as BERT or RoBERTa.")
        self._folder, self._stack, self._lock = folder, stacks[0], threading.Lock()
        self.width: int = model.config.hidden_size
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        # bfloat16 is three times as fast where the processor has it, and far slower where it is emulated.
        halved = torch.cuda.is_bf16_supported(False) if self.device == "cuda" else torch.cpu._is_avx512_bf16_supported()
        self.precision = "bfloat16" if halved else "float32"
        self._model = model.eval().to(self.device, getattr(torch, self.precision))
        marked = self._tokenizer("a", return_special_tokens_mask=True)
        word = marked["special_tokens_mask"].index(0)
        self._opening, self._closing = marked["input_ids"][:word], marked["input_ids"][word + 1 :]
        self.most_pieces = getattr(model.config, "max_position_embeddings", 512) - LENGTH_STEP - 4

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the weights and the vocabulary, the same wherever they were copied from."""
        digest = hashlib.sha256(repr(sorted(self._tokenizer.get_vocab().items())).encode())
        for path in sorted(self._folder.glob("*.safetensors")):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def checked_layers(self, layers: Sequence[int] | None) -> list[int]:
        depth = len(self._stack)
        if layers and not 1 <= min(layers) <= max(layers) <= depth:
            raise AlframeError(f"The encoder {self.name!r} has {depth} layers. Set `layers` from 1 to {depth}.")
        return sorted(set(layers or (-(-depth // 2), -(-3 * depth // 4))))

    def pieces(self, words: list[str]) -> list[list[int]]:
        """The pieces of each word: at least one, even for a word that the tokenizer drops."""
        if not words:
            return []
        texts = [" " + word[:500].encode(errors="replace").decode() for word in words]
        found = self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        space = self._tokenizer.convert_tokens_to_ids("▁")
        for word, pieces in zip(words, found, strict=True):
            if len(pieces) > 1 and pieces[0] == space and _is_unspaced(word[0]):
                del pieces[0]
            del pieces[PIECES_A_WORD // 2 : -PIECES_A_WORD // 2]
        return [pieces or [self._tokenizer.unk_token_id or 0] for pieces in found]

    def encode(self, windows: Sequence[Window], layers: list[int]) -> Iterator[tuple[Window, Floats]]:
        """Each window with its words' vectors, in no set order."""
        by_length = defaultdict(list)
        for window in windows:
            length = len(self._opening) + len(window.pieces) + len(self._closing)
            by_length[-(-length // LENGTH_STEP) * LENGTH_STEP].append(window)
        for length, alike in by_length.items():
            # A window's batch has a shape that depends on that window alone, so rounding cannot depend on other text.
            count = max(1, min(8, PIECES_A_BATCH[self.device] // length))
            for start in range(0, len(alike), count):
                batch = alike[start : start + count]
                with self._lock:  # the hooks that read the layers are shared
                    states = self._states(batch, layers, count, length)
                for window, row in zip(batch, states, strict=False):
                    sizes = window.sizes
                    sums = np.add.reduceat(row[len(self._opening) :][: sizes.sum()], sizes.cumsum() - sizes)
                    yield window, sums / sizes[:, None].astype(np.float32)

    def _states(self, windows: list[Window], layers: list[int], count: int, length: int) -> Floats:
        pieces = np.full((count, length), self._tokenizer.pad_token_id or 0)
        mask = np.zeros_like(pieces)
        mask[:, 0] = 1
        for row, window in enumerate(windows):
            marked = [*self._opening, *window.pieces, *self._closing]
            pieces[row, : len(marked)], mask[row, : len(marked)] = marked, 1
        inputs, states = {"input_ids": pieces, "attention_mask": mask}, []

        def keep(layer: object, given: object, output: Any) -> None:
            states.append((output[0] if isinstance(output, tuple) else output).float().view(count, length, -1))
            if len(states) == len(layers):
                raise _DeepEnough

        hooks = [self._stack[layer - 1].register_forward_hook(keep) for layer in layers]
        try:
            with torch.inference_mode(), suppress(_DeepEnough):
                self._model(**{name: torch.from_numpy(array).to(self.device) for name, array in inputs.items()})
        finally:
            for hook in hooks:
                hook.remove()
        return torch.stack(states).mean(dim=0).cpu().numpy()


def open_network(name: str, revision: str | None) -> Network:
    """The network, loaded once for as long as its files stay the same."""
    folder = _folder(name, revision)
    files = tuple((path.name, path.stat().st_mtime_ns, path.stat().st_size) for path in sorted(folder.iterdir()))
    return _loaded(name, folder, files)


@lru_cache(maxsize=2)
def _loaded(name: str, folder: Path, files: object) -> Network:
    return Network(name, folder)


def _is_unspaced(letter: str) -> bool:
    """Whether running text has no space before this letter, so that a piece for the space would be out of place."""
    return unicodedata.east_asian_width(letter) in "WF" or letter in ".,;:!?)"


def _folder(name: str, revision: str | None) -> Path:
    """The model's files: a folder as given, or else the copy on this machine, or else a download."""
    from huggingface_hub import snapshot_download

    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute():
        raise AlframeError(f"The encoder's folder {name} does not exist. Put the encoder's files there.")
    wanted = {"revision": revision, "allow_patterns": ["*.json", "*.txt", "*.model", "model*.safetensors"]}
    with suppress(Exception):
        folder = Path(snapshot_download(name, local_files_only=True, **wanted))
        if any(folder.glob("*.safetensors")):
            return folder
    try:
        return Path(snapshot_download(name, **wanted))
    except Exception as error:  # the hub's errors vary with its HTTP library
        cause = str(error).strip().partition("\n")[0]
        raise AlframeError(
            f"The encoder {name!r} is not a folder, and could not be downloaded: {cause} "
            "Check the name and the connection."
        ) from error
