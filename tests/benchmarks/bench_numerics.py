"""Each of our own numerical routines against the NumPy or SciPy call in its place, on whole jobs, in CPU seconds."""

import gc
import time
from contextlib import ExitStack
from functools import partial
from itertools import product
from unittest.mock import patch

import numpy as np
from corpus_tools import answer, case, new_loop, play
from harness import Ratio
from scipy.optimize import minimize
from scipy.sparse import coo_array, csr_array
from scipy.sparse.linalg import svds

import alframe
from alframe_plugins.crf.lbfgs import MEMORY, PATIENCE, Minimum


def multiply(tables, picks, transposed, out):
    weights = transposed.T.copy()
    if len(tables) == 1 and len(picks) == len(tables[0]) and (picks[:, 0] == np.arange(len(picks))).all():
        parts = ((slice(at, at + 512), tables[0][at : at + 512]) for at in range(0, len(picks), 512))
    else:
        ones = np.ones(len(tables), np.float32)
        parts = alframe.Rows(tables, picks, ones, picks[:, :0], ones[:0], 0)._dense_chunks()
    for part, dense in parts:
        np.matmul(dense, weights, out=out[part])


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


def scale_rows(vectors, length):
    vectors *= np.reshape(length, (-1, 1)) / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-9)[:, None]


def add_shares(table, rows, groups, shares, out):
    kept = (rows >= 0) & (groups >= 0)
    out += coo_array((shares[groups[kept]], (groups[kept], rows[kept])), (len(out), len(table))) @ table


def sum_runs(table, rows, weights, ends, origin, lengths, add, out):
    total = csr_array((weights, rows, ends), (len(out), len(table))) @ table + origin
    scale_rows(total, lengths)
    out[:] = out + total if add else total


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


ROWS, TERMS, POOL = "alframe.features.rows", "alframe.features.terms", "alframe_plugins.features.pool"
# Each name, with the stand-ins and the modules whose routines they replace.
STAND_INS = {
    "Dense products": ([multiply], [ROWS, TERMS]),
    "Sums over windows": ([sum_windows], [TERMS]),
    "Sums of rows": ([sum_rows], [ROWS, TERMS]),
    "Sums of word vectors": ([scale_rows, add_shares, sum_runs], [f"{POOL}.algebra"]),
    "The SVD": ([singular_vectors], [f"{POOL}.first_vectors"]),
    "L-BFGS": ([minimise], ["alframe_plugins.crf.learner"]),
}


def cpu(work, stand_ins=(), modules=()):
    with ExitStack() as stack:
        for stand_in, module in product(stand_ins, modules):
            stack.enter_context(patch(f"{module}.{stand_in.__name__}", stand_in))
        gc.collect()
        began = time.process_time()
        work()
        return time.process_time() - began


def in_turn(routine, job, about, steps):
    """Each step is the same work twice, for our routine and for the stand-in. They take turns to go first."""
    times = []
    for number, (ours, theirs) in enumerate(steps):
        runs = [partial(cpu, ours), partial(cpu, theirs, *STAND_INS[routine])]
        order = slice(None, None, 1 if number % 2 else -1)
        times.append([run() for run in runs[order]][order])
    return Ratio(f"{routine}, in {job}", about, *np.mean(times[1:], axis=0), 1.1)


def rounds(twins, count=13):
    """Two loops are taught the same answers, so that their rounds have the same to do."""
    for _ in range(count):
        batch = twins[0].query(30)
        yield [lambda loop=loop, batch=batch: (answer(loop, batch), loop.query(30)) for loop in twins]


def predicting(tagger, name):
    texts = [" ".join(words) for words in case(name).test.tokens]
    texts = ["\n".join(texts[at : at + 20]) for at in range(0, len(texts), 20)]
    return [[lambda: list(tagger.annotate(texts))] * 2] * 9


def tagging(tagger, name):
    test = case(name).test
    return [[lambda: tagger.tag(alframe.Corpus.from_tokens(test.tokens, documents=test.documents))] * 2] * 21


def first_crf_rounds(name, words=8_000):
    """Each starts from cold, on answers that were there before."""
    for _ in range(4):
        twins = [new_loop(name, learner="crf") for _ in range(2)]
        for loop in twins:
            lengths = np.diff(loop.pool.sentence_offsets)[: loop.pool.sentence_offsets.searchsorted(words)].tolist()
            answer(loop, [alframe.Question(i, 0, n, (0, n), [], {}) for i, n in enumerate(lengths)])
        yield [partial(loop.query, 30) for loop in twins]


def encoder_rounds():
    for name in ("conll2003", "ncbi-disease"):
        twins = [play(new_loop(name, recipe="encoder"), 4_000, 150) for _ in range(2)]
        yield in_turn("Dense products", "an encoder's round", name, rounds(twins, 21))


def run():
    yield from encoder_rounds()
    for name in ("jnlpba:protein", "conll2003", "conll2000"):
        twins = [play(new_loop(name), 14_000, 400) for _ in range(2)]
        tagger = twins[0].tagger()
        for routine in ("Dense products", "Sums over windows", "Sums of rows"):
            yield in_turn(routine, "a round", name, rounds(twins))
        for routine in ("Sums over windows", "Sums of rows", "Sums of word vectors"):
            yield in_turn(routine, "`predict`", name, predicting(tagger, name))
        yield in_turn("Sums of word vectors", "tagging from tokens", name, tagging(tagger, name))
    yield in_turn("The SVD", "a first round", "conll2003", [[lambda: new_loop("conll2003").query()] * 2] * 5)
    for name in ("conll2003", "ud-partut"):
        yield in_turn("L-BFGS", "a CRF's first round", name, first_crf_rounds(name))
