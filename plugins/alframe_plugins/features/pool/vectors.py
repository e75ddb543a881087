"""Word vectors from a small pool.

A word's first vector is the SVD of its counts of neighbouring words, shapes and suffixes. Most words are too rare for
that alone, so it is blended with the vector that the word's spelling predicts. Its second vector summarises the first
vectors of its neighbours, which makes use of neighbours too rare to count. The two are merged by their principal axes.
"""

from functools import cached_property

import numpy as np
from attrs import define, field, fields

from alframe import Corpus, KeyIndex, Rows
from alframe.arrays import Arrays, Floats, Ints, mix
from alframe_plugins.features.parts import (
    EDGE,
    HEAD,
    LONG_SHAPE,
    PREFIXES,
    SHAPE,
    SUFFIXES,
    TAIL,
    WORD,
    distinct,
)
from alframe_plugins.features.pool.algebra import Sparse, principal_axes, ridge, singular_vectors, sparse, unit

SHIFTS = (-2, -1, 1, 2)
# What is counted: a column of `spell`, the neighbour's place in SHIFTS, and the weight.
CONTEXTS = (
    *((WORD, 0, 0.5), (WORD, 1, 1.0), (WORD, 2, 1.0), (WORD, 3, 0.5)),
    *((SHAPE, 1, 1.0), (SHAPE, 2, 1.0), (SUFFIXES[1], 1, 0.5), (SUFFIXES[1], 2, 0.5)),
)
SPELLING = [SHAPE, LONG_SHAPE, HEAD, TAIL, *SUFFIXES, *PREFIXES[2:]]
MOST_CONTEXTS = 8_000
FIRST_SIZE, SECOND_SIZE, SIZE = 100, 80, 80
SPELLING_WEIGHT = 1.5  # against the square root of the word's count
SECOND_WEIGHT = 0.7


class Occurrences:
    """Some tokens of a corpus, each standing for one of `count` words, with their neighbours."""

    def __init__(self, corpus: Corpus, parts: Ints, tokens: Ints, keys: Ints) -> None:
        self.words, examples = distinct(keys)
        self.count, self.counts = len(examples), np.bincount(self.words).astype(np.float32)[:, None]
        self.keys, self.parts = keys[examples], parts[corpus.words[tokens[examples]]]
        self._all_parts, self._vocabulary_of = parts, corpus.words
        sentences, around = corpus.sentence_of[tokens], tokens + np.array(SHIFTS)[:, None]
        inside = (around >= corpus.sentence_offsets[sentences]) & (around < corpus.sentence_offsets[sentences + 1])
        self.neighbours = np.where(inside, around, -1)  # a row for each shift

    def context_keys(self) -> Ints:
        """A row for each of CONTEXTS."""
        entries = self._vocabulary_of[self.neighbours]
        keys = np.array([self._all_parts[:, column].take(entries[place]) for column, place, _ in CONTEXTS], np.int64)
        keys[(self.neighbours < 0)[[place for _, place, _ in CONTEXTS]] | (keys < 0)] = EDGE
        return keys + (np.arange(len(CONTEXTS))[:, None] << 32)

    def context_counts(self, contexts: KeyIndex) -> Sparse:
        weights = np.repeat(np.array([weight for _, _, weight in CONTEXTS], np.float32), len(self.words))
        columns = contexts.find(self.context_keys()).ravel()
        counts = sparse(np.tile(self.words, len(CONTEXTS)), columns, weights, (self.count, len(contexts)))
        counts.data **= 0.35  # so that one habitual neighbour does not drown the rest
        return counts

    def spellings(self, known: KeyIndex) -> Rows:
        flags = known.find(self.parts[:, SPELLING])
        return Rows.of(np.empty((self.count, 0)), flags, np.ones(len(SPELLING)), len(known))

    def surroundings(self, vectors: Floats, row_of_token: Ints) -> Floats:
        """For each word, the direction of its neighbours' mean vector at each shift, side by side."""
        rows = np.where(self.neighbours < 0, -1, row_of_token[self.neighbours]).ravel()
        slots = (self.words * len(SHIFTS) + np.arange(len(SHIFTS))[:, None]).ravel()
        counts = sparse(slots, rows, np.ones(len(rows), np.float32), (self.count * len(SHIFTS), len(vectors))).sqrt()
        return unit(counts @ vectors, np.tile(1 / np.abs(SHIFTS), self.count)).reshape(self.count, -1)


@define(eq=False, slots=False, kw_only=True)
class WordVectors:
    """The vectors of the pool's words, and the maps that give a vector to any other word from its occurrences."""

    words: Ints = field(default=None)
    vectors: Floats = field(default=None)
    first_vectors: Floats = field(default=None)  # centred on `first_mean`
    first_mean: Floats = field(default=None)
    contexts: Ints = field(default=None)
    from_contexts: Floats = field(default=None)
    spellings: Ints = field(default=None)
    from_spellings: Floats = field(default=None)
    surroundings_mean: Floats = field(default=None)
    from_surroundings: Floats = field(default=None)
    merging: Floats = field(default=None)

    @classmethod
    def learn(cls, pool: Corpus, parts: Ints) -> "WordVectors":
        """`parts` is `spell` of the pool's vocabulary."""
        seen = Occurrences(pool, parts, np.arange(len(pool.words)), parts[:, WORD].take(pool.words))
        self, importance = cls(words=seen.keys), np.sqrt(np.minimum(seen.counts, 10))

        self.contexts = _commonest(seen.context_keys().ravel(), MOST_CONTEXTS)
        counts = seen.context_counts(self._context_index)
        by_row, by_column = ((counts.sum(axis=axis) + np.float32(1e-6)) ** -0.5 for axis in (1, 0))
        scaled = (counts * by_row[:, None] * by_column).tocsr()
        self.from_contexts = singular_vectors(scaled, FIRST_SIZE) * by_column[:, None]
        counted = unit(counts @ self.from_contexts)

        self.first_mean = counted.mean(axis=0)
        self.spellings = _commonest(seen.parts[:, SPELLING].ravel(), len(parts) * len(SPELLING))
        weights = np.sqrt(np.minimum(seen.counts[:, 0], 5))
        self.from_spellings = ridge(
            seen.spellings(self._spelling_index).to_csr(), counted - self.first_mean, weights, 10
        )
        self.first_vectors = self._first(seen, counted)

        around = seen.surroundings(self.first_vectors, seen.words)
        self.surroundings_mean = np.average(around, axis=0, weights=importance[:, 0])
        self.from_surroundings = principal_axes(unit(around - self.surroundings_mean) * importance, SECOND_SIZE, 0.15)
        both = self._both(self.first_vectors, around)
        self.merging = principal_axes((both - both.mean(axis=0)) * importance, SIZE)
        self.vectors = unit(both @ self.merging)
        return self

    def of(self, corpus: Corpus, parts: Ints, passages: Ints) -> tuple[Floats, Ints]:
        """A table of vectors, and each token's row. A new word gets a vector in each passage, from its uses there."""
        used = KeyIndex()
        rows = used.add(self._word_index.find(parts[:, WORD])).take(corpus.words)
        known, tokens = used.keys(), np.flatnonzero(rows < 0)
        if not len(tokens):
            return self.vectors[known], rows
        new = Occurrences(corpus, parts, tokens, mix(passages[tokens], parts[corpus.words[tokens], WORD]))
        rows[tokens] = len(known) + new.words
        first = self._first(new, unit(new.context_counts(self._context_index) @ self.from_contexts))
        around = new.surroundings(np.vstack([self.first_vectors[known], first]), rows)
        return np.vstack([self.vectors[known], unit(self._both(first, around) @ self.merging)]), rows

    def arrays(self) -> Arrays:
        return {attribute.name: getattr(self, attribute.name) for attribute in fields(WordVectors)}

    def _first(self, words: Occurrences, counted: Floats) -> Floats:
        spelled = unit(
            words.spellings(self._spelling_index).dot(self.from_spellings) + self.first_mean, SPELLING_WEIGHT
        )
        spelled += counted * np.sqrt(words.counts)
        return unit(spelled) - self.first_mean

    def _both(self, first: Floats, around: Floats) -> Floats:
        second = around @ self.from_surroundings
        second -= self.surroundings_mean @ self.from_surroundings
        return np.hstack([first + self.first_mean, unit(second, SECOND_WEIGHT)])

    @cached_property
    def _word_index(self) -> KeyIndex:
        return KeyIndex(self.words)

    @cached_property
    def _context_index(self) -> KeyIndex:
        return KeyIndex(self.contexts)

    @cached_property
    def _spelling_index(self) -> KeyIndex:
        return KeyIndex(self.spellings)


def _commonest(keys: Ints, most: int) -> Ints:
    """The commonest keys that occur at least twice. There is always one, so that no matrix is empty."""
    index = KeyIndex()
    counts = np.bincount(index.add(keys[keys >= 0]))
    return index.keys()[np.argsort(-counts, kind="stable")[: np.clip((counts > 1).sum(), 1, most)]]
