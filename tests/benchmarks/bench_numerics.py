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
from scipy.sparse import coo_array, csr_array
from scipy.sparse.linalg import svds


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


ROWS, TERMS, POOL = "alframe.features.rows", "alframe.features.terms", "alframe_plugins.features.pool"
# Each name, with the stand-ins and the modules whose routines they replace.
STAND_INS = {
    "Sums over windows": ([sum_windows], [TERMS]),
    "Sums of rows": ([sum_rows], [ROWS, TERMS]),
    "Sums of word vectors": ([scale_rows, add_shares, sum_runs], [f"{POOL}.algebra"]),
    "The SVD": ([singular_vectors], [f"{POOL}.first_vectors"]),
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


def run():
    for name in ("jnlpba:protein", "conll2003", "conll2000"):
        twins = [play(new_loop(name), 14_000, 400) for _ in range(2)]
        predictions = predicting(twins[0].tagger(), name)
        for routine in ("Sums over windows", "Sums of rows"):
            yield in_turn(routine, "a round", name, rounds(twins))
        for routine in ("Sums over windows", "Sums of rows", "Sums of word vectors"):
            yield in_turn(routine, "`predict`", name, predictions)
    openings = [[lambda: new_loop("conll2003").query()] * 2] * 5
    for routine in ("The SVD", "Sums of word vectors"):
        yield in_turn(routine, "a first round", "conll2003", openings)
