import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import alframe
from alframe import testing
from alframe.testing.samples import sample
from alframe_plugins.scikit import adapt, named

pytest.importorskip("sklearn")
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

POOL = sample(60)
RECIPE = {"features": ["spelling"]}


def taught(**settings):
    loop = alframe.Loop(POOL, POOL.spans.names, recipe=RECIPE, **settings)
    loop.teach_pool()
    return loop


def f1(tagger):
    return alframe.score(POOL.spans, tagger.predict(POOL)).f1


@pytest.mark.parametrize(
    ("classifier", "parameters"),
    [
        ("LinearSVC", {}),
        ("RidgeClassifier", {"fit_intercept": False}),
        ("SVC", {"kernel": "linear"}),
        ("SGDClassifier", {"loss": "log_loss"}),
        ("RandomForestClassifier", {"n_estimators": 5}),
        ("KNeighborsClassifier", {}),
        ("GaussianNB", {}),
    ],
)
def test_classifiers_of_every_sort_conform(classifier, parameters):
    testing.check_learner(named, classifier=classifier, parameters=parameters)


def test_boosting_is_given_as_an_object_which_stays_unfitted():
    model = HistGradientBoostingClassifier(max_iter=8, min_samples_leaf=2, learning_rate=0.3, early_stopping=True)
    with threadpool_limits(1):
        loop = alframe.Loop(POOL, POOL.spans.names, recipe=RECIPE, strategy="mnlp", learner=model)
        assert len(loop.query(3)) == 3
        loop.teach_pool()
        assert f1(loop.tagger()) > 0.9
    assert not hasattr(model, "classes_") and model.random_state is None


@pytest.mark.parametrize("labels", [["person"], ["person", "place"]])
@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_probabilities_are_the_classifiers_own(labels, wrap):
    features = alframe.FeatureMatrix(
        alframe.Registry().create("features", "spelling").transform(POOL), POOL.sentence_offsets
    )
    known = alframe.Labels.unknown(alframe.Scheme.named("io", labels), len(features))
    known.answer(slice(None), POOL.spans.only(labels))
    learner = adapt(wrap(LogisticRegression()))
    learner.fit(features, known, np.random.default_rng(0))
    matrix = features.rows(known.taught(), alframe.KeyIndex()).to_csr().astype(float)
    expected = LogisticRegression().fit(matrix, known.codes).predict_proba(matrix)
    np.testing.assert_allclose(learner.probabilities(features), expected, atol=1e-4)


def test_a_linear_model_is_saved_and_any_other_is_refused(tmp_path):
    tagger = taught(learner="sklearn", options={"parameters": {"C": 10}}).tagger()
    tagger.save(tmp_path / "model")
    assert f1(tagger) > 0.9 and alframe.load(tmp_path / "model").tag(POOL) == tagger.tag(POOL)
    for settings in (
        {"learner": "sklearn", "options": {"classifier": "DecisionTreeClassifier"}},
        {"learner": make_pipeline(MaxAbsScaler(), LogisticRegression())},
    ):
        with pytest.raises(alframe.AlframeError, match=r"sklearn|Pipeline|Classifier"):
            taught(**settings).tagger().save(tmp_path / "other")
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classifier": "LinearSVM"}, "Did you mean 'LinearSVC'"),
        ({"classifier": "this.s"}, "has no classifier 'this.s'"),
        ({"classifier": "LinearRegression"}, "has no classifier"),
        ({"classifier": "VotingClassifier"}, "estimators"),
        ({"parameters": {"CC": 1}}, "CC"),
        ({"parameters": 3}, "cannot take parameters=3"),
    ],
)
def test_a_name_finds_only_scikit_learns_classifiers(options, message):
    with pytest.raises(alframe.PluginError, match=message):
        taught(learner="sklearn", options=options)
    assert "this" not in sys.modules


@pytest.mark.parametrize("model", [LinearRegression(), LogisticRegression, object()])
def test_what_is_no_classifier_is_refused(model):
    with pytest.raises(alframe.PluginError, match="is not a learner"):
        taught(learner=model)


def test_a_classifier_without_probabilities_is_refused_by_a_scorer_that_needs_them():
    with pytest.raises(alframe.PluginError, match=r"scorer 'entropy' needs `probabilities`.*'sklearn'"):
        taught(learner="sklearn", strategy="entropy", options={"classifier": "LinearSVC"})


def test_without_the_extra_it_says_which_to_install():
    code = "import sys, alframe; sys.modules['sklearn'] = None; alframe.Registry().create('learner', 'sklearn')"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "PluginError: The learner 'sklearn' needs the 'sklearn' extra" in result.stderr
