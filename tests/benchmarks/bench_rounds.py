"""The default recipe against the CRFsuite peer: a round at 16,000 labelled words, and tagging from tokens."""

from statistics import median

import numpy as np
from corpus_tools import answer, batch_size, case, new_loop, play
from harness import Ratio, best_time, timed
from peer import Peer, features

import alframe

WORDS = 16_000


def round_seconds(loop, words, rounds=5):
    """The median time to teach a batch, refit, score the pool and choose, around so many labelled words."""
    batch, seconds = play(loop, 0.88 * words).query(batch_size(loop)), []
    for _ in range(rounds):
        took, batch = timed(lambda batch=batch: (answer(loop, batch), loop.query(batch_size(loop)))[1])
        seconds.append(took)
    return median(seconds)


def run():
    for name in ("conll2003", "jnlpba:protein", "conll2000", "wnut17", "wikigold", "genia-pos"):
        yield from _compare(name)


def _compare(name):
    loop, peer, test = new_loop(name), Peer(case(name)), case(name).test
    about = f"{name}, pool of {len(loop.pool.words):,}"
    order = np.random.default_rng(0).permutation(len(peer.pool))
    chosen = order[: np.cumsum(peer.lengths[order]).searchsorted(WORDS)]

    def peer_round():  # the work that Peer.rounds times, without the rounds before it
        tagger = peer.train(chosen)
        np.argsort(np.log([tagger.probability(tagger.tag(items)) + 1e-30 for items in peer.pool]) / peer.lengths)
        return tagger

    seconds, crf = timed(peer_round)
    yield Ratio("Default round", about, round_seconds(loop, WORDS), seconds, 10)

    tagger = loop.tagger()
    jobs = (
        lambda: tagger.tag(alframe.Corpus.from_tokens(test.tokens, documents=test.documents)),
        lambda: [crf.tag(features(words)) for words in test.tokens],
    )
    ours, theirs = np.min([[best_time(job, 2) for job in jobs] for _ in range(3)], axis=0)  # in turn, as load varies
    yield Ratio("Tagging from tokens", f"{name}, {sum(map(len, test.tokens)):,} words", ours, theirs, 10)
