import itertools
from collections import Counter

import numpy as np
import pytest
from attrs import evolve
from scipy.spatial.distance import cdist
from scipy.stats import entropy

import alframe
from alframe.testing.samples import sample
from alframe_plugins.baselines.committee import Committee, vote_entropies
from alframe_plugins.baselines.coreset import CoreSet, furthest_first
from alframe_plugins.baselines.uncertainty import MNLP, Entropy, LeastConfidence, Margin

POOL = sample(30)
RECIPE = {"features": ["spelling"]}
REGISTRY = alframe.Registry()


def names(kind):
    return [entry.name for entry in REGISTRY.entries(kind) if entry.distribution == "alframe"]


def teach(loop, sentences):
    for sentence in sentences:
        start, end = loop.pool.sentence_offsets[sentence : sentence + 2]
        loop.teach(sentence, 0, end - start, loop.pool.spans.touching(start, end).triples(start))


def context_of(learner, unit="sentence", pool=POOL, taught=(0, 2, 3), scheme="io"):
    seen, registry = [], alframe.Registry()

    class Spy:
        def score(self, context):
            seen.append(context)
            return np.zeros(len(context.candidates))

    registry.register("scorer", "spy", Spy)
    strategy, recipe = {"unit": unit, "scorers": ["spy"]}, RECIPE | {"scheme": scheme}
    loop = alframe.Loop(pool, POOL.spans.names, "ner", recipe, strategy, learner, registry=registry)
    teach(loop, taught)
    loop.query(1)
    return seen[0]


def slices(context):
    return [slice(*pair) for pair in zip(context.candidates.starts, context.candidates.ends, strict=True)]


@pytest.mark.parametrize("learner", names("learner"))
def test_every_learner_works_with_every_part_or_is_refused_by_name_at_the_start(learner):
    if learner == "sklearn":
        pytest.importorskip("sklearn")
    for kind, key in (("unit", "unit"), ("scorer", "scorers"), ("batcher", "batcher")):
        for name in names(kind):
            strategy = {"unit": "entity", "scorers": "info-min", key: name}
            try:
                loop = alframe.Loop(POOL, POOL.spans.names, "ner", RECIPE, strategy, learner, registry=REGISTRY)
            except alframe.PluginError as error:
                assert f"The {kind} {name!r} needs" in str(error) and repr(learner) in str(error)
                continue
            teach(loop, [0, 2])
            assert len(loop.query(4)) == 4


def test_the_svm_is_refused_probabilities_unless_given_a_temperature():
    with pytest.raises(alframe.PluginError, match="'mnlp' needs `probabilities`, which the learner 'svm'"):
        alframe.Loop(POOL, ["person"], recipe=RECIPE, strategy="mnlp")
    context = context_of("svm")
    expected = entropy(np.exp(context.scores / 0.5), axis=1)
    assert Entropy(0.5).score(context) == pytest.approx([expected[part].mean() for part in slices(context)], abs=1e-5)


@pytest.mark.parametrize("unit", ["sentence", "entity", "word"])
def test_uncertainty_follows_its_definitions_for_independent_words(unit):
    pytest.importorskip("sklearn")
    context = context_of("sklearn", unit)
    each = [context.learner.probabilities(context.features)[part].astype(float) for part in slices(context)]
    logs = [np.log(values.max(axis=1)) for values in each]
    assert LeastConfidence().score(context) == pytest.approx([-values.sum() for values in logs], abs=1e-4)
    assert MNLP().score(context) == pytest.approx([-values.mean() for values in logs], abs=1e-4)
    assert Entropy().score(context) == pytest.approx([entropy(values, axis=1).mean() for values in each], abs=1e-4)


def test_a_crf_gives_the_joint_probability_of_a_sentence():
    context = context_of("crf")
    joint = context.learner.sentence_log_probabilities(context.features, context.prediction.tags)
    scores = LeastConfidence().score(context)
    assert scores == pytest.approx(-joint[context.corpus.sentence_of[context.candidates.starts]])
    best = context.learner.probabilities(context.features).max(axis=1)
    assert scores != pytest.approx([-np.log(best[part]).sum() for part in slices(context)], abs=1e-3)


@pytest.mark.parametrize("scorer", [LeastConfidence(), MNLP(), Entropy()])
def test_with_no_labels_length_does_not_decide(scorer):
    assert np.ptp(scorer.score(context_of("crf", taught=(), scheme="bioes"))) == 0


def test_margin_is_the_gap_between_the_two_best_taggings():
    context = context_of("svm")
    gaps = []
    for part in slices(context)[:5]:
        totals = sorted(map(sum, itertools.product(*context.scores[part].tolist())))
        gaps.append(totals[-2] - totals[-1])
    assert Margin().score(context)[:5] == pytest.approx(gaps, abs=1e-4)


def test_vote_entropy_is_the_entropy_of_the_votes():
    votes = np.random.default_rng(0).integers(3, size=(5, 40))
    assert vote_entropies(votes) == pytest.approx([entropy(list(Counter(column).values())) for column in votes.T])


def test_a_committee_disagrees_on_what_few_labels_speak_for():
    pool = alframe.Corpus.from_tokens([*(["it", "rained", str(n)] for n in range(20)), ["Mira"], ["Miro"], ["it"]])
    context = context_of("svm", pool=evolve(pool, spans=alframe.Spans.of([(60, 61, "person")])), taught=range(21))
    scores = dict(zip(context.candidates.starts.tolist(), Committee(members=15).score(context), strict=True))
    assert scores[61] > 0 and scores[62] == 0


@pytest.mark.parametrize("centres", [0, 7])
def test_furthest_first_agrees_with_a_naive_version(centres):
    points = np.random.default_rng(0).normal(size=(30 + centres, 3))
    chosen = list(range(30, 30 + centres)) or [0]
    while len(chosen) < len(points):
        chosen.append(int(cdist(points, points[chosen]).min(axis=1).argmax()))
    assert list(furthest_first(points[:30], points[30:])) == chosen[centres:]


def test_a_core_set_covers_the_unlabelled_words_before_it_repeats_one():
    pool = alframe.Corpus.from_tokens([[word] for word in ["old", "Tartu", "17"] * 3])
    context = context_of("svm", "word", pool, taught=[0])
    context = evolve(context, candidates=alframe.Candidates(np.arange(1, 9), np.arange(2, 10)))
    picks = list(CoreSet().pick(context, np.array([2, 5, 0, 3, 6, 1, 4, 7])))
    assert {pool.tokens(pick + 1)[0] for pick in picks[:2]} == {"Tartu", "17"} and sorted(picks) == list(range(8))


def test_a_core_set_can_use_the_learners_vectors():
    class Line:
        def vectors(self, features, tokens):
            return tokens[:, None].astype(float)

    context = evolve(context_of("svm", "word", taught=[0]), learner=Line())
    furthest = next(CoreSet(vectors="learner").pick(context, np.arange(len(context.candidates))))
    assert context.candidates.starts[furthest] == context.candidates.starts.max()
    with pytest.raises(alframe.PluginError, match="'core-set' needs `vectors`"):
        alframe.Loop(POOL, ["person"], recipe=RECIPE, strategy="core-set", options={"vectors": "learner"})
