"""The judge's corpora as alframe's, and loops that have been taught part of them."""

from functools import cache

import harness  # noqa: F401 (puts the judge on the path)
import numpy as np
from attrs import evolve
from corpora import load

import alframe


@cache
def case(name, dev=False):
    return load(name, dev=dev)


def corpus_of(split):
    corpus = alframe.Corpus.from_tokens(split.tokens, documents=split.documents)
    origins = corpus.sentence_offsets.tolist()
    spans = [(origins[i] + a, origins[i] + b, label) for i, row in enumerate(split.spans) for a, b, label in row]
    return evolve(corpus, spans=alframe.Spans.of(spans), labelled=np.ones(len(corpus.words), bool))


def new_loop(name, dev=False, **settings):
    found = case(name, dev)
    return alframe.Loop(corpus_of(found.pool), found.labels, found.task, **settings)


def words_taught(loop):
    return int(loop.labels.known.sum())


def answer(loop, questions):
    """Teach the pool's own labels for these questions, widened where they cut a span."""
    for q in questions:
        origin = int(loop.pool.sentence_offsets[q.sentence])
        spans = loop.pool.spans.touching(origin, loop.pool.sentence_offsets[q.sentence + 1]).triples(origin)
        start, end = alframe.widened(q.start, q.end, spans)
        loop.teach(q.sentence, start, end, [span for span in spans if start <= span[0] and span[1] <= end])


def batch_size(loop):
    """The judge's."""
    return max(30, words_taught(loop) // 120)


def play(loop, words, size=None):
    """Ask and answer until so many words are labelled."""
    while words_taught(loop) < words and (batch := loop.query(size or batch_size(loop))):
        answer(loop, batch)
    return loop


def f1(tagger, split):
    corpus = corpus_of(split)
    return 100 * alframe.score(corpus.spans, tagger.best(corpus)).f1
