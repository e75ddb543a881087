"""Whether word lists and patterns look complete. What only resembles the entries of a complete list is a mistake."""

import numpy as np

from alframe.arrays import Bools, Floats
from alframe.features.matrix import FeatureMatrix
from alframe.framework.interfaces import Learner
from alframe.tags.decoding import best_spans
from alframe.tags.labels import Labels
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus

MOST_WORDS, MOST_SCORES = 150_000, 20_000_000  # in the sample of the pool
LIKE = 0.5  # the margin over outside by which a name resembles the entries
CERTAIN = 10  # and that of a match
COMPLETE, PARTIAL = 0.15, 0.4  # such other names, for each that is matched


def completeness(
    text: Corpus, features: FeatureMatrix, unmatched: Bools, learner: Learner, scheme: Scheme, rng: np.random.Generator
) -> Floats:
    """For each label, from 0 to 1. The `learner` has learned from the matches, and points out what is like them."""
    sentences = np.flatnonzero(rng.random(len(text)) * len(text.words) < min(MOST_WORDS, MOST_SCORES // len(scheme)))
    tokens, features = text.positions(sentences), features.select(sentences)
    scores, words, unmatched = learner.scores(features), text.words[tokens], unmatched[tokens]
    scores[:, 0] += np.where(unmatched, LIKE, -CERTAIN)
    spans = best_spans(scores, features.sentence_offsets, Labels.unknown(scheme, len(tokens)))
    firsts, lasts = spans.starts, spans.ends - 1
    names = np.unique(np.c_[spans.types, unmatched[firsts] & unmatched[lasts], words[firsts], words[lasts]], axis=0)
    counts = np.zeros((len(scheme.labels), 2))
    np.add.at(counts, (names[:, 0], names[:, 1]), 1)
    matched, others = counts.T
    return np.interp(others / np.maximum(matched, 1), [COMPLETE, PARTIAL], [1, 0]) * (matched > 0)
