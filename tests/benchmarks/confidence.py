"""How well confidences fit the truth, and how well Review finds slips.

python tests/benchmarks/confidence.py [--dev] [--recipe NAME] [--peer] CORPUS...
python tests/benchmarks/confidence.py --slips        (needs cleanlab)
"""

import argparse

import numpy as np
from corpus_tools import case, corpus_of, new_loop, play

from corpora import guesses, spans_of  # isort: skip
from sklearn.metrics import roc_auc_score

import alframe
from alframe.learning.slips import held_out_scores
from alframe.tags.chances import SHARPNESS

CHOSEN_WORDS, FIRST_WORDS, ROWS = 4_000, 8_000, 100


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


def calibration(names, dev, recipe, peer):
    print("| Corpus | Taught | F1 | Calibration error | AUROC |\n|---|---|---|---|---|")
    for name in names:
        found = case(name, dev)
        if peer:
            rows = [crfsuite(found, words) for words in (CHOSEN_WORDS, np.inf)]
        else:
            loop, test = play(new_loop(name, dev, recipe=recipe), CHOSEN_WORDS), corpus_of(found.test)
            rows = [rated(loop.tagger(), test)]
            loop.teach_pool()
            rows.append(rated(loop.tagger(), test))
            start = loop.pool.select(np.arange(loop.pool.sentence_offsets.searchsorted(FIRST_WORDS)))
            (loop := alframe.Loop(start, found.labels, found.task, recipe)).teach_pool()
            print(f"| {name} | its first {FIRST_WORDS:,} words | {rated(loop.tagger(), test)} |")
        print(f"| {name} | {CHOSEN_WORDS:,} words | {rows[0]} |\n| {name} | the pool | {rows[1]} |", flush=True)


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
    for flag in ("--dev", "--peer", "--slips"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()
    slips() if args.slips else calibration(args.corpora, args.dev, args.recipe, args.peer)
