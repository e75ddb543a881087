"""The features plugin: cached vectors, standardised on the pool and reduced to their principal components."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from attrs import define, field, validators

from alframe import AlframeError, Block, Corpus, Document
from alframe.arrays import Arrays, Floats, pack_strings, unpack_strings
from alframe.disk import cache_folder
from alframe_plugins.encoder.files import pending_download
from alframe_plugins.encoder.network import RUNTIMES, Network, open_network
from alframe_plugins.encoder.reader import Reader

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

    reader: Reader = field(init=False)
    _mean: Floats = field(init=False)
    _projection: Floats = field(init=False)

    def downloads(self) -> list[str]:
        """What `fit` would fetch first, in words."""
        return list(filter(None, [pending_download(self.model, self.revision)]))

    @staticmethod
    def forget(documents: Sequence[Document], folder: Path) -> None:
        """Delete all stored vectors: a file does not tell its text, which any model may have read, split in any way."""
        for path in cache_folder("vectors").iterdir():
            path.unlink(missing_ok=True)

    def fit(self, pool: Corpus) -> None:
        is_folder = Path(self.model).is_dir()
        name = str(Path(self.model).resolve()) if is_folder else self.model
        network = open_network(name, self.revision, self.runtime)
        reader = self.reader = self._reader(network, "" if is_folder else network.folder.name, network.fingerprint)
        windows = reader.windows(network, pool)[:: -(-len(pool.words) // SAMPLE_WORDS)]
        found = {window.first: vectors for window, vectors in reader.vectors(network, windows, "Encoding a sample")}
        sample = np.vstack([found[window.first] for window in windows], dtype=np.float32)
        self._mean, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 1e-4)
        sample = _unit((sample - self._mean) / spread)
        axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))[1][:, ::-1][:, : self.components]
        self._projection = (axes / spread[:, None]).astype(np.float32)

    def transform(self, corpus: Corpus) -> list[Block]:
        return self._blocks(corpus, keep=True)

    def glance(self, corpus: Corpus) -> list[Block]:
        """The same, with nothing added to the cache."""
        return self._blocks(corpus, keep=False)

    def _blocks(self, corpus: Corpus, keep: bool) -> list[Block]:
        network, size = self.reader.network(), len(corpus.words)
        table = _table(size, self._projection.shape[1])
        for window, vectors in self.reader.vectors(network, self.reader.windows(network, corpus), "Encoding", keep):
            table[window.words] = _unit((vectors.astype(np.float32) - self._mean) @ self._projection)
        tokens = np.arange(size, dtype=np.int32)
        blocks = [Block(table, tokens, {0: self.weight})]
        if self.neighbours:
            leading = _table(size, min(NEIGHBOUR_COMPONENTS, table.shape[1]))
            leading[:] = table[:, :NEIGHBOUR_COMPONENTS]
            blocks.append(Block(leading, tokens, {-1: self.neighbours, 1: self.neighbours}))
        return blocks

    def save(self) -> Arrays:
        source = [self.reader.name, self.reader.revision, self.reader.fingerprint]
        strings = {"source": pack_strings(source), "runtime": pack_strings([self.runtime])}
        return strings | {"mean": self._mean, "projection": self._projection}

    def restore(self, arrays: Arrays) -> None:
        name, revision, fingerprint = unpack_strings(arrays["source"])
        self._mean, self._projection = arrays["mean"], arrays["projection"]
        # Release 0.1.0 named no runtime. Its models stay on PyTorch, so that their tags do not change.
        self.runtime = unpack_strings(arrays["runtime"])[0] if "runtime" in arrays else "torch"
        self.reader = self._reader(open_network(name, revision or None, self.runtime), revision, fingerprint)
        self.reader.network()  # which refuses other weights

    def _reader(self, network: Network, revision: str, fingerprint: str) -> Reader:
        depth = network.depth
        if self.layers and not 1 <= min(self.layers) <= max(self.layers) <= depth:
            raise AlframeError(f"The encoder {network.name!r} has {depth} layers. Set `layers` from 1 to {depth}.")
        layers = sorted(set(self.layers or (-(-depth // 2), -(-3 * depth // 4))))
        return Reader(network.name, revision, fingerprint, self.runtime, layers, self.window, self.cache_gb)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _table(rows: int, columns: int) -> Floats:
    if 4 * rows * columns <= MOST_IN_MEMORY:
        return np.empty((rows, columns), np.float32)
    # Not the system's temporary folder, which may itself be in memory. The file lives as long as its mapping.
    with tempfile.TemporaryFile(dir=cache_folder("mapped")) as file:
        return np.memmap(file, np.float32, "w+", shape=(rows, columns))
