"""The features plugin: cached vectors, standardised on the pool and reduced to their principal components."""

import importlib.util
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from attrs import define, field, validators

from alframe import AlframeError, Block, Corpus, missing_extra
from alframe.arrays import Arrays, Floats, pack_strings, unpack_strings
from alframe.disk import cache_folder
from alframe_plugins.encoder.cache import VectorCache
from alframe_plugins.encoder.windows import Window, cut_windows

if TYPE_CHECKING:
    from alframe_plugins.encoder.network import Network

SAMPLE_WORDS = 50_000  # enough to learn the scales and axes
NEIGHBOUR_COMPONENTS = 96
MOST_IN_MEMORY = 2**26  # bytes; a larger table is mapped from a file


@define(eq=False)
class EncoderFeatures:
    """Frozen vectors from a Hugging Face encoder, named or in a folder. Needs the extra `encoder`.

    A word's vector is the mean over its pieces and over `layers` (by default, two at about half and three quarters of
    the depth). `window` counts pieces. `weight` and `neighbours` are the lengths of the word's vector and of those
    beside it. The cache on disk holds at most `cache_gb` gigabytes.
    """

    model: str = "FacebookAI/roberta-base"
    revision: str | None = None
    layers: list[int] | None = None
    window: int = field(default=190, validator=validators.ge(32))
    components: int = field(default=384, validator=validators.ge(1))
    weight: float = field(default=3.0, validator=validators.gt(0))
    neighbours: float = field(default=1.5, validator=validators.ge(0))
    cache_gb: float = field(default=10.0, validator=validators.gt(0))

    _source: tuple[str, str, str] = field(init=False)  # the model's name or full path, revision and fingerprint
    _mean: Floats = field(init=False)
    _projection: Floats = field(init=False)

    def __attrs_post_init__(self) -> None:
        if not all(map(_is_installed, ("torch", "transformers"))):
            raise missing_extra(f"The encoder {self.model!r}", "encoder")

    def fit(self, pool: Corpus) -> None:
        name = str(Path(self.model).resolve()) if Path(self.model).is_dir() else self.model
        network = _network(name, self.revision)
        self._source = (name, network.revision, network.fingerprint)
        windows = self._windows(network, pool)[:: -(-len(pool.words) // SAMPLE_WORDS)]
        found = {window.first: vectors for window, vectors in self._vectors(network, windows, "Encoding a sample")}
        sample = np.vstack([found[window.first] for window in windows], dtype=np.float32)
        self._mean, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 1e-4)
        sample = _unit((sample - self._mean) / spread)
        axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))[1][:, ::-1][:, : self.components]
        self._projection = (axes / spread[:, None]).astype(np.float32)

    def transform(self, corpus: Corpus) -> list[Block]:
        network, size = self._same_network(), len(corpus.words)
        table = _table(size, self._projection.shape[1])
        for window, vectors in self._vectors(network, self._windows(network, corpus), "Encoding"):
            table[window.first :][: len(vectors)] = _unit((vectors.astype(np.float32) - self._mean) @ self._projection)
        tokens = np.arange(size, dtype=np.int32)
        blocks = [Block(table, tokens, {0: self.weight})]
        if self.neighbours:
            leading = _table(size, min(NEIGHBOUR_COMPONENTS, table.shape[1]))
            leading[:] = table[:, :NEIGHBOUR_COMPONENTS]
            blocks.append(Block(leading, tokens, {-1: self.neighbours, 1: self.neighbours}))
        return blocks

    def save(self) -> Arrays:
        return {"source": pack_strings(list(self._source)), "mean": self._mean, "projection": self._projection}

    def restore(self, arrays: Arrays) -> None:
        name, revision, fingerprint = unpack_strings(arrays["source"])
        self._source, self._mean, self._projection = (name, revision, fingerprint), arrays["mean"], arrays["projection"]
        self._same_network()

    def _same_network(self) -> "Network":
        name, revision, fingerprint = self._source
        network = _network(name, revision or None)
        if network.fingerprint != fingerprint:
            raise AlframeError(
                f"The encoder {name!r} has other weights than this model was trained with. "
                "Put the original files back, or train the model again."
            )
        return network

    def _windows(self, network: "Network", corpus: Corpus) -> list[Window]:
        return cut_windows(corpus, network.pieces(corpus.vocabulary), min(self.window, network.most_pieces))

    def _vectors(self, network: "Network", windows: list[Window], doing: str) -> Iterator[tuple[Window, Floats]]:
        """Each window with its words' vectors: first those in the cache, then the rest, stored as they are made."""
        from tqdm import tqdm

        layers = network.checked_layers(self.layers)
        settings = f"{network.fingerprint} {layers} {network.device} {network.precision}"
        cache, missing = VectorCache(cache_folder("vectors"), settings, network.width, self.cache_gb * 1e9), []
        for window in windows:
            if (vectors := cache.get(window)) is None:
                missing.append(window)
            else:
                yield window, vectors
        words = sum(len(window.sizes) for window in missing)
        with tqdm(desc=doing, total=words, unit=" words", disable=None, delay=1, leave=False) as progress:
            for window, vectors in network.encode(missing, layers):
                yield window, cache.put(window, vectors)
                progress.update(len(vectors))


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False


def _network(name: str, revision: str | None) -> "Network":
    from alframe_plugins.encoder.network import open_network

    return open_network(name, revision)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _table(rows: int, columns: int) -> Floats:
    if 4 * rows * columns <= MOST_IN_MEMORY:
        return np.empty((rows, columns), np.float32)
    # Not the system's temporary folder, which may itself be in memory. The file lives as long as its mapping.
    with tempfile.TemporaryFile(dir=cache_folder("mapped")) as file:
        return np.memmap(file, np.float32, "w+", shape=(rows, columns))
