import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alframe import Block, Candidates, FeatureMatrix
from alframe.arrays import offsets_of
from alframe_plugins.similarity.dtw import Sequences, similarities
from alframe_plugins.similarity.spans import WarpingSimilarity
from alframe_plugins.svm.kernel_learner import KernelSVM

STRINGS = st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=6), min_size=1, max_size=12)


def naive(distances, one, other):
    table = np.full((len(one) + 1, len(other) + 1), np.inf)
    table[0, 0] = 0
    for i, a in enumerate(one):
        for j, b in enumerate(other):
            table[i + 1, j + 1] = distances[a, b] + min(table[i, j], table[i, j + 1], table[i + 1, j])
    return max(0, 1 - table[-1, -1] / min(len(one), len(other)))


def ours(distances, strings, queries):
    packed = [Sequences(np.concatenate(x), offsets_of([len(s) for s in x])) for x in (strings, queries)]
    out = np.full((len(strings), len(queries)), np.nan)
    for group, values in similarities(*packed, lambda words: distances[:, words]):
        out[:, group] = values
    return out


def bound(flags, words, learner=None):
    similarity = WarpingSimilarity()
    block = Block(np.array(flags), np.array(words), {-1: 1.0, 0: 1.0}, describes_word=True)
    similarity.bind(FeatureMatrix([block], np.array([0, len(words)])), learner)
    return similarity


@given(STRINGS, STRINGS, st.integers(0, 99))
def test_warping_equals_the_naive_recurrence(strings, queries, seed):
    distances = np.random.default_rng(seed).random((6, 6)) ** 2
    expected = [[naive(distances, one, other) for other in queries] for one in strings]
    np.testing.assert_allclose(ours(distances, strings, queries), expected, atol=1e-5)


def test_figure_3_3():
    """Oct 1 binding protein (rows) against NF kappa B binding protein. The thesis misprints the result as 0.4825."""
    distances = [[0.5, 0.5, 0.71, 0.25, 0.25], [1, 1, 0.67, 1, 1], [0.5, 0.5, 0.71, 0, 0.25], [0.5, 0.5, 0.71, 0.25, 0]]
    assert ours(np.array(distances), [[0, 1, 2, 3]], [[0, 1, 2, 3, 4]])[0, 0] == pytest.approx(0.5825)


def test_word_similarity_is_the_cosine_under_the_kernel():
    flags, tokens = [[1, 2, 3, 4], [1, 2, -1, -1], [9, -1, -1, -1]], np.arange(3)
    assert bound(flags, tokens).words(tokens[:1], tokens)[0] == pytest.approx([1, 2 / 8**0.5, 0])
    squared = bound(flags, tokens, KernelSVM(kernel="polynomial")).words(tokens[:1], tokens)[0]
    assert squared == pytest.approx([1, 3**2 / (5 * 3), 1 / (5 * 2)])


def test_density_is_the_mean_similarity_to_the_others():
    # Words a, a, b and c, where a and b are half alike and c is like neither.
    similarity = bound([[1, 2], [1, 3], [4, 5]], [0, 0, 1, 2])
    density = similarity.density(Candidates(np.arange(4), np.arange(1, 5)))
    assert density == pytest.approx([(1 + 0.5) / 3, (1 + 0.5) / 3, (0.5 + 0.5) / 3, 0], abs=1e-6)


@given(st.integers(0, 999))
def test_density_stays_exact_as_candidates_come_and_go(seed):
    rng = np.random.default_rng(seed)
    flags, words = np.array([rng.permutation(6)[:3] for _ in range(5)]), rng.integers(0, 5, 40)
    distances = 1 - np.array([[len({*a} & {*b}) / 3 for b in flags] for a in flags])
    similarity = bound(flags, words)
    for _ in range(4):
        starts = rng.integers(0, 37, rng.integers(2, 15))
        ends = starts + rng.integers(1, 4, len(starts))
        strings = [words[start:end] for start, end in zip(starts, ends, strict=True)]
        table = np.array([[naive(distances, one, other) for other in strings] for one in strings])
        expected = (table.sum(axis=1) - 1) / (len(strings) - 1)
        np.testing.assert_allclose(similarity.density(Candidates(starts, ends)), expected, atol=1e-4)
