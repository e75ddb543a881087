"""The BERT family on ONNX Runtime, which is what a plain install runs."""

import json
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers import BertWordPieceTokenizer, Tokenizer

from alframe.arrays import Floats, Ints
from alframe_plugins.encoder.checkpoint import Checkpoint
from alframe_plugins.encoder.files import fingerprint, read_config, unloadable
from alframe_plugins.encoder.int8_layer import Int8Layer
from alframe_plugins.encoder.pieces import SPACE, word_pieces
from alframe_plugins.encoder.windows import SPARE_POSITIONS, Window

UNKNOWN_PIECES = ("<unk>", "[UNK]")


class OnnxNetwork:
    arithmetic = "int8"

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self._layers: dict[int, Int8Layer] = {}
        self._building = threading.Lock()
        config = read_config(name, folder)
        try:
            self.width: int = config["hidden_size"]
            self.depth: int = config["num_hidden_layers"]
            self.heads: int = config["num_attention_heads"]
            self.epsilon: float = config.get("layer_norm_eps", 1e-12)
            self.checkpoint = weights = Checkpoint(folder)
            self._words = weights.table("embeddings.word_embeddings.weight")
            positions = weights["embeddings.position_embeddings.weight"]
            first = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
            self._positions = positions[first:] + weights["embeddings.token_type_embeddings.weight"][0]
            self._gain, self._shift = weights["embeddings.LayerNorm.weight"], weights["embeddings.LayerNorm.bias"]
            self._tokenizer = _tokenizer(folder, len(self._words))
        except Exception as error:  # each library above has errors of its own for a bad file
            raise unloadable(name, error) from error
        self.most_pieces = len(positions) - SPARE_POSITIONS
        marked = self._tokenizer.encode("a")
        inner = [place for place, special in enumerate(marked.special_tokens_mask) if not special]
        self.opening, self.closing = marked.ids[: inner[0]], marked.ids[inner[-1] + 1 :]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.folder, self._tokenizer.get_vocab())

    def pieces(self, words: list[str]) -> list[list[int]]:
        def tokenize(texts: list[str]) -> list[list[int]]:
            return [self._tokenizer.encode(text, add_special_tokens=False).ids for text in texts]

        unknown = next(filter(None, map(self._tokenizer.token_to_id, UNKNOWN_PIECES)), 0)
        return word_pieces(words, tokenize, self._tokenizer.token_to_id(SPACE), unknown)

    def encode(self, windows: Sequence[Window], layers: list[int]) -> Iterator[tuple[Window, Floats]]:
        def vectors(window: Window) -> Floats:
            return self.word_vectors(window, self.states(window, max(layers)), layers)

        return zip(windows, on_all_cores(vectors, windows), strict=True)

    def states(self, window: Window, depth: int) -> list[Floats]:
        """The pieces as the first layer is given them, and after each layer up to `depth`."""
        states = [self.embedded(window.pieces)]
        for number in range(1, depth + 1):
            states.append(self.layer(number)(states[-1]))
        return states

    def word_vectors(self, window: Window, states: list[Floats], layers: list[int]) -> Floats:
        total = np.sum([states[number] for number in layers], axis=0)
        return window.word_means(total[len(self.opening) :]) / len(layers)

    def embedded(self, pieces: Ints) -> Floats:
        """What the first layer is given for these pieces, between the marks that open and close a text."""
        marked = np.array([*self.opening, *pieces, *self.closing])
        states = self._words[marked] + self._positions[: len(marked)]
        states -= states.mean(axis=1, keepdims=True)
        return states / np.sqrt(states.var(axis=1, keepdims=True) + self.epsilon) * self._gain + self._shift

    def layer(self, number: int) -> Int8Layer:
        """Layers count from 1. Each is built when it is first needed."""
        with self._building:
            if number not in self._layers:
                try:
                    self._layers[number] = Int8Layer(lambda name: self.weight(number, name), self.heads, self.epsilon)
                except Exception as error:
                    raise unloadable(self.name, error) from error
        return self._layers[number]

    def weight(self, layer: int, name: str) -> Floats:
        return self.checkpoint[f"encoder.layer.{layer - 1}.{name}"]


def _tokenizer(folder: Path, most_pieces: int) -> Tokenizer:
    if (folder / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    else:
        file = folder / "tokenizer_config.json"
        settings = json.loads(file.read_bytes()) if file.is_file() else {}
        options = {"lowercase": settings.get("do_lower_case", True), "strip_accents": settings.get("strip_accents")}
        tokenizer = Tokenizer.from_str(BertWordPieceTokenizer(str(folder / "vocab.txt"), **options).to_str())
    if tokenizer.get_vocab_size() > most_pieces:
        raise ValueError("its tokenizer has more pieces than its weights")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
    return tokenizer


def on_all_cores(work: Callable[[Window], Floats], windows: Sequence[Window]) -> Iterator[Floats]:
    """The results in order, with few windows in flight, so that an interruption is heard at once."""
    import loky

    limit = os.environ.get("OMP_NUM_THREADS", "")
    threads = min(int(limit) if limit.isdecimal() and int(limit) else loky.cpu_count(), len(windows))
    if threads <= 1:
        yield from map(work, windows)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Floats]] = deque()
        for window in windows:
            running.append(pool.submit(work, window))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)
