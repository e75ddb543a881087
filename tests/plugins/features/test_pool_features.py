import unicodedata
from itertools import pairwise

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from alframe import Corpus, Loop
from alframe_plugins.features.parts import HEAD, SHAPE, SUFFIXES, TAIL, WORD, shifted, spell
from alframe_plugins.features.pool.algebra import Counts, group_means, ridge, singular_vectors
from alframe_plugins.features.pool.features import SUMMARY, PoolFeatures


@pytest.mark.parametrize(
    ("column", "word", "same", "other"),
    [
        (WORD, "Çay", "çAY", "cay"),
        (WORD, "José", unicodedata.normalize("NFD", "José"), "Jose"),
        (SHAPE, "IL-2", "CD-40", "Il-2"),
        (SHAPE, "大阪", "小", "カ"),
        (SHAPE, "भारत", "दिल्ली", "India"),
        (SUFFIXES[2], "kinase", "LIPASE", "kinases"),
        (HEAD, "anti-CD4", "Anti-x-y", "pro-CD4"),
        (TAIL, "anti-CD4", "x-y-cd4", "anti-CD8"),
    ],
)
def test_parts_of_words(column, word, same, other):
    first, second, third = spell([word, same, other])[:, column]
    assert first == second != third


def test_neighbours_end_with_the_sentence():
    corpus, values = Corpus.from_tokens([["a"] * 3, [], ["a"], ["a"] * 2]), np.arange(1, 7)
    assert shifted(corpus, values, 2).tolist() == [3, 0, 0, 0, 0, 0]
    assert shifted(corpus, values, -1).tolist() == [0, 1, 2, 0, 0, 5]


def test_the_algebra_agrees_with_lapack():
    rng = np.random.default_rng(0)
    matrix = (rng.normal(size=(200, 60)) * 0.8 ** np.arange(60)).astype(np.float32)
    ours, theirs = singular_vectors(scipy.sparse.csr_array(matrix), 5), np.linalg.svd(matrix)[2][:5]
    np.testing.assert_allclose(np.abs(theirs @ ours), np.eye(5), atol=1e-3)
    inputs, weights = (rng.random((200, 6)) < 0.3).astype(np.float32), rng.random(200).astype(np.float32)
    exact = np.linalg.solve(inputs.T * weights @ inputs + 2 * np.eye(6), inputs.T * weights @ matrix)
    np.testing.assert_allclose(ridge(scipy.sparse.csr_array(inputs), matrix, weights, 2, 1e-6), exact, atol=1e-4)


@given(st.integers(0, 999), st.integers(1, 90), st.booleans())
def test_counts_and_their_directions_equal_those_of_a_plain_array(seed, width, apart):
    rng, runs = np.random.default_rng(seed), np.array([0, 1, 1, 4, 200])
    columns, weights = rng.integers(-1, 300, (200, 3), np.int32), np.array([1, 0.5, 2])
    each = np.array([(columns[start:end, :, None] == np.arange(300)).sum(axis=0) for start, end in pairwise(runs)])
    each = each * weights[:, None]
    plain = np.sqrt(each.reshape(-1, 300) if apart else each.sum(axis=1))
    counts = Counts.of(columns, runs, 300, weights, power=0.5, apart=apart)
    np.testing.assert_allclose(counts.to_scipy().toarray(), plain, rtol=1e-5)

    table, origin = rng.normal(size=(300, width)).astype(np.float32), rng.normal(size=width)
    sums = plain @ table + origin
    added = counts.directions(table, 2, origin, out=np.ones(sums.shape, np.float32), add=True)
    np.testing.assert_allclose(added, 1 + 2 * sums / np.linalg.norm(sums, axis=1, keepdims=True), atol=1e-3)


@given(st.integers(0, 999), st.integers(1, 45))
def test_group_means_equal_those_of_each_group_in_turn(seed, width):
    rng = np.random.default_rng(seed)
    vectors, (groups, rows) = rng.normal(size=(5, 50)).astype(np.float32), rng.integers(-1, 5, (2, 400), np.int32)
    padded = np.vstack([vectors, np.zeros(50)])[:, :width]
    expected = [padded[rows[groups == group]].mean(axis=0) for group in range(5)]
    np.testing.assert_allclose(group_means(vectors[:, :width], groups, rows), expected, atol=1e-5)


def test_a_new_word_has_one_vector_in_each_document_and_a_pool_word_has_one_in_all():
    features = PoolFeatures()
    features.fit(Corpus.from_tokens([["Mira", "left"]]))
    text = Corpus.from_tokens([["Zork", "Mira", "zork"], ["ZORK", "Quux"], ["Zork", "mira"]], documents=[0, 0, 1])
    zork, mira, again, third, quux, elsewhere, mira_elsewhere = features.transform(text)[0].index.tolist()
    assert zork == again == third and mira == mira_elsewhere and len({zork, mira, quux, elsewhere}) == 4


def test_a_new_word_gets_the_vector_of_words_used_as_it_is(toy):
    features = PoolFeatures()
    features.fit(toy(400).corpus)
    new = [["yesterday", "Zork", "rode", "to", "Quux", "by", "train", "."], ["Mira", "Tartu"]]
    block = features.transform(Corpus.from_tokens(new))[0]
    zork, quux, mira, tartu = block.table[block.index[[1, 4, 8, 9]]]
    assert zork @ mira > zork @ tartu and quux @ tartu > quux @ mira


def test_an_abbreviation_takes_after_its_long_form_throughout_its_document(toy):
    features = PoolFeatures()
    features.fit(toy(50).corpus)
    text = Corpus.from_tokens([["the", "bridge", "(", "TB", ")", "fell"], ["TB"], ["TB"]], documents=[0, 0, 1])
    words, *_, long_forms, _ = features.transform(text)
    assert long_forms.index.tolist() == [-1, -1, -1, 0, -1, -1, 0, -1]
    assert long_forms.table.tolist() == [words.table[words.index[1], :SUMMARY].tolist()]


@pytest.mark.parametrize("sentences", [[["a"]], [[""], []], [["\ud800", "\0", "x" * 10_000]], [["same"] * 5000]])
def test_any_pool_will_do(sentences):
    loop = Loop(Corpus.from_tokens(sentences), ["X"])
    loop.teach(0, 0, 1, [(0, 1, "X")])
    assert [len(tags) for tags in loop.tagger().tag(Corpus.from_tokens([["new", "words"], []]))] == [2, 0]
    assert loop.predict().triples()[0] == (0, 1, "X")
