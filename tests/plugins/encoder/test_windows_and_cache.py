"""The parts of the encoder that need no network."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from alframe import Corpus
from alframe_plugins.encoder.cache import VectorCache
from alframe_plugins.encoder.windows import Window, cut_windows

SENTENCES = st.lists(st.sampled_from(["1", "2", "3", "24"]), max_size=40)


@given(st.lists(st.lists(SENTENCES, min_size=1, max_size=6), min_size=1, max_size=4))
def test_windows_hold_every_token_once_within_its_document(documents):
    corpus = Corpus.from_tokens(
        [sentence for document in documents for sentence in document],
        documents=[number for number, document in enumerate(documents) for _ in document],
    )
    windows = cut_windows(corpus, [[7] * int(word) for word in corpus.vocabulary], most=32)
    assert [w.first + i for w in windows for i in range(len(w.sizes))] == list(range(len(corpus.words)))
    assert all(0 < len(w.pieces) == w.sizes.sum() <= 32 for w in windows)
    starts = {w.first for w in windows} | {len(corpus.words)}
    assert starts >= set(corpus.sentence_offsets[corpus.document_offsets].tolist())
    for i in range(len(corpus)):
        if sum(map(int, corpus.tokens(i))) <= 32:
            assert not starts & set(range(corpus.sentence_offsets[i] + 1, corpus.sentence_offsets[i + 1]))


def window(number):
    return Window(0, np.array([number, 1, 2]), np.array([1, 2]))


def test_the_cache_knows_its_settings_and_its_damage(tmp_path):
    cache = VectorCache(tmp_path, "one", 50, 1e6)
    stored = cache.put(window(0), np.random.default_rng(0).normal(size=(2, 50)))
    assert (cache.get(window(0)) == stored).all()
    assert cache.get(window(1)) is None and VectorCache(tmp_path, "other", 50, 1e6).get(window(0)) is None
    (path,) = tmp_path.iterdir()
    for damaged in (path.read_bytes()[:-1] + b"?", path.read_bytes()[:9], b""):
        path.write_bytes(damaged)
        assert cache.get(window(0)) is None


def test_the_cache_stays_within_its_limit(tmp_path):
    cache = VectorCache(tmp_path, "one", 50, 10_000)
    for number in range(200):
        cache.put(window(number), np.ones((2, 50)))
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 10_000
    assert cache.get(window(0)) is None and cache.get(window(199)) is not None
