"""A network together with the way that it reads text: its layers, its windows and its cache."""

from collections.abc import Iterator

from attrs import frozen

from alframe import AlframeError, Corpus
from alframe.arrays import Floats
from alframe.disk import cache_folder
from alframe.progress import reporting
from alframe_plugins.encoder.cache import VectorCache, rounded
from alframe_plugins.encoder.network import Network, open_network
from alframe_plugins.encoder.windows import Window, cut_windows


@frozen
class Reader:
    """Plain data, so that a model which holds it can be sent to another process."""

    name: str  # or a folder's full path
    revision: str  # empty for a folder
    fingerprint: str
    runtime: str
    layers: list[int]
    window: int
    cache_gb: float

    def network(self) -> Network:
        network = open_network(self.name, self.revision or None, self.runtime)
        if network.fingerprint != self.fingerprint:
            raise AlframeError(
                f"The encoder {self.name!r} has other weights than this model was trained with. "
                "Put the original files back, or train the model again."
            )
        return network

    def windows(self, network: Network, corpus: Corpus) -> list[Window]:
        return cut_windows(corpus, network.pieces(corpus.vocabulary), min(self.window, network.most_pieces))

    def cache(self, network: Network) -> VectorCache:
        settings = f"{network.fingerprint} {self.layers} {network.arithmetic}"
        return VectorCache(cache_folder("vectors"), settings, network.width, self.cache_gb * 1e9)

    def vectors(
        self, network: Network, windows: list[Window], doing: str, keep: bool = True
    ) -> Iterator[tuple[Window, Floats]]:
        """Each window with its words' vectors: first those in the cache, then the rest, which it may `keep` there."""
        cache, missing = self.cache(network), []
        for window in windows:
            if (vectors := cache.get(window)) is None:
                missing.append(window)
            else:
                yield window, vectors
        done, words = 0, sum(len(window.sizes) for window in missing)
        with reporting(doing, words, "words", disk=cache.room_for(words) * keep) as report:
            for window, vectors in network.encode(missing, self.layers):
                yield window, cache.put(window, vectors) if keep else rounded(vectors)
                report(done := done + len(vectors))
