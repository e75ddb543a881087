"""The answers that the model most disagrees with."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from alframe import Labels, Loop, Span, decode

FOLDS = 4
LONGEST_LIST = 200


class Dispute(NamedTuple):
    sentence: int
    token: int
    gap: float  # how much better the model scores its own tag there than the one given
    spans: list[Span]  # the model's, in the sentence


def disputes(loop: Loop) -> list[Dispute]:
    """The worst disagreement in each sentence, worst first.

    A model agrees with most of what it was taught, mistakes too. So each sentence is judged by one that never saw it.
    """
    pool, scheme = loop.pool, loop.labels.scheme
    sentences = np.unique(pool.sentence_of[loop.labels.taught()])
    if len(sentences) < FOLDS:
        return []
    corpus, given = pool.select(sentences), loop.labels.select(pool.positions(sentences))
    features = loop.tagger().features.transform(pool.unlabelled()).select(sentences)
    nothing = Labels.unknown(scheme, len(corpus.words))
    scores = np.zeros((len(corpus.words), len(scheme)), np.float32)
    for fold in range(FOLDS):
        unseen = corpus.sentence_of % FOLDS == fold
        learner = loop.registry.create("learner", loop.recipe.learner)
        rest = evolve(given, codes=np.where(unseen, nothing.codes, given.codes), continues=given.continues & ~unseen)
        learner.fit(features, rest, np.random.default_rng(fold))
        scores[unseen] = learner.scores(features)[unseen]

    prediction, taught = decode(scores, corpus.sentence_offsets, nothing), given.taught()
    tokens = taught[~given.allowed(taught)[np.arange(len(taught)), prediction.tags[taught]]]
    gaps = scores[tokens, prediction.tags[tokens]] - np.where(given.allowed(tokens), scores[tokens], -np.inf).max(1)
    order = np.argsort(-gaps, kind="stable")
    worst = order[np.sort(np.unique(corpus.sentence_of[tokens[order]], return_index=True)[1])[:LONGEST_LIST]]
    found = []
    for token, gap in zip(tokens[worst].tolist(), gaps[worst].tolist(), strict=True):
        sentence = corpus.sentence_of[token]
        origin, limit = corpus.sentence_offsets[sentence : sentence + 2].tolist()
        spans = prediction.spans.touching(origin, limit).triples(origin)
        found.append(Dispute(int(sentences[sentence]), token - origin, gap, spans))
    return found
