"""The formulas of the thesis's chapters 3 and 4, on examples small enough to work out on paper."""

from itertools import islice

import numpy as np
import pytest
from attrs import evolve

import alframe
from alframe import Block, Candidates, Context, Corpus, FeatureMatrix, Labels, Scheme, Spec

REGISTRY = alframe.Registry()
# Two families of words, and a loner. Within a family the cosine is 3/4 or 1/2, and "a1" is the centre of its own.
FLAGS = {"a1": [1, 2, 3, 4], "a2": [1, 2, 3, 5], "a3": [2, 3, 4, 6], "b1": [7, 8, 9, 10], "b2": [7, 8, 9, 11]}
FLAGS["loner"] = [20, 21, 22, 23]


def make(kind, name, **options):
    return REGISTRY.create(kind, Spec(name, options))


def context_of(words, decisions=None, size=2, seed=0):
    """One sentence, a binary model with these decision values, and each word as a candidate."""
    corpus = Corpus.from_tokens([words])
    table = np.array([FLAGS.get(word, [0, -1, -1, -1]) for word in corpus.vocabulary])
    features = FeatureMatrix([Block(table, corpus.words)], corpus.sentence_offsets)
    labels, similarity = Labels.unknown(Scheme.named("io", ["X"]), len(words)), make("similarity", "dtw")
    scores = np.column_stack([np.zeros(len(words)), decisions or np.zeros(len(words))])
    similarity.bind(features, None)
    return Context(
        corpus=corpus,
        features=features,
        labels=labels,
        learner=None,
        scores=scores,
        prediction=alframe.decode(scores, corpus.sentence_offsets, labels),
        similarity=similarity,
        cost=alframe.Registry().create("cost", "pace"),
        rng=np.random.default_rng(seed),
        askable=np.ones(len(words), bool),
        size=size,
        candidates=Candidates(np.arange(len(words)), np.arange(len(words)) + 1),
    )


def picked(batcher, context):
    words = context.corpus.tokens(0)
    return [words[i] for i in islice(batcher.pick(context, np.arange(len(words))), context.size)]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("info-avg", {}, [1 - (0.2 + 1 + 0.6) / 3, 0]),
        ("info-min", {}, [1 - 0.2, 0]),
        ("info-inclrate", {}, [2 / 3, 0]),
        ("info-inclrate", {"alpha": 0.5}, [1 / 3, 0]),
    ],
)
def test_informativeness(name, options, expected):
    context = context_of(list("uvwxy"), [0.2, 1.7, 0.6, -0.1, 1.0])
    context = evolve(context, candidates=make("unit", "entity").candidates(context))
    assert (context.candidates.starts.tolist(), context.candidates.ends.tolist()) == ([0, 4], [3, 5])
    assert make("scorer", name, **options).score(context) == pytest.approx(expected)


def test_too_few_entities_are_made_up_with_the_nearest_words():
    context = context_of(list("stuvwxy"), [-3, 0.5, -0.2, -0.9, -0.1, -2, -0.4], size=2)
    assert sorted(make("unit", "entity").candidates(context).starts) == [1, 2, 3, 4, 6]


def test_linear_combination_normalises_then_weighs():
    # Scaled, info is 1, 0.5, 0 and density is 0, 0.9, 1. At 0.6 the sums are 0.6, 0.66 and 0.4.
    scores = {"info": np.array([0.9, 0.5, 0.1]), "density": np.array([0.10, 0.19, 0.20])}
    order = {b: make("combiner", "linear", balance=b).combine(None, scores).tolist() for b in (0.6, 1, 0)}
    assert order == {0.6: [1, 0, 2], 1: [0, 1, 2], 0: [2, 1, 0]}


def test_automatic_balance_trusts_doubt_more_as_it_gets_rarer():
    scores = {"info": np.array([0.9, 0.5, 0.1]), "density": np.array([0.10, 0.19, 0.20])}
    combiner = make("combiner", "linear", balance="auto")
    firsts = [combiner.combine(context_of(list("abc"), f), scores)[0] for f in ([0.1, 0.1, 0.1], [0.1, 2, 2])]
    assert firsts == [1, 0]


def test_top_m_keeps_the_most_informative():
    assert make("combiner", "top-m", m=2).combine(None, {"info": np.array([0.1, 0.9, 0.5])}).tolist() == [1, 2]


def test_local_diversity_skips_the_alike_then_relaxes():
    # The 10 pairs have similarities 3/4, 3/4, 1/2 and 3/4, so beta starts at 0.275, and later passes 1/2 before 3/4.
    context = context_of(["a2", "a1", "b1", "b2", "a3"], size=5)
    assert picked(make("batcher", "threshold"), context) == ["a2", "b1", "a3", "a1", "b2"]
    assert picked(make("batcher", "threshold", beta=0.8), context) == ["a2", "a1", "b1", "b2", "a3"]


@pytest.mark.parametrize("seed", range(3))
def test_global_diversity_picks_each_clusters_centre(seed):
    context = context_of(["a2", "b1", "a1", "b2", "a3", "b2"], seed=seed)
    assert sorted(picked(make("batcher", "medoids"), context)) == ["a1", "b2"]


def test_clusters_gives_each_familys_centre_before_an_outlier():
    context = context_of(["loner", "a2", "a1", "a1", "a3", "b1", "b2", "b2"], size=8)
    assert picked(make("batcher", "clusters"), context)[:3] == ["a1", "b2", "loner"]


@pytest.mark.parametrize("seed", range(5))
def test_each_centre_adds_as_much_as_any_other_would(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    for number in range(15):
        monkeypatch.setitem(FLAGS, f"w{number}", rng.choice(10, 4, replace=False))
    context = context_of([f"w{number}" for number in rng.integers(15, size=40)])
    similarities = context.similarity.spans(context.candidates, context.candidates)
    centres = list(make("batcher", "clusters").pick(context, np.arange(40)))
    assert len(centres) == len(context.corpus.vocabulary)
    for count, centre in enumerate(centres):
        totals = [similarities[:, [*centres[:count], other]].max(axis=1).sum() for other in range(40)]
        assert totals[centre] == pytest.approx(max(totals))


def test_coverage_prefers_words_that_stand_for_others_and_spreads_out():
    context = context_of(["loner", "a2", "a3", "a1", "b1", "b2", "a1"], size=7)
    batch = picked(make("batcher", "coverage", sharpness=1.0), context)
    assert batch[:3] == ["a1", "b1", "loner"] and len(batch) == len(set(batch)) == 6


def test_coverage_keeps_asking_about_strange_words_that_the_model_is_sure_of():
    words = [f"doubtful{i}" for i in range(60)] + [f"strange{i}" for i in range(60)]
    context = context_of(words, [0.1] * 60 + [-5] * 60, size=30)
    batches = [picked(make("batcher", "coverage", breadth=2, explore=share), context) for share in (0.0, 0.2)]
    assert [any("strange" in word for word in batch) for batch in batches] == [False, True]


def test_window_doubt_counts_the_neighbours_and_the_cost():
    context = context_of(list("uvwxy"), [0.0, 0.0, 50, 50, 50])
    values = make("scorer", "window-doubt").score(evolve(context, candidates=Candidates([0, 1, 4], [1, 2, 5])))
    assert values == pytest.approx([(1 + 0.5) / 4, (1 + 0.5) / 5, 0.5 / 4])
