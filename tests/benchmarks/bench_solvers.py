"""The two SMO solvers against LIBSVM and LIBLINEAR, and DTW against dtaidistance."""

import warnings

import numpy as np
from corpus_tools import answer, batch_size, case, corpus_of, f1, new_loop, words_taught
from dtaidistance import dtw
from harness import Ratio, best_time, timed
from sklearn.svm import SVC, LinearSVC

import alframe
from alframe.arrays import offsets_of
from alframe_plugins.similarity.dtw import Sequences, similarities
from alframe_plugins.svm.kernels import Kernel
from alframe_plugins.svm.smo import solve_binary


def run():
    for name, recipe, words in (("jnlpba:protein", "shen-bio", 20_000), ("wnut17", "shen-news", 50_000)):
        yield _kernel_smo(name, recipe, words)
    for name in ("conll2003", "wnut17"):
        yield from _default_fits(name)
    for name in ("wikigold", "jnlpba:protein"):
        yield _warping(name)


def _kernel_smo(name, recipe, words):
    loop = new_loop(name, recipe=recipe)
    loop.teach_pool()
    rows = (
        new_loop(name, recipe=recipe).tagger().features.transform(loop.pool).rows(np.arange(words), alframe.KeyIndex())
    )
    signs, matrix, kernel = np.where(loop.labels.codes[:words] > 0, 1.0, -1.0), rows.to_csr(), Kernel("polynomial")
    ours, solution = timed(lambda: solve_binary(rows, signs, kernel, 0.01, 1e-3))
    theirs, svc = timed(
        lambda: SVC(C=0.01, kernel="poly", degree=2, gamma=1, coef0=1, cache_size=2000).fit(matrix, signs)
    )

    def objective(support, a):
        return a @ signs[support] - a @ kernel.product(rows[support], rows[support], a[:, None])[:, 0] / 2

    support = np.flatnonzero(solution.coefficients)
    both = objective(support, solution.coefficients[support]), objective(svc.support_, svc.dual_coef_.toarray()[0])
    return Ratio(
        "Kernel SMO from cold", f"{name}, {words:,} words; objectives {both[0]:.3f}, {both[1]:.3f}", ours, theirs, 5
    )


def _default_fits(name, budget=16_000):
    """Both get each round's labels. Ours also builds its rows within the time; LIBLINEAR is handed its matrix."""
    loop = new_loop(name)
    features = loop.tagger().features
    matrix, rng, learner = (
        features.transform(loop.pool),
        np.random.default_rng(0),
        loop.registry.create("learner", "svm"),
    )
    ours = theirs = 0.0
    while words_taught(loop) < budget:
        answer(loop, loop.query(batch_size(loop)))
        ours += timed(lambda: learner.fit(matrix, loop.labels, rng))[0]
        tokens, columns = loop.labels.taught(), alframe.KeyIndex()
        inputs = matrix.rows(tokens, columns).to_csr().astype(np.float64)
        # 0.1 is LIBLINEAR's own tolerance; scikit-learn's default is far tighter and slower.
        peer = LinearSVC(C=learner.C, multi_class="crammer_singer", fit_intercept=False, tol=0.1)
        with warnings.catch_warnings(action="ignore"):
            last = timed(lambda peer=peer, x=inputs, t=tokens: peer.fit(x, loop.labels.codes[t]))[0]
        theirs += last

    test, scheme = corpus_of(case(name).test), loop.labels.scheme
    scores = np.full((len(test.words), len(scheme)), -1e3, np.float32)
    scores[:, peer.classes_] = features.transform(test).dot(peer.coef_.T, columns)
    found = alframe.decode(scores, test.sentence_offsets, alframe.Labels.unknown(scheme, len(scores))).spans
    about = f"{name}; F1 {f1(loop.tagger(), case(name).test):.1f}, {100 * alframe.score(test.spans, found).f1:.1f}"
    yield Ratio("All the fits of a default run", about, ours, theirs, 3)
    cold = best_time(lambda: learner.fresh().fit(matrix, loop.labels, rng))
    yield Ratio("One default fit from cold", f"{name}, {budget:,} words", cold, last, 1)


def _warping(name, most=4_000):
    """Each word is a random number. We do every pair both ways and the peer one way, so our time is halved."""
    pool = corpus_of(case(name).pool)
    spans, values = pool.spans[:most], np.random.default_rng(0).random(len(pool.vocabulary)).astype(np.float32)
    strings = [pool.words[start:end] for start, end in zip(spans.starts, spans.ends, strict=True)]
    used, words = np.unique(np.concatenate(strings), return_inverse=True)
    sequences, numbers = Sequences(words, offsets_of(spans.ends - spans.starts)), values[used]
    series = [values[string].astype(np.float64) for string in strings]
    ours = best_time(lambda: list(similarities(sequences, sequences, lambda q: np.abs(numbers[:, None] - numbers[q]))))
    theirs = best_time(lambda: dtw.distance_matrix_fast(series, compact=True, parallel=False), 1)
    return Ratio("All-pairs DTW", f"{name}, {len(strings):,} entities", ours / 2, theirs, 2)
