import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, LinearSVC

from alframe import KeyIndex
from alframe_plugins.svm.examples import ArrayExamples
from alframe_plugins.svm.kernels import Kernel
from alframe_plugins.svm.multiclass import solve_multiclass
from alframe_plugins.svm.smo import solve_binary

DEFINITE = {"linear": "linear", "polynomial": "poly", "rbf": "rbf"}
SETTINGS = {"gamma": 0.3, "degree": 2, "coef0": 1.0}


def problem(seed, size, classes=2):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(size, 4)).round(1)
    inputs[size // 2] = inputs[0]  # twins make a pair with no curvature
    labels = (inputs @ rng.normal(size=(4, classes)) + rng.normal(size=(size, classes))).argmax(axis=1)
    labels[:classes] = range(classes)
    return inputs, labels if classes > 2 else 2.0 * labels - 1


def gram(inputs, name):
    return pairwise_kernels(inputs, metric=DEFINITE.get(name, name), filter_params=True, **SETTINGS)


def assert_optimal(solution, matrix, signs, C, slack):
    alphas, margins = solution.coefficients * signs, signs * (matrix @ solution.coefficients + solution.bias)
    assert solution.converged and abs(solution.coefficients.sum()) < 1e-8
    assert ((alphas >= 0) & (alphas <= C)).all()
    assert (margins[alphas < C] >= 1 - slack).all() and (margins[alphas > 0] <= 1 + slack).all()


@given(st.sampled_from([*DEFINITE, "sigmoid"]), st.integers(0, 999), st.integers(2, 60), st.sampled_from([0.05, 1, 20]))
def test_meets_the_optimality_conditions(name, seed, size, C):
    inputs, signs = problem(seed, size)
    solution = solve_binary(ArrayExamples(inputs), signs, Kernel(name, gamma=0.3), C, 1e-3)
    assert_optimal(solution, gram(inputs, name), signs, C, 2e-3)


@pytest.mark.parametrize("name", DEFINITE)
@pytest.mark.parametrize("size", [40, 1500])
def test_agrees_with_libsvm(name, size):
    inputs, signs = problem(1, size)
    ours, matrix = solve_binary(ArrayExamples(inputs), signs, Kernel(name, gamma=0.3), 1.0, 1e-4), gram(inputs, name)
    theirs = SVC(kernel=DEFINITE[name], tol=1e-5, **SETTINGS).fit(inputs, signs)
    coefficients = np.zeros(size)
    coefficients[theirs.support_] = theirs.dual_coef_[0]
    objectives = [a @ signs - a @ matrix @ a / 2 for a in (ours.coefficients, coefficients)]
    assert objectives[0] == pytest.approx(objectives[1], rel=1e-5)
    np.testing.assert_allclose(matrix @ ours.coefficients + ours.bias, theirs.decision_function(inputs), atol=1e-2)


@pytest.mark.parametrize("name", DEFINITE)
def test_windows_of_words_train_as_their_written_out_matrix_does(toy, name):
    pool = toy(60)
    loop = pool.loop()
    pool.teach(loop, range(60))
    rows = loop.tagger().features.transform(pool.corpus).rows(loop.labels.taught(), KeyIndex())
    signs = np.where(loop.labels.codes > 0, 1.0, -1.0)
    solution = solve_binary(rows, signs, Kernel(name, gamma=0.3), 0.5, 1e-3)
    assert_optimal(solution, gram(rows.to_csr().toarray().astype(float), name), signs, 0.5, 3e-3)


def test_a_warm_start_saves_steps_even_after_examples_leave():
    inputs, signs = problem(2, 600)
    kernel = Kernel("rbf", gamma=0.3)
    start = np.append(solve_binary(ArrayExamples(inputs[:590]), signs[:590], kernel, 1.0, 0.01).coefficients, [0] * 10)
    cold, warm = (solve_binary(ArrayExamples(inputs[5:]), signs[5:], kernel, 1.0, 0.01, s) for s in (None, start[5:]))
    assert_optimal(warm, gram(inputs[5:], "rbf"), signs[5:], 1.0, 0.011)
    assert warm.steps < cold.steps


@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_one_class_alone_is_predicted_everywhere(sign):
    assert solve_binary(ArrayExamples(np.eye(3)), np.full(3, sign), Kernel(), 1.0).bias == sign


def solve_classes(inputs, costs, kinship, C):
    mass, weights = C * (costs == 0), np.zeros((inputs.shape[1], costs.shape[1]))
    report = solve_multiclass(ArrayExamples(inputs), costs, kinship, mass, weights, 1e-4, np.random.default_rng(0))
    assert report.converged
    return mass, weights


def test_many_classes_agree_with_liblinear():
    inputs, labels = problem(3, 300, classes=4)
    _, weights = solve_classes(inputs, 1.0 - np.eye(4)[labels], np.eye(4), 0.1)
    theirs = LinearSVC(C=0.1, multi_class="crammer_singer", fit_intercept=False, tol=1e-6).fit(inputs, labels)
    np.testing.assert_allclose(weights, theirs.coef_.T, atol=0.02)


@given(st.integers(0, 999), st.integers(4, 40))
def test_many_classes_close_the_duality_gap_with_kinship_and_open_labels(seed, size):
    inputs, labels = problem(seed, size, classes=3)
    true, kinship = np.eye(3)[labels], np.array([[1, 0, 0], [0, 1, 0.4], [0, 0.4, 1]])
    costs = 1 - true
    costs[(labels == 0) & (np.arange(size) % 2 == 0), 2] = -np.inf
    mass, weights = solve_classes(inputs, costs, kinship, 0.2)
    assert (mass >= 0).all() and np.allclose(mass.sum(axis=1), 0.2) and not mass[np.isinf(costs)].any()
    np.testing.assert_allclose(weights, inputs.T @ (0.2 * true - mass) @ kinship, atol=1e-8)
    scores, norm = inputs @ weights, np.trace(weights @ np.linalg.inv(kinship) @ weights.T)
    primal = norm / 2 + 0.2 * ((scores + costs).max(axis=1) - (scores * true).sum(axis=1)).sum()
    assert primal == pytest.approx(mass[costs == 1].sum() - norm / 2, rel=2e-4)


@pytest.mark.parametrize("tolerance", [0.2, 0.05, 0.01])
def test_the_sampled_gap_is_near_the_true_one_on_many_examples(tolerance):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(20_000, 60)) / 2
    true = np.eye(4)[(inputs @ rng.normal(size=(60, 4)) + rng.normal(size=(20_000, 4))).argmax(axis=1)]
    mass, weights = 0.1 * true, np.zeros((60, 4))
    solve_multiclass(ArrayExamples(inputs), 1 - true, np.eye(4), mass, weights, tolerance, rng)
    scores, norm = inputs @ weights, (weights**2).sum()
    primal = norm / 2 + 0.1 * ((scores + 1 - true).max(axis=1) - (scores * true).sum(axis=1)).sum()
    assert 1 - (mass[true == 0].sum() - norm / 2) / primal < 1.5 * tolerance


def test_a_newcomer_is_learned_however_small_the_gap():
    size, rng = 3_000, np.random.default_rng(0)
    examples, true = ArrayExamples(np.eye(size)), np.eye(2)[np.arange(size) % 2]
    mass, weights = np.full((size, 2), 0.5), true - 0.5  # the optimum
    mass[-1], weights[-1] = true[-1], 0
    solve_multiclass(examples, 1 - true, np.eye(2), mass, weights, 0.5, rng, newcomers=np.array([size - 1]))
    np.testing.assert_allclose(weights[-1], [-0.5, 0.5])


@pytest.mark.parametrize("kernel", ["polynomial", "rbf", "sigmoid"])
def test_every_kernel_tags_and_survives_saving(toy, tmp_path, kernel):
    import alframe

    pool = toy(60)
    loop = pool.loop(recipe="shen-news", options={"kernel": kernel, "gamma": 0.02, "C": 20.0, "offset": 0.1})
    pool.teach(loop, range(60))
    loop.tagger().save(tmp_path / "model")
    assert toy(30, seed=1).f1(alframe.load(tmp_path / "model")) > 0.9
