import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alframe import Block, FeatureMatrix, KeyIndex, PluginError

OFFSETS = np.array([0, 1, 1, 6, 9, 300])
SIZE = 300


def random_matrix(rng):
    flags = np.array([rng.permutation(np.arange(-1, 12))[:3] for _ in range(7)])
    own_flags = rng.permuted(np.tile(np.arange(-1, 12), (SIZE, 1)), axis=1)[:, : rng.integers(1, 13)]
    index, shared = lambda: rng.integers(-1, 7, SIZE), rng.integers(-1, 7, SIZE).astype(np.int32)
    blocks = [
        Block(flags, shared, {-2: 0.5, 0: 1.0, 1: 2.0}),
        Block(rng.normal(size=(7, 5)), index(), {0: 1.5, 3: 0.25}),
        Block(flags[::-1], shared, {0: 0.3}),
        Block(flags, index()),
        Block(rng.normal(size=(7, rng.integers(1, 200))) / 8, index(), {-1: 0.5}),
        Block(own_flags, rng.integers(-1, SIZE, SIZE), {-100: 0.5, 0: 0.7, 2: 0.2}),
    ]
    return FeatureMatrix(blocks, OFFSETS)


def written_out(matrix):
    """Every token's vector, built a token at a time, with the flags' columns in an order of its own."""
    sentence, parts = np.repeat(range(len(OFFSETS) - 1), np.diff(OFFSETS)), []
    for block in matrix.blocks:
        for shift, weight in block.window.items():
            part = np.zeros((SIZE, 12 if block.has_flags else block.table.shape[1]))
            for t in range(SIZE):
                if 0 <= t + shift < SIZE and sentence[t + shift] == sentence[t] and block.index[t + shift] >= 0:
                    row = block.table[block.index[t + shift]]
                    part[t] = weight * (np.isin(np.arange(12), row) if block.has_flags else row)
            parts.append(part)
    return np.hstack(parts)


@given(st.integers(0, 999), st.integers(1, 75))
def test_products_equal_those_of_the_written_out_matrix(seed, outputs):
    rng, columns = np.random.default_rng(seed), KeyIndex()
    matrix = random_matrix(rng)
    plain, tokens = written_out(matrix), rng.permutation(SIZE)[:270]
    rows, coefficients = matrix.rows(tokens, columns), rng.normal(size=(270, outputs))
    weights = np.zeros((rows.shape[1], outputs), np.float32)
    rows.add_to(weights, coefficients)

    expected = plain @ plain[tokens].T @ coefficients
    np.testing.assert_allclose(matrix.dot(weights, columns), expected, atol=2e-2)
    np.testing.assert_allclose(rows.dot(weights), expected[tokens], atol=2e-2)
    np.testing.assert_allclose(rows.to_csr() @ weights, expected[tokens], atol=2e-2)
    np.testing.assert_allclose(rows.dots(rows[::9]), plain[tokens] @ plain[tokens[::9]].T, atol=1e-3)
    np.testing.assert_allclose(rows.squares(), (plain[tokens] ** 2).sum(axis=1), atol=1e-3)


def test_selected_sentences_keep_their_vectors():
    whole, columns = random_matrix(np.random.default_rng(0)), KeyIndex()
    part, expected = whole.select(np.array([0, 3])), whole.rows(np.array([0, 6, 7, 8]), columns).to_csr()
    assert (part.rows(np.arange(4), columns).to_csr() != expected).nnz == 0


def test_an_index_past_its_table_never_reaches_the_kernels():
    with pytest.raises(PluginError, match="rows of that table"):
        Block(np.zeros((2, 3)), np.array([0, 2]))
    with pytest.raises(PluginError, match="3 tokens"):
        FeatureMatrix([Block(np.zeros((2, 3)), np.array([0, 1]))], np.array([0, 3]))


@given(st.lists(st.integers(-2, 2**62) | st.integers(-2, 500), max_size=600))
def test_keys_are_numbered_as_a_dict_would(keys):
    index, numbers = KeyIndex(), {}
    expected = [numbers.setdefault(key, len(numbers)) if key >= 0 else -1 for key in keys]
    assert index.add(np.array(keys, np.int64)).tolist() == expected
    assert index.keys().tolist() == list(numbers)
    probes = np.arange(600)
    assert pickle.loads(pickle.dumps(index)).find(probes).tolist() == [numbers.get(key, -1) for key in range(600)]


def test_many_keys_are_found_among_many_absent_ones():
    keys = np.random.default_rng(0).choice(2**31, 200_000, replace=False).astype(np.int32)
    index = KeyIndex()
    index.add(keys[::2], 3 << 32)
    assert index.find(keys, 3 << 32).tolist() == [-1 if i % 2 else i // 2 for i in range(len(keys))]
    assert (index.find(keys) == -1).all()
