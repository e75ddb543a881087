"""Word vectors from a small pool.

A word's second vector summarises the first vectors of its neighbours, which makes use of neighbours too rare to count.
The two are merged by their principal axes.

A new word takes a short cut. Its first vector is made on those axes, and the rest comes from its neighbours' leading
components, by a regression on the pool's rare words.
"""

import numpy as np
from attrs import asdict, fields_dict, frozen

from alframe import Corpus
from alframe.arrays import Arrays, Floats, Ints
from alframe_plugins.features.pool.algebra import principal_axes, unit
from alframe_plugins.features.pool.first_vectors import FirstVectors
from alframe_plugins.features.pool.occurrences import Occurrences

SECOND_SIZE, SIZE = 80, 80
SECOND_WEIGHT = 0.7
LEADING = 24  # components of a neighbour that the short cut reads
RARE = 3  # occurrences


@frozen(eq=False)
class WordVectors:
    """The vectors of the pool's words, and the maps that give a vector to any other word from its occurrences."""

    first: FirstVectors
    vectors: Floats
    leads: Floats  # the leading components of each word's first vector, less `lead_mean`
    lead_mean: Floats
    to_rest: Floats  # the regression: a row for each component of the neighbours' leads, then the intercept
    rest_length: Floats

    @classmethod
    def learn(cls, pool: Corpus, words: Ints) -> "WordVectors":
        """`words` gives each token the number of its word, which is its row of `vectors`."""
        seen = Occurrences(pool, np.arange(len(words)), words)
        maps, evidence = FirstVectors.learn(seen)
        first, importance = maps.of(evidence), np.sqrt(np.minimum(seen.counts, 10), dtype=np.float32)[:, None]
        both = np.hstack([first, _second(seen.surroundings(first - maps.mean, words), importance)])
        axes = principal_axes((both - both.mean(axis=0)) * importance, SIZE)
        merged, first_axes = both @ axes, axes[: first.shape[1]]

        maps, rare = maps.projected(first_axes), seen.counts <= max(RARE, seen.counts.min())
        shrinkage = np.linalg.norm(first[rare] @ first_axes, axis=1).mean() + np.float32(1e-9)
        first = maps.of(evidence)
        rest, lead_mean = merged[rare] / shrinkage - first[rare], first[:, :LEADING].mean(axis=0)
        leads = first[:, :LEADING] - lead_mean
        to_rest = _regression(seen.surroundings(leads, words)[rare], rest)
        return cls(maps, unit(merged), leads, lead_mean, to_rest, np.linalg.norm(rest, axis=1).mean(keepdims=True))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "WordVectors":
        rest = dict(arrays)
        return cls(FirstVectors(**{name: rest.pop(name) for name in fields_dict(FirstVectors)}), **rest)

    def arrays(self) -> Arrays:
        fields = asdict(self)
        return {**fields.pop("first"), **fields}

    def of(self, corpus: Corpus, known: Ints, rows: Ints) -> Floats:
        """The table that `rows` points each token into: the vectors of the `known` words, then those of new words."""
        tokens, size = np.flatnonzero(rows >= len(known)), max(len(known), rows.max(initial=-1) + 1)
        vectors = _with_room(self.vectors, known, size)
        if not len(tokens):
            return vectors
        new, leads = Occurrences(corpus, tokens, rows[tokens] - len(known)), _with_room(self.leads, known, size)
        made = self.first.of(self.first.evidence(new), out=vectors[len(known) :])
        np.subtract(made[:, : leads.shape[1]], self.lead_mean, out=leads[len(known) :])
        rest = new.surroundings(leads, rows) @ self.to_rest[:-1]
        rest += self.to_rest[-1]
        made += unit(rest, self.rest_length.item())
        unit(made)
        return vectors


def _second(around: Floats, importance: Floats) -> Floats:
    around -= np.average(around, axis=0, weights=importance[:, 0])
    axes = principal_axes(unit(around.copy()) * importance, SECOND_SIZE, 0.15)
    return unit(around @ axes, SECOND_WEIGHT)


def _regression(inputs: Floats, targets: Floats) -> Floats:
    """Ridge regression, with the intercept in the last row."""
    inputs = np.column_stack([inputs, np.ones(len(inputs), np.float32)])
    return np.linalg.solve(inputs.T @ inputs + np.eye(inputs.shape[1]), inputs.T @ targets).astype(np.float32)


def _with_room(table: Floats, rows: Ints, size: int) -> Floats:
    """These rows of the table, then unset ones up to `size`."""
    out = np.empty((size, table.shape[1]), np.float32)
    table.take(rows, axis=0, out=out[: len(rows)], mode="clip")  # the default mode would copy them twice
    return out
