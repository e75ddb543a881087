"""The thesis's method against the same work on scikit-learn's SVC."""

import numpy as np
from corpus_tools import answer, new_loop, words_taught
from harness import Ratio, timed
from sklearn.svm import SVC

import alframe

SAMPLED_ROUNDS = 4
SCORED_SHARE = 10  # SVC scores one word in this many, and its time is scaled up


def svc_round(loop, matrix):
    """The seconds that SVC takes to refit on the loop's labels and to score the pool, which is linear in its size."""
    tokens = loop.labels.taught()
    fit, svc = timed(
        lambda: SVC(C=0.3, kernel="linear", cache_size=2000).fit(matrix[tokens], loop.labels.codes[tokens])
    )
    return fit + SCORED_SHARE * timed(lambda: svc.decision_function(matrix[::SCORED_SHARE]))[0]


def run():
    for name, recipe in (("jnlpba:protein", "shen-bio"), ("wnut17:person", "shen-news")):
        loop = new_loop(name, recipe=recipe, strategy="strategy2")
        pool = loop.tagger().features.transform(loop.pool)
        matrix = pool.rows(np.arange(len(pool)), alframe.KeyIndex()).to_csr().astype(np.float64)
        # A whole run on SVC takes an hour. It is timed at a few sizes, and the rounds between are interpolated.
        sizes, seconds, sampled = [], [], {0: 0.0}
        for stop in np.linspace(0, 32_000, SAMPLED_ROUNDS + 1)[1:]:
            while words_taught(loop) < stop:
                seconds.append(timed(lambda loop=loop: answer(loop, loop.query(50)))[0])
                sizes.append(words_taught(loop))
            sampled[sizes[-1]] = svc_round(loop, matrix)
        theirs, at = np.interp(sizes, list(sampled), list(sampled.values())), np.searchsorted(sizes, 30_000)
        about = f"{name}, pool of {len(pool):,}"
        yield Ratio(
            "Strategy 2 round at 30,000 words", about, float(np.median(seconds[at - 2 : at + 3])), theirs[at], 2
        )
        yield Ratio("Thesis run to 32,000 words", about, sum(seconds), theirs.sum(), 10)
