"""How well confidences fit the truth, and how well Review finds slips.

python tests/benchmarks/confidence.py [--dev] [--recipe NAME] [--peer] CORPUS... [--taught chosen first all]
python tests/benchmarks/confidence.py --slips        (needs cleanlab)
"""

import argparse
from itertools import product

import numpy as np
from corpus_tools import case, corpus_of, new_loop, play

from corpora import guesses, spans_of  # isort: skip
from sklearn.metrics import roc_auc_score

import alframe
from alframe.learning.slips import held_out_scores
from alframe.tags.chances import SHARPNESS

WORDS, ROWS = {"chosen": 4_000, "first": 8_000, "all": np.inf}, 100


def fit_of(confidences, right):
    """The calibration error over ten equal bins, and the AUROC."""
    bins = np.minimum((np.array(confidences) * 10).astype(int), 9)
    error = np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(right)
    return f"{error:.3f} | {roc_auc_score(right, confidences):.3f}"


def rated(tagger, test):
    spans = tagger.predict(test)
    right = alframe.matches(spans, test.spans)
    return f"{100 * alframe.score(test.spans, spans).f1:.1f} | {fit_of(spans.confidences, right)}"


def crfsuite(found, words):
    """Trained on random sentences. It has marginals only for tokens, so a span's is the least of its BIOES tags'."""
    from peer import Peer

    peer = Peer(found, "bioes")
    order = np.random.default_rng(0).permutation(len(peer.pool))
    tagger, confidences, right = peer.train(order[: np.cumsum(peer.lengths[order]).searchsorted(words) + 1]), [], []
    for items, gold in zip(peer.test, found.test.spans, strict=True):
        tags = tagger.tag(items)
        for start, end, label in spans_of(tags, found.task):
            confidences.append(min(tagger.marginal(tags[i], i) for i in range(start, end)))
            right.append((start, end, label) in gold)
    return f"{peer.score(tagger):.1f} | {fit_of(confidences, right)}"


def taught(name, dev, recipe, how):
    """A loop that knows the words that it has "chosen", or "all" the pool, or a pool of only its "first" words."""
    if how == "chosen":
        return play(new_loop(name, dev, recipe=recipe), WORDS[how])
    found = case(name, dev)
    pool = corpus_of(found.pool)
    if how == "first":
        pool = pool.select(np.arange(pool.sentence_offsets.searchsorted(WORDS[how])))
    (loop := alframe.Loop(pool, found.labels, found.task, recipe)).teach_pool()
    return loop


def calibration(names, dev, recipe, ways, peer):
    """Of the model that `train` saves, which with an encoder is polished."""
    print("| Corpus | Taught | F1 | Calibration error | AUROC |\n|---|---|---|---|---|")
    for name, how in product(names, ways):
        found = case(name, dev)
        if peer:
            row = crfsuite(found, WORDS[how])
        else:
            row = rated(taught(name, dev, recipe, how).finish(), corpus_of(found.test))
        print(f"| {name} | {how} | {row} |", flush=True)


def slips():
    from cleanlab.token_classification.filter import find_label_issues

    loop, truth = new_loop("noisebench"), new_loop("noisebench")
    loop.teach_pool()
    for number, spans in enumerate(guesses("clean")):
        truth.teach(number, 0, len(truth.pool.tokens(number)), spans)
    pool, wrong = loop.pool, loop.labels.codes != truth.labels.codes
    begins = np.diff(wrong, prepend=False)
    begins[pool.sentence_offsets[:-1]] = True
    numbers = pool.by_sentence((np.cumsum(begins) * wrong).tolist())  # a slip is a run of wrong words; 0 is none

    def show(name, rows):
        held = [set(numbers[sentence][start:end]) - {0} for sentence, start, end in rows]
        print(f"{name}: {len(set().union(*held))} distinct slips; {sum(map(bool, held))} rows that touch one")

    show("Review", [slip[:3] for slip in loop.slips(ROWS)])

    odds = np.zeros((len(pool.words), len(loop.labels.scheme)))
    for held, scores in held_out_scores(loop._training()):
        odds[pool.positions(held.sentences)] = np.exp(SHARPNESS * scores[0])
    chances = np.split(odds / odds.sum(axis=1, keepdims=True), pool.sentence_offsets[1:-1])
    issues = find_label_issues(pool.by_sentence(loop.labels.codes.tolist()), chances, n_jobs=1)
    show("cleanlab", [(sentence, token, token + 1) for sentence, token in issues[:ROWS]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--taught", nargs="+", choices=WORDS, default=list(WORDS))
    for flag in ("--dev", "--peer", "--slips"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()
    slips() if args.slips else calibration(args.corpora, args.dev, args.recipe, args.taught, args.peer)
