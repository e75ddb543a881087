import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import logsumexp

import alframe
from alframe import Block, FeatureMatrix, KeyIndex, Labels, Scheme, Spans
from alframe.testing.samples import sample
from alframe_plugins.crf import learner, likelihood
from alframe_plugins.crf.chains import ANYWHERE, FIRST, FORBIDDEN, LAST, Chains, valid_links
from alframe_plugins.crf.learner import CRF
from alframe_plugins.crf.likelihood import Likelihood, log_loss

SCHEMES = [Scheme.named("bioes", ["a"]), Scheme.named("io", ["a", "b"]), Scheme.named("plain", "abcdef")]
seeds = st.integers(0, 2**32 - 1)


def random_links(scheme, rng):
    valid = valid_links(scheme)
    return np.where(valid, rng.normal(size=valid.shape), FORBIDDEN).astype(np.float32)


def every_path(scheme, scores, links):
    """Each valid tagging of a sentence, with its log-weight."""
    paths = np.array(list(itertools.product(range(len(scheme)), repeat=len(scores))))
    if scheme.name == "bioes":
        letters = ["".join(scheme.tags[tag][0] for tag in path) for path in paths]
        paths = paths[[re.fullmatch("(O|S|BI*E)*", each) is not None for each in letters]]
    weights = (scores + links[ANYWHERE])[np.arange(len(scores)), paths].sum(axis=1, dtype=float)
    weights += links[paths[:, :-1], paths[:, 1:]].sum(axis=1) + links[FIRST, paths[:, 0]] + links[LAST, paths[:, -1]]
    return paths, weights


def random_features(lengths, rng):
    size = sum(lengths)
    dense = Block(rng.normal(size=(size, 2)), np.arange(size), {0: 1.0, 1: 0.5})
    flags = Block(np.arange(12).reshape(6, 2), rng.integers(6, size=size), {-1: 0.7, 0: 1.0})
    return FeatureMatrix([dense, flags], np.cumsum([0, *lengths]))


def spelling(corpus):
    return FeatureMatrix(alframe.Registry().create("features", "spelling").transform(corpus), corpus.sentence_offsets)


def partial_labels():
    """Of sentences of 6, 0, 7 and 3 words: known ranges, one that may hold a "b", and unknown words between."""
    labels = Labels.unknown(Scheme.named("bioes", ["a", "b"]), 16)
    labels.answer(slice(0, 4), Spans.of([(1, 3, "a")]).only(["a", "b"]))
    labels.answer(slice(8, 11), Spans.of([(8, 9, "a")]).only(["a", "b"]), among=["a"])
    labels.answer(slice(15, 16), Spans.of([(15, 16, "b")]).only(["a", "b"]))
    return labels


@given(st.sampled_from(SCHEMES), st.lists(st.integers(0, 4), min_size=1, max_size=3).filter(any), seeds)
def test_marginals_and_path_probabilities_agree_with_enumerating_every_path(scheme, lengths, seed):
    rng = np.random.default_rng(seed)
    features, columns, links, crf = random_features(lengths, rng), KeyIndex(), random_links(scheme, rng), CRF()
    matrix = features.rows(np.arange(len(features)), columns).to_csr()
    weights = rng.normal(size=(matrix.shape[1], len(scheme))).astype(np.float32)
    crf.restore({"columns": columns.keys(), "weights": weights, "links": links})

    marginals, tags, expected = [], [], []
    for start, end in itertools.pairwise(features.sentence_offsets):
        if start == end:
            expected.append(0)
            continue
        paths, logs = every_path(scheme, (matrix @ weights)[start:end], links)
        logs -= logsumexp(logs)
        marginals += list(np.tensordot(np.exp(logs), np.eye(len(scheme))[paths], 1))
        chosen = rng.integers(len(paths))
        tags += list(paths[chosen])
        expected.append(logs[chosen])
    np.testing.assert_allclose(crf.probabilities(features), marginals, atol=1e-5)
    np.testing.assert_allclose(crf.sentence_log_probabilities(features, np.array(tags)), expected, atol=1e-4)


@given(st.sampled_from(SCHEMES), st.integers(1, 4), seeds)
def test_the_loss_is_the_marginal_likelihood_of_the_paths_that_agree(scheme, length, seed):
    rng = np.random.default_rng(seed)
    scores, links = rng.normal(size=(length, len(scheme))).astype(np.float32), random_links(scheme, rng)
    paths, logs = every_path(scheme, scores, links)
    allowed = rng.random(scores.shape) < rng.choice([0, 0.5, 1], (length, 1))
    allowed[np.arange(length), rng.choice(paths)] = True
    agreeing = allowed[np.arange(length), paths].all(axis=1)
    loss = log_loss(Chains.of_sentences(np.array([0, length])), scores, links, allowed)[0]
    assert loss == pytest.approx(logsumexp(logs) - logsumexp(logs[agreeing]), abs=1e-4)


@pytest.mark.parametrize("reach", [0, 1, 10])
def test_the_gradient_agrees_with_finite_differences(reach):
    rng = np.random.default_rng(reach)
    function = Likelihood(random_features([6, 0, 7, 3], rng), partial_labels(), KeyIndex(), C=2.0, reach=reach)
    point = rng.normal(0, 0.3, len(function.point(np.empty((0, 0)), np.empty((0, 0))))).astype(np.float32)
    steps = 1e-2 * np.eye(len(point), dtype=np.float32)
    slopes = [(function(point + step)[0] - function(point - step)[0]) / 2e-2 for step in steps]
    gradient = function(point)[1]
    assert np.abs(gradient).max() > 1
    np.testing.assert_allclose(gradient, slopes, atol=2e-3)


def test_training_covers_only_the_words_within_reach_of_a_label():
    offsets = np.array([0, 6, 6, 13, 16, 1_000])
    tokens = likelihood._within_reach(partial_labels().taught(), offsets, 1)
    assert tokens.tolist() == [0, 1, 2, 3, 4, 7, 8, 9, 10, 11, 14, 15]
    chains = Chains.of_tokens(tokens, offsets)
    assert (chains.offsets.tolist(), chains.firsts.tolist(), chains.lasts.tolist()) == ([0, 5, 10, 12], [0], [11])
    assert Chains.of_tokens(np.arange(4, 8), offsets).offsets.tolist() == [0, 2, 4]


def test_it_reaches_the_minimum_that_scipy_finds():
    corpus = sample(12)
    labels = Labels.unknown(Scheme.named("bioes", corpus.spans.names), len(corpus.words))
    labels.answer(slice(None), corpus.spans)
    function = Likelihood(spelling(corpus), labels, KeyIndex(), C=1.0, reach=0)
    start = function.point(np.empty((0, 0)), np.empty((0, 0)))

    def in_float64(point):
        loss, gradient = function(point.astype(np.float32))
        return loss, gradient.astype(float)

    found = learner.minimise(function, start, 1e-6, 500)
    assert found.converged
    assert found.loss == pytest.approx(minimize(in_float64, start, jac=True, method="L-BFGS-B").fun, rel=1e-4)


def test_a_refit_starts_warm_and_the_cap_on_steps_warns(monkeypatch):
    corpus, steps, minimise = sample(60), [], learner.minimise
    features, crf = spelling(corpus), CRF()
    labels = Labels.unknown(Scheme.named("bioes", corpus.spans.names), len(corpus.words))
    labels.answer(slice(None), corpus.spans)
    monkeypatch.setattr(learner, "minimise", lambda *given: steps.append(minimise(*given)) or steps[-1])
    for _ in range(2):
        crf.fit(features, labels, np.random.default_rng(0))
    assert steps[1].steps <= steps[0].steps / 2
    monkeypatch.setattr(learner, "MOST_STEPS", 1)
    with pytest.warns(RuntimeWarning, match="did not converge"):
        crf.fresh().fit(features, labels, np.random.default_rng(0))


def test_transitions_reach_the_tagger():
    """The words are all alike, so only the order of the tags can be learned."""
    pool = alframe.Corpus.from_tokens([["x"] * 12] * 5)
    loop = alframe.Loop(pool, ["a", "b", "c"], "pos", {"features": ["spelling"]}, learner="crf")
    for sentence in range(5):
        loop.teach(sentence, 0, 12, [(i, i + 1, "abc"[i % 3]) for i in range(12)])
    assert loop.tagger().tag(alframe.Corpus.from_tokens([["x"] * 18])) == [list("abc" * 6)]


def test_a_long_sentence_with_extreme_scores_stays_finite():
    rng, scheme = np.random.default_rng(0), SCHEMES[0]
    scores = rng.normal(0, 1e3, (5_000, len(scheme))).astype(np.float32)
    allowed = np.eye(len(scheme), dtype=bool)[[scheme.tags.index(f"{p}-a") for p in "B" + "I" * 4_998 + "E"]]
    loss, errors, links = log_loss(
        Chains.of_sentences(np.array([0, 5_000])), scores, random_links(scheme, rng), allowed
    )
    assert 0 < loss < np.inf and np.abs(errors).max() <= 1.001 and np.isfinite(links).all()


@pytest.mark.slow
def test_on_full_labels_it_scores_at_least_what_crfsuite_does(shared, monkeypatch, request):
    pytest.importorskip("pycrfsuite")
    monkeypatch.syspath_prepend(request.config.rootpath / "tests" / "benchmarks")
    from bench_crf import compare

    *_, errors = compare("conll2003", "dev", "ner", "spelling", 600)
    assert errors.value <= errors.limit < 40


@pytest.mark.parametrize(
    ("function", "converged"),
    [
        (lambda point: (float("nan"), point), False),
        (lambda point: (float(point @ point), -2 * point), False),  # its gradient leads uphill
        (lambda point: (1.0, 1e-4 * point), True),  # as flat as float32 can tell
    ],
)
def test_a_search_that_finds_no_step_has_converged_only_where_the_loss_is_flat(function, converged):
    assert learner.minimise(function, np.ones(2, np.float32), 0, 50).converged == converged
