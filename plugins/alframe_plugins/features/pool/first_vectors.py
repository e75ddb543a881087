"""A word's first vector: the SVD of its counts of neighbouring words, shapes and suffixes.

Most words are too rare for that alone, so it is blended with the vector that the word's spelling predicts.
"""

from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from alframe import KeyIndex
from alframe.arrays import Floats, Ints
from alframe_plugins.features.pool.algebra import Counts, ridge, singular_vectors, unit
from alframe_plugins.features.pool.occurrences import Occurrences

MOST_CONTEXTS = 8_000
SIZE = 100
SPELLING_WEIGHT = 1.5  # against the square root of the word's count


@frozen(eq=False)
class Evidence:
    """For each of some words, how often it occurs, in which contexts, and with which parts of spelling."""

    counts: Ints
    contexts: Counts
    spellings: Counts

    @classmethod
    def of(cls, words: Occurrences, contexts: KeyIndex, spellings: KeyIndex) -> "Evidence":
        return cls(words.counts, words.contexts(contexts), words.spellings(spellings))


@frozen(eq=False, slots=False)
class FirstVectors:
    contexts: Ints
    from_contexts: Floats
    spellings: Ints
    from_spellings: Floats
    mean: Floats

    @classmethod
    def learn(cls, seen: Occurrences) -> tuple["FirstVectors", Evidence]:
        contexts, spellings = _commonest(seen.context_keys(), MOST_CONTEXTS), _commonest(seen.spelling_keys())
        evidence = Evidence.of(seen, KeyIndex(contexts), KeyIndex(spellings))
        counts = evidence.contexts.to_scipy()
        by_row, by_column = ((counts.sum(axis=axis) + np.float32(1e-6)) ** -0.5 for axis in (1, 0))
        from_contexts = singular_vectors((counts * by_row[:, None] * by_column).tocsr(), SIZE) * by_column[:, None]
        counted, weights = unit(counts @ from_contexts), np.sqrt(np.minimum(seen.counts, 5), dtype=np.float32)
        mean = counted.mean(axis=0)
        from_spellings = ridge(evidence.spellings.to_scipy(), counted - mean, weights, 10)
        return cls(contexts, from_contexts, spellings, from_spellings, mean), evidence

    def evidence(self, words: Occurrences) -> Evidence:
        return Evidence.of(words, self._context_index, self._spelling_index)

    def of(self, words: Evidence, out: Floats | None = None) -> Floats:
        spelled = words.spellings.directions(self.from_spellings, SPELLING_WEIGHT, origin=self.mean, out=out)
        return unit(words.contexts.directions(self.from_contexts, np.sqrt(words.counts), out=spelled, add=True))

    def projected(self, axes: Floats) -> "FirstVectors":
        """Maps that work on these axes throughout, and so give nearly the direction of `of(words) @ axes`."""
        from_contexts, from_spellings = self.from_contexts @ axes, self.from_spellings @ axes
        return evolve(self, from_contexts=from_contexts, from_spellings=from_spellings, mean=self.mean @ axes)

    @cached_property
    def _context_index(self) -> KeyIndex:
        return KeyIndex(self.contexts)

    @cached_property
    def _spelling_index(self) -> KeyIndex:
        return KeyIndex(self.spellings)


def _commonest(keys: Ints, most: int | None = None) -> Ints:
    """The commonest keys that occur at least twice, sorted. There is always one, so that no matrix is empty."""
    index = KeyIndex()
    counts = np.bincount(index.add(keys[keys >= 0]))
    return np.sort(index.keys()[np.argsort(-counts, kind="stable")[: np.clip((counts > 1).sum(), 1, most)]])
