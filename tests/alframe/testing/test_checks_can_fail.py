"""Each check, shown a plugin with the fault that it looks for."""

import itertools
import re

import numpy as np
import pytest
from attrs import evolve

import alframe
from alframe import Block, Candidates, testing

REGISTRY = alframe.Registry()
CALLS = itertools.count()


def altered(kind, name, **methods):
    """A built-in with other methods. Each gets the sound plugin first."""

    class Altered:
        def __init__(self):
            self.sound = REGISTRY.create(kind, name)

    for method in {*methods, *(each for each in dir(Altered().sound) if not each.startswith("_"))}:
        if method in methods:
            setattr(Altered, method, lambda self, *given, method=method: methods[method](self.sound, *given))
        else:
            setattr(Altered, method, property(lambda self, method=method: getattr(self.sound, method)))
    return kind, Altered


def svm(**methods):
    return altered("learner", "svm", **methods)


def relabelling(change):
    return svm(fit=lambda svm, features, labels, rng: svm.fit(features, evolve(labels, codes=change(labels)), rng))


def part(kind, method, function, **members):
    return kind, type("Part", (), {method: staticmethod(function), **members})


def scorer(function, **members):
    return part("scorer", "score", function, **members)


def features(table):
    return altered("features", "spelling", transform=lambda _, corpus: [Block(table(corpus), corpus.words)])


def zeros(context):
    return np.zeros(len(context.candidates))


def keeps_first_labels():
    first = []

    def fit(svm, features, labels, rng):
        first[:] = first if first and first[0] is svm and labels.known.all() else [svm, labels]
        svm.fit(features, first[1], rng)

    return svm(fit=fit)


FAULTS = {
    "fits_with_no_labels_or_one_tag`: ValueError": svm(fit=lambda svm, features, labels, rng: labels.taught().max()),
    "its scores have shape": svm(scores=lambda svm, features: svm.scores(features)[:, 1:]),
    "NaN or an infinite": svm(scores=lambda svm, features: svm.scores(features) * np.nan),
    "it changed labels.codes": svm(fit=lambda svm, *given: (svm.fit(*given), given[1].codes.fill(0))),
    "learns_in_every_scheme": svm(scores=lambda svm, features: -svm.scores(features)),
    "tells_unknown_from_outside": relabelling(lambda labels: np.maximum(labels.codes, 0)),
    "respects_labels_that_allow": relabelling(lambda labels: labels.codes * (labels.codes < len(labels.scheme))),
    "follows_corrected_labels": keeps_first_labels(),
    "scores_any_corpus": svm(scores=lambda svm, features: svm.scores(features) * len(features)),
    "fits_the_same_for_a_seed": svm(fit=lambda svm, *given: svm.fit(*given[:2], np.random.default_rng(next(CALLS)))),
    "`probabilities` is not": svm(probabilities=lambda svm, features: svm.scores(features)),
    "`sentence_log_probabilities`": svm(sentence_log_probabilities=lambda svm, features, tags: np.ones(30)),
    "`kernel_function`": svm(kernel_function=lambda svm, dots, squares, other_squares: dots * squares),
    "`vectors` does not": svm(vectors=lambda svm, features, tokens: svm.scores(features)),
    "`support_vectors` names": svm(support_vectors=lambda svm: [10**6]),
    "`fresh`": svm(fresh=lambda svm: svm),
    "not a named array": svm(save=lambda svm: {"model": np.array([svm])}),
    "a restored learner": svm(save=lambda svm: svm.save() | {"weights": 2 * svm.save()["weights"]}),
    "no method `score`": part("scorer", "scores", zeros),
    "`needs` is 'fresh'": scorer(zeros, needs="fresh"),
    "not listed in the plugin's `needs`": scorer(lambda context: context.learner.fresh() and zeros(context)),
    "No installed learner offers": scorer(zeros, needs=["attention"]),
    "gave NaN": scorer(lambda context: zeros(context) + (1 if context.labels.known.any() else np.nan)),
    "it changed context.prediction.margins": scorer(lambda c: c.prediction.margins.fill(7) or zeros(c)),
    "two runs differ": scorer(lambda context: zeros(context) + next(CALLS)),
    "led to no question": part("unit", "candidates", lambda context: Candidates(*np.zeros((2, 0), int))),
    "not within one sentence": part("unit", "candidates", lambda context: Candidates([0], [len(context.askable)])),
    "did not rank distinct": part("combiner", "combine", lambda context, scores: scores["random"]),
    "it changed scores['random']": part("combiner", "combine", lambda context, scores: scores["random"].fill(0) or [0]),
    "picked a candidate twice": part("batcher", "pick", lambda context, ranking: itertools.cycle(ranking)),
    "not in the ranking": part("batcher", "pick", lambda context, ranking: range(len(context.candidates))),
    "not a sentence or None": part("stopping", "reason", lambda context: False),
    "varies with the corpus": features(lambda corpus: np.eye(len(corpus.vocabulary))),
    "an infinite feature": features(lambda corpus: np.full((len(corpus.vocabulary), 1), np.inf)),
    "describes_each_document_by_itself": features(lambda corpus: np.arange(len(corpus.vocabulary))[:, None]),
    "outside 0 to 1": altered("similarity", "dtw", words=lambda sound, *given: 2 * sound.words(*given)),
    "`density` is not": altered("similarity", "dtw", density=lambda sound, spans: np.ones(len(spans))),
    "`keys` is equal": altered("similarity", "dtw", keys=lambda sound, spans: np.zeros(len(spans))),
    "a finite time above 0": altered("cost", "pace", seconds=lambda sound, work: 3.0 * work.corrections),
    "tokens that are out of order": altered("splitter", "spaces", split=lambda sound, text: ([[0, 1]], [0, 1])),
    "did not give Guesses": altered("guesser", "words", guess=lambda sound, corpus: []),
    "no scorer named 'absent'": ("strategy", lambda: {"unit": "word", "scorers": "absent"}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found(fault):
    with pytest.raises(AssertionError, match=re.escape(fault)):
        testing.check(*FAULTS[fault])


def test_features_that_forget_the_pool_when_saved_are_found():
    class Forgetful:
        size = 0

        def fit(self, pool):
            self.size = len(pool)

        def transform(self, corpus):
            return [Block(np.full((1, 1), float(self.size)), np.zeros(len(corpus.words), int))]

        def save(self):
            return {}

        def restore(self, arrays):
            pass

    with pytest.raises(AssertionError, match="restored features differ"):
        testing.check_features(Forgetful)


def test_sound_plugins_pass_with_their_options_and_a_learner_of_their_own():
    testing.check(*svm())
    testing.check_scorer(REGISTRY.entry("scorer", "entropy").factory, temperature=0.5)
    with_vectors = svm(vectors=lambda svm, features, tokens: svm.scores(features)[tokens])[1]
    testing.check_plugin("batcher", "core-set", {"vectors": "learner"}, learner=with_vectors)
    with pytest.raises(alframe.PluginError, match="has no option 'typo'"):
        testing.check_plugin("batcher", "core-set", {"typo": 1})
