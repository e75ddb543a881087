"""Word vectors from a small pool.

A word's first vector is the SVD of its counts of neighbouring words, shapes and suffixes. Most words are too rare for
that alone, so it is blended with the vector that the word's spelling predicts. Its second vector summarises the first
vectors of its neighbours, which makes use of neighbours too rare to count. The two are merged by their principal axes.

A new word takes a short cut, at a fifth of the arithmetic. Its first vector is made in the merged space, and the rest
comes from its neighbours' leading components, by a regression on the pool's rare words.
"""

from functools import cached_property

import numpy as np
from attrs import fields, frozen

from alframe import Corpus, KeyIndex
from alframe.arrays import Arrays, Floats, Ints
from alframe_plugins.features.pool.algebra import Counts, principal_axes, ridge, singular_vectors, unit
from alframe_plugins.features.pool.occurrences import Occurrences

MOST_CONTEXTS = 8_000
FIRST_SIZE, SECOND_SIZE, SIZE = 100, 80, 80
LEADING = 24  # components of a neighbour that the short cut reads
RARE = 3  # occurrences
SPELLING_WEIGHT = 1.5  # against the square root of the word's count
SECOND_WEIGHT = 0.7


@frozen(eq=False, slots=False, kw_only=True)
class WordVectors:
    """The vectors of the pool's words, and the maps that give a vector to any other word from its occurrences."""

    vectors: Floats
    contexts: Ints
    from_contexts: Floats
    spellings: Ints
    from_spellings: Floats
    spelling_mean: Floats
    leads: Floats  # the leading components of each word's first vector in the merged space, less `lead_mean`
    lead_mean: Floats
    from_surroundings: Floats
    second_mean: Floats
    second_length: Floats

    @classmethod
    def learn(cls, pool: Corpus, words: Ints) -> "WordVectors":
        """`words` gives each token the number of its word, which is its row of `vectors`."""
        seen = Occurrences(pool, np.arange(len(words)), words)
        context_keys, spelling_keys = _commonest(seen.context_keys(), MOST_CONTEXTS), _commonest(seen.spelling_keys())
        evidence = _Evidence(
            seen.counts, seen.contexts(KeyIndex(context_keys)), seen.spellings(KeyIndex(spelling_keys))
        )
        maps = evidence.learn_maps()
        first, importance = evidence.blend(*maps), np.sqrt(np.minimum(seen.counts, 10), dtype=np.float32)[:, None]

        around = seen.surroundings(first - maps[2], words)
        around -= np.average(around, axis=0, weights=importance[:, 0])
        second = unit(around @ principal_axes(unit(around.copy()) * importance, SECOND_SIZE, 0.15), SECOND_WEIGHT)
        both = np.hstack([first, second])
        merging = principal_axes((both - both.mean(axis=0)) * importance, SIZE)
        merged = both @ merging

        from_contexts, from_spellings, spelling_mean = (values @ merging[:FIRST_SIZE] for values in maps)
        short_first, rare = (
            evidence.blend(from_contexts, from_spellings, spelling_mean),
            seen.counts <= max(RARE, seen.counts.min()),
        )
        lead_mean = short_first[:, :LEADING].mean(axis=0)
        leads = short_first[:, :LEADING] - lead_mean
        shrinkage = np.linalg.norm(first[rare] @ merging[:FIRST_SIZE], axis=1).mean() + np.float32(1e-9)
        rest = merged[rare] / shrinkage - short_first[rare]
        inputs = np.column_stack([seen.surroundings(leads, words)[rare], np.ones(len(rest), np.float32)])
        regression = np.linalg.solve(inputs.T @ inputs + np.eye(inputs.shape[1]), inputs.T @ rest).astype(np.float32)
        return cls(
            vectors=unit(merged),
            contexts=context_keys,
            from_contexts=from_contexts,
            spellings=spelling_keys,
            from_spellings=from_spellings,
            spelling_mean=spelling_mean,
            leads=leads,
            lead_mean=lead_mean,
            from_surroundings=regression[:-1],
            second_mean=regression[-1],
            second_length=np.linalg.norm(rest, axis=1).mean(keepdims=True),
        )

    def of(self, corpus: Corpus, known: Ints, rows: Ints) -> Floats:
        """The table that `rows` points each token into: the vectors of the `known` words, then those of new words."""
        tokens, size = np.flatnonzero(rows >= len(known)), max(len(known), rows.max(initial=-1) + 1)
        vectors, leads = (np.empty((size, table.shape[1]), np.float32) for table in (self.vectors, self.leads))
        self.vectors.take(known, axis=0, out=vectors[: len(known)], mode="clip")
        if not len(tokens):
            return vectors
        new, first = Occurrences(corpus, tokens, rows[tokens] - len(known)), vectors[len(known) :]
        evidence = _Evidence(new.counts, new.contexts(self._context_index), new.spellings(self._spelling_index))
        evidence.blend(self.from_contexts, self.from_spellings, self.spelling_mean, out=first)
        self.leads.take(known, axis=0, out=leads[: len(known)], mode="clip")
        np.subtract(first[:, : leads.shape[1]], self.lead_mean, out=leads[len(known) :])
        second = new.surroundings(leads, rows) @ self.from_surroundings
        second += self.second_mean
        first += unit(second, self.second_length.item())
        unit(first)
        return vectors

    def arrays(self) -> Arrays:
        return {attribute.name: getattr(self, attribute.name) for attribute in fields(WordVectors)}

    @cached_property
    def _context_index(self) -> KeyIndex:
        return KeyIndex(self.contexts)

    @cached_property
    def _spelling_index(self) -> KeyIndex:
        return KeyIndex(self.spellings)


@frozen(eq=False)
class _Evidence:
    """What some words' first vectors are made of."""

    counts: Ints
    contexts: Counts
    spellings: Counts

    def learn_maps(self) -> tuple[Floats, Floats, Floats]:
        """The arguments of `blend`."""
        counts = self.contexts.to_scipy()
        by_row, by_column = ((counts.sum(axis=axis) + np.float32(1e-6)) ** -0.5 for axis in (1, 0))
        from_contexts = (
            singular_vectors((counts * by_row[:, None] * by_column).tocsr(), FIRST_SIZE) * by_column[:, None]
        )
        counted, weights = unit(counts @ from_contexts), np.sqrt(np.minimum(self.counts, 5), dtype=np.float32)
        mean = counted.mean(axis=0)
        return from_contexts, ridge(self.spellings.to_scipy(), counted - mean, weights, 10), mean

    def blend(
        self, from_contexts: Floats, from_spellings: Floats, spelling_mean: Floats, out: Floats | None = None
    ) -> Floats:
        first = self.spellings.directions(from_spellings, SPELLING_WEIGHT, origin=spelling_mean, out=out)
        return unit(self.contexts.directions(from_contexts, np.sqrt(self.counts), out=first, add=True))


def _commonest(keys: Ints, most: int | None = None) -> Ints:
    """The commonest keys that occur at least twice. There is always one, so that no matrix is empty."""
    index = KeyIndex()
    counts = np.bincount(index.add(keys[keys >= 0]))
    return index.keys()[np.argsort(-counts, kind="stable")[: np.clip((counts > 1).sum(), 1, most)]]
