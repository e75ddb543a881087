"""Core-set batches: the greedy solution of k-centre."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from attrs import field, frozen, validators

from alframe import Candidates, Context, KeyIndex
from alframe.arrays import Floats, Ints, offsets_of, owners, ranges

DIMENSIONS = 128  # of the random projection of the features, which keeps distances to about 6%
CENTRES_AT_ONCE = 2_000


@frozen
class CoreSet:
    """From the ranking's first `shortlist`, picks the candidate furthest from the labelled text and earlier picks.

    A candidate lies at the mean of its words' vectors. These are its `features`, or what the `learner` offers.
    """

    shortlist: int = field(default=2_000, validator=validators.ge(1))
    vectors: Literal["features", "learner"] = "features"

    @property
    def needs(self) -> tuple[str, ...]:
        return ("vectors",) if self.vectors == "learner" else ()

    def pick(self, context: Context, ranking: Ints) -> Iterator[int]:
        ranking = ranking[: self.shortlist]
        ranked = context.candidates[ranking]
        taught = _taught_pieces(context, int((ranked.ends - ranked.starts).max()))
        points = self._points(context, np.append(ranked.starts, taught.starts), np.append(ranked.ends, taught.ends))
        return (int(ranking[pick]) for pick in furthest_first(points[: len(ranked)], points[len(ranked) :]))

    def _points(self, context: Context, starts: Ints, ends: Ints) -> Floats:
        tokens, lengths = ranges(starts, ends), ends - starts
        if self.vectors == "learner":
            vectors = context.learner.vectors(context.features, tokens)
        else:
            rows = context.features.rows(tokens, KeyIndex())
            bits = np.unpackbits(context.rng.integers(256, size=(rows.shape[1], DIMENSIONS // 8), dtype=np.uint8), 1)
            vectors = rows.dot(np.subtract(bits, 0.5, dtype=np.float32))
        return np.add.reduceat(vectors, offsets_of(lengths)[:-1]) / lengths[:, None].astype(np.float32)


def furthest_first(points: Floats, centres: Floats) -> Iterator[int]:
    """Each point's number in turn: the one furthest from the centres, which it then joins."""
    squares = np.einsum("ij,ij->i", points, points)

    def nearest(others: Floats) -> Floats:
        return squares + (np.einsum("ij,ij->i", others, others) - 2 * points @ others.T).min(axis=1)

    distances = np.full(len(points), np.inf)
    for start in range(0, len(centres), CENTRES_AT_ONCE):
        np.minimum(distances, nearest(centres[start : start + CENTRES_AT_ONCE]), out=distances)
    for _ in points:
        yield (best := int(distances.argmax()))
        np.minimum(distances, nearest(points[best : best + 1]), out=distances)
        distances[best] = -np.inf


def _taught_pieces(context: Context, longest: int) -> Candidates:
    """The labelled runs of words, cut up so that they compare with candidates of at most this length."""
    tokens = context.labels.taught()
    breaks = (np.diff(tokens, prepend=-2) > 1) | (np.diff(context.corpus.sentence_of[tokens], prepend=-1) > 0)
    runs = np.append(np.flatnonzero(breaks), len(tokens))
    firsts = np.flatnonzero((np.arange(len(tokens)) - runs[owners(runs)]) % longest == 0)
    return Candidates(tokens[firsts], tokens[firsts] + np.diff(firsts, append=len(tokens)))
