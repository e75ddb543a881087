"""Each of our own numerical routines against the NumPy or SciPy call in its place, on whole jobs, in CPU seconds."""

import time
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import numpy as np
from corpus_tools import answer, batch_size, case, new_loop, play
from harness import Ratio
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from alframe_plugins.crf.lbfgs import MEMORY, PATIENCE, Minimum


def multiply(tables, picks, transposed, out):
    out[:], at = 0, 0
    for table, own in zip(tables, picks.T, strict=True):
        weights, at = transposed[:, at : at + table.shape[1]].T, at + table.shape[1]
        if len(table) <= len(own):
            out += (table @ weights)[own] * (own >= 0)[:, None] if len(table) else 0
        else:
            out += table[own] @ weights * (own >= 0)[:, None]


def sum_windows(parts, offsets, out):
    places = np.arange(len(out)) - np.repeat(offsets[:-1], np.diff(offsets))
    sizes, out[:] = np.repeat(np.diff(offsets), np.diff(offsets)), 0
    for table, picks, shift, scale in parts:
        picks = (
            np.where((places + shift >= 0) & (places + shift < sizes), np.roll(picks, -shift), -1) if shift else picks
        )
        if len(table):
            sum_rows(table, picks[:, None], np.array([scale], np.float32), out)


def sum_rows(table, picks, scales, out):
    if table.size and picks.size:
        ends = np.arange(len(picks) + 1, dtype=np.int32) * picks.shape[1]
        out += (
            csr_array((((picks >= 0) * scales).ravel(), picks.clip(0).ravel(), ends), (len(picks), len(table))) @ table
        )


def singular_vectors(matrix, count):
    return svds(matrix, count, tol=1e-2, random_state=0, return_singular_vectors="vh")[2][::-1].T.copy()


def minimise(function, point, tolerance, most):
    losses = []

    def stop_as_we_do(intermediate_result):
        losses.append(intermediate_result.fun)
        if len(losses) > PATIENCE and losses[-1 - PATIENCE] - losses[-1] <= PATIENCE * tolerance * losses[-1]:
            raise StopIteration

    options = {"jac": True, "method": "L-BFGS-B", "callback": stop_as_we_do, "options": {"maxcor": MEMORY}}
    found = minimize(lambda x: function(x.astype(np.float32)), point, **options)
    return Minimum(found.x.astype(np.float32), found.fun, found.nit, True)


ROWS, TERMS, VECTORS = "alframe.features.rows", "alframe.features.terms", "alframe_plugins.features.pool.first_vectors"


def cpu(work, stand_in=None, modules=()):
    with ExitStack() as stack:
        for module in modules:
            stack.enter_context(patch(f"{module}.{stand_in.__name__}", stand_in))
        began = time.process_time()
        work()
        return time.process_time() - began


def compare(job, about, work, stand_in, modules, repeats=5):
    times = np.median([[cpu(work), cpu(work, stand_in, modules)] for _ in range(repeats)], axis=0)
    return Ratio(f"`{stand_in.__name__}` in {job}", about, *times, 1.1)


def rounds_of(name, words, **options):
    loop = play(new_loop(name, **options), words, 400)
    return loop, lambda: answer(loop, loop.query(batch_size(loop)))


def annotate(tagger, texts):
    return list(tagger.annotate(texts))


def run():
    for name in ("jnlpba:protein", "conll2000"):
        loop, one_round = rounds_of(name, 16_000)
        tagger, texts = loop.tagger(), [" ".join(words) for words in case(name).test.tokens]
        texts = ["\n".join(texts[at : at + 20]) for at in range(0, len(texts), 20)]
        for stand_in, modules in ((multiply, [ROWS, TERMS]), (sum_windows, [TERMS]), (sum_rows, [ROWS, TERMS])):
            yield compare("a round", name, one_round, stand_in, modules, 9)
            yield compare("`predict`", name, partial(annotate, tagger, texts), stand_in, modules)
    yield compare("a first round", "conll2003", lambda: new_loop("conll2003").query(), singular_vectors, [VECTORS], 3)
    crf_round = rounds_of("conll2003", 16_000, learner="crf")[1]
    yield compare("a CRF's round", "conll2003", crf_round, minimise, ["alframe_plugins.crf.learner"])
