"""A unit, a combiner and a batcher."""

from collections.abc import Mapping

import numpy as np

import alframe


class Phrase:
    """Up to `length` words from any unlabelled word on."""

    def __init__(self, length: int = 3):
        if length < 1:
            raise ValueError("`length` must be 1 or more")
        self.length = length

    def candidates(self, context: alframe.Context) -> alframe.Candidates:
        corpus, starts = context.corpus, np.flatnonzero(context.askable)
        sentence_ends = corpus.sentence_offsets[corpus.sentence_of[starts] + 1]
        return alframe.Candidates(starts, np.minimum(starts + self.length, sentence_ends))


class RankSum:
    """Adds up each candidate's places in the scorers' rankings, so that their scales do not matter."""

    def combine(self, context: alframe.Context, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        beaten = sum(np.sort(values).searchsorted(values) for values in scores.values())
        return np.argsort(-beaten, kind="stable")


class OnePerDocument:
    """The best candidate of each document, before any document comes twice."""

    def pick(self, context: alframe.Context, ranking: np.ndarray) -> np.ndarray:
        sentences = context.corpus.sentence_of[context.candidates.starts[ranking]]
        documents = context.corpus.document_offsets.searchsorted(sentences, "right")
        firsts = np.sort(np.unique(documents, return_index=True)[1])
        return np.concatenate([ranking[firsts], np.delete(ranking, firsts)])
