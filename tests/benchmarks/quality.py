"""Prints the tables of docs/results.md and docs/encoder.md that `alframe simulate` does not.

    python tests/benchmarks/quality.py TABLE...

Test scores come from the independent oracle and scorer in the shared folder. Choices are compared on dev data.
"""

import sys

import numpy as np
from corpus_tools import answer, batch_size, case, corpus_of, f1, new_loop, play, words_taught

from corpora import BUDGETS, tagger_score  # isort: skip
from peer import Peer
from replay import answer as truth

import alframe

LARGE = ("conll2003", "jnlpba:protein", "ncbi-disease", "conll2000")
OTHERS = ("wnut17", "wikigold", "uner-ewt", "ud-partut", "genia-pos")
RULES = ("margin", "support-vectors", "stable")
SEEDS = range(3)


def row(name, *cells):
    print("|", " | ".join([name, *(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells)]), "|", flush=True)


def judged(name, budget, dev=False, size=batch_size, **settings):
    """The independent replay's curve. Only the rounds on either side of a budget are scored, which changes nothing."""
    found, marks = case(name, dev), np.array([words for words in BUDGETS if words <= budget])
    test = corpus_of(found.test).unlabelled()

    def curve(seed):
        loop, points, before, words = new_loop(name, dev, seed=seed, **settings), [], 0, 0
        while True:
            batch = loop.query(size(loop)) if words < budget else []
            given, known = [truth(found, question) for question in batch], loop.labels.known
            for sentence, start, end, _ in given:
                known[loop.pool.sentence_offsets[sentence] :][start:end] = True
            if not batch or ((before <= marks) & (marks <= known.sum())).any():
                points.append((words, tagger_score(found, loop.tagger(), test)))
            if not batch:
                return np.interp(marks, *zip(*points, strict=True))
            for each in given:
                loop.teach(*each)
            before, words = words, words_taught(loop)

    return np.mean([curve(seed) for seed in SEEDS], axis=0).tolist()


def full_score(name, **settings):
    loop = new_loop(name, **settings)
    loop.teach_pool()
    return f1(loop.tagger(), case(name).test)


def curves():
    for name in (*LARGE, "ud-ewt"):
        row(name, *judged(name, 16_000), full_score(name))


def peer():
    """CRFsuite with the better of its two tag schemes at each point, on two seeds."""
    for name in (*OTHERS, *LARGE, "ud-ewt"):
        budgets, found = [2_000, 3_000, 4_000, 6_000, 8_000, 12_000, 16_000], []
        for scheme in ("bio",) if case(name).task == "pos" else ("bio", "bioes"):
            crf = Peer(case(name), scheme)
            runs = [np.array(list(crf.rounds(budgets[-1], seed))) for seed in range(2)]
            found.append(np.mean([np.interp(budgets, run[:, 0], run[:, 1]) for run in runs], axis=0))
        row(name, *np.max(found, axis=0).tolist())


def carry_over():
    for name in OTHERS:
        row(name, *judged(name, 8_000))


def encoder():
    for name in (*LARGE, "ud-ewt", "wnut17", "uner-ewt"):
        row(name, *judged(name, 8_000, recipe="encoder"))


def other_encoders():
    row("conll2003, four layers", *judged("conll2003", 8_000, recipe="encoder", options={"layers": [3, 4]}))
    row("uner-ewt, multilingual", *judged("uner-ewt", 8_000, recipe="encoder-multilingual"))


def student():
    loops = (play(new_loop("conll2003", recipe="encoder", seed=seed), 3_850) for seed in SEEDS)
    found = [(words_taught(loop), f1(loop.tagger(fast=True), case("conll2003").test)) for loop in loops]
    row("conll2003", *np.mean(found, axis=0).tolist())


def ablation():
    spelling = {"extends": "default", "features": ["spelling"]}
    with_density = {"extends": "default", "scorers": ["doubt", "density"], "batcher": "distinct"}
    variants = {
        "default": {},
        "no exploring": {"options": {"explore": 0.0}},
        "no representativeness": {"strategy": {"extends": "default", "batcher": "distinct"}},
        "doubt alone": {"strategy": {"extends": "default", "batcher": "top-k"}},
        "the thesis's density": {"strategy": with_density | {"combiner": {"name": "linear", "balance": 0.6}}},
        "random words": {"strategy": {"unit": "word", "scorers": ["random"]}},
        "no pool features": {"recipe": spelling},
        "inside and outside tags": {"recipe": {"extends": "default", "scheme": "io"}},
    }
    for label, settings in variants.items():
        scores = [np.mean(judged(name, 4_000, dev=True, **settings)) for name in LARGE[:3]]
        row(label, *scores, np.mean(scores))


def sampling():
    """What it costs to score only part of the pool each round, as for a pool of millions of words."""
    for words in (1_000_000, 50_000, 10_000):
        recipe = {"extends": "default", "round_words": words}
        scores = [np.mean(judged(name, 4_000, dev=True, recipe=recipe)) for name in LARGE[:3]]
        row(f"{words:,}", *scores, np.mean(scores))


def batch():
    for size in (None, 10, 30, 100):
        scores = [np.mean(judged(name, 8_000, dev=True, size=lambda _, s=size: s)) for name in LARGE[:3]]
        row(str(size or "automatic"), *scores, np.mean(scores))


def stopping():
    """Where each rule first speaks: the share of the pool, and the score less full data's."""
    for name in LARGE[:3]:
        row(name, *_stop_cells(name, RULES, 0.3))


def stopping_by_minutes():
    for name in LARGE[:3]:
        row(name, *_stop_cells(name, RULES[:1], 0.5, strategy="minutes"))


def _stop_cells(name, rules, latest, **settings):
    full, stops = full_score(name), [_stops(name, seed, rules, latest, **settings) for seed in SEEDS]
    means = [np.mean([found[rule] for found in stops], axis=0) for rule in rules]
    return (f"{share:.1%}, {score - full:+.1f}" if share < 1 else "later" for share, score in means)


def _stops(name, seed, names, latest, **settings):
    registry, met = alframe.Registry(), set()
    rules = {rule: registry.create("stopping", rule) for rule in names}

    class Each:
        def reason(self, context):
            met.update(rule for rule in names if rules[rule].reason(context))

    registry.register("stopping", "each", Each)
    recipe, stops = {"extends": "default", "stopping": "each"}, {}
    loop = new_loop(name, recipe=recipe, seed=seed, registry=registry, **settings)
    while len(stops) < len(names) and (share := words_taught(loop) / len(loop.pool.words)) < latest:
        questions = loop.query()
        stops |= {rule: (share, f1(loop.tagger(), case(name).test)) for rule in met - stops.keys()}
        answer(loop, questions)
    return dict.fromkeys(names, (np.inf, 0)) | stops


if __name__ == "__main__":
    tables = (curves, peer, carry_over, encoder, other_encoders, student, ablation, sampling, batch)
    tables += (stopping, stopping_by_minutes)
    for table in sys.argv[1:]:
        {function.__name__: function for function in tables}[table]()
