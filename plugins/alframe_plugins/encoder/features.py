"""The features plugin: cached vectors, standardised on the pool and reduced to their principal components."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from attrs import define, field, validators

from alframe import AlframeError, Block, Corpus
from alframe.arrays import Arrays, Floats, pack_strings, unpack_strings
from alframe.disk import cache_folder
from alframe.progress import reporting
from alframe_plugins.encoder.cache import VectorCache
from alframe_plugins.encoder.files import pending_download
from alframe_plugins.encoder.network import RUNTIMES, Network, open_network
from alframe_plugins.encoder.windows import Window, cut_windows

SAMPLE_WORDS = 50_000  # enough to learn the scales and axes
NEIGHBOUR_COMPONENTS = 96
MOST_IN_MEMORY = 2**26  # bytes; a larger table is mapped from a file


@define(eq=False)
class EncoderFeatures:
    """Frozen vectors from a Hugging Face encoder, named or in a folder.

    A word's vector is the mean over its pieces and over `layers` (by default, two at about half and three quarters of
    the depth). `window` counts pieces. `weight` and `neighbours` are the lengths of the word's vector and of those
    beside it. The cache on disk holds at most `cache_gb` gigabytes. `runtime` is "onnx", "torch" or "auto".
    """

    model: str = "FacebookAI/roberta-base"
    revision: str | None = None
    layers: list[int] | None = None
    window: int = field(default=190, validator=validators.ge(32))
    components: int = field(default=384, validator=validators.ge(1))
    weight: float = field(default=3.0, validator=validators.gt(0))
    neighbours: float = field(default=1.5, validator=validators.ge(0))
    cache_gb: float = field(default=10.0, validator=validators.gt(0))
    runtime: str = field(default="auto", validator=validators.in_(RUNTIMES))

    _source: tuple[str, str, str] = field(init=False)  # the model's name or full path, revision and fingerprint
    _mean: Floats = field(init=False)
    _projection: Floats = field(init=False)

    def downloads(self) -> list[str]:
        """What `fit` would fetch first, in words."""
        return list(filter(None, [pending_download(self.model, self.revision)]))

    def fit(self, pool: Corpus) -> None:
        is_folder = Path(self.model).is_dir()
        name = str(Path(self.model).resolve()) if is_folder else self.model
        network = open_network(name, self.revision, self.runtime)
        self._source = (name, "" if is_folder else network.folder.name, network.fingerprint)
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
        strings = {"source": pack_strings(list(self._source)), "runtime": pack_strings([self.runtime])}
        return strings | {"mean": self._mean, "projection": self._projection}

    def restore(self, arrays: Arrays) -> None:
        name, revision, fingerprint = unpack_strings(arrays["source"])
        self._source, self._mean, self._projection = (name, revision, fingerprint), arrays["mean"], arrays["projection"]
        # Release 0.1.0 named no runtime. Its models stay on PyTorch, so that their tags do not change.
        self.runtime = unpack_strings(arrays["runtime"])[0] if "runtime" in arrays else "torch"
        self._same_network()

    def _same_network(self) -> Network:
        name, revision, fingerprint = self._source
        network = open_network(name, revision or None, self.runtime)
        if network.fingerprint != fingerprint:
            raise AlframeError(
                f"The encoder {name!r} has other weights than this model was trained with. "
                "Put the original files back, or train the model again."
            )
        return network

    def _windows(self, network: Network, corpus: Corpus) -> list[Window]:
        return cut_windows(corpus, network.pieces(corpus.vocabulary), min(self.window, network.most_pieces))

    def _vectors(self, network: Network, windows: list[Window], doing: str) -> Iterator[tuple[Window, Floats]]:
        """Each window with its words' vectors: first those in the cache, then the rest, stored as they are made."""
        layers = self._layers(network)
        settings = f"{network.fingerprint} {layers} {network.arithmetic}"
        cache, missing = VectorCache(cache_folder("vectors"), settings, network.width, self.cache_gb * 1e9), []
        for window in windows:
            if (vectors := cache.get(window)) is None:
                missing.append(window)
            else:
                yield window, vectors
        done = 0
        with reporting(doing, sum(len(window.sizes) for window in missing), "words") as report:
            for window, vectors in network.encode(missing, layers):
                yield window, cache.put(window, vectors)
                report(done := done + len(vectors))

    def _layers(self, network: Network) -> list[int]:
        depth = network.depth
        if self.layers and not 1 <= min(self.layers) <= max(self.layers) <= depth:
            raise AlframeError(f"The encoder {network.name!r} has {depth} layers. Set `layers` from 1 to {depth}.")
        return sorted(set(self.layers or (-(-depth // 2), -(-3 * depth // 4))))


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _table(rows: int, columns: int) -> Floats:
    if 4 * rows * columns <= MOST_IN_MEMORY:
        return np.empty((rows, columns), np.float32)
    # Not the system's temporary folder, which may itself be in memory. The file lives as long as its mapping.
    with tempfile.TemporaryFile(dir=cache_folder("mapped")) as file:
        return np.memmap(file, np.float32, "w+", shape=(rows, columns))
