"""The evidence for a word's vector: its spelling, and its neighbours wherever it occurs."""

import numpy as np

from alframe import Corpus, KeyIndex
from alframe.arrays import Floats, Ints, offsets_of
from alframe_plugins.features.parts import EDGE, HEAD, LONG_SHAPE, PREFIXES, SHAPE, SUFFIXES, TAIL, WORD, parts_of
from alframe_plugins.features.pool._counts import context_keys, neighbours, sort_by_word
from alframe_plugins.features.pool.algebra import Counts

SHIFTS = np.array([-2, -1, 1, 2])
# What is counted: a column of `spell`, and the neighbour's place in SHIFTS.
CONTEXTS = np.array(
    [(WORD, 0), (WORD, 1), (WORD, 2), (WORD, 3), (SHAPE, 1), (SHAPE, 2), (SUFFIXES[1], 1), (SUFFIXES[1], 2)]
)
CONTEXT_WEIGHTS = np.array([0.5, 1.0, 1.0, 0.5, 1.0, 1.0, 0.5, 0.5])
CONTEXT_POWER = 0.35  # of the counts, so that one habitual neighbour does not drown the rest
SPELLING = [SHAPE, LONG_SHAPE, HEAD, TAIL, *SUFFIXES, *PREFIXES[2:]]


class Occurrences:
    """Some tokens of a corpus, grouped by the word that each stands for."""

    def __init__(self, corpus: Corpus, tokens: Ints, words: Ints) -> None:
        """`words` has a number for each of `tokens`, from 0 up with none left out."""
        self._corpus, self.counts = corpus, np.bincount(words)
        self._runs = offsets_of(self.counts)
        self._tokens = sort_by_word(tokens, words, self._runs.copy())

    def __len__(self) -> int:
        """The number of words."""
        return len(self.counts)

    def context_keys(self) -> Ints:
        """A row for each token, with a column for each of CONTEXTS."""
        return context_keys(parts_of(self._corpus), self._around(self._corpus.words), CONTEXTS, EDGE)

    def spelling_keys(self) -> Ints:
        """A row for each word, as it was last written."""
        entries = self._corpus.words[self._tokens[self._runs[1:] - 1]]
        return parts_of(self._corpus).take(entries, axis=0).take(SPELLING, axis=1)

    def contexts(self, known: KeyIndex) -> Counts:
        return Counts.of(known.find(self.context_keys()), self._runs, len(known), CONTEXT_WEIGHTS, CONTEXT_POWER)

    def spellings(self, known: KeyIndex) -> Counts:
        return Counts.of(known.find(self.spelling_keys()), np.arange(len(self) + 1), len(known))

    def surroundings(self, vectors: Floats, row_of_token: Ints) -> Floats:
        """For each word, the direction of its neighbours' mean vector at each shift, side by side."""
        counts = Counts.of(self._around(row_of_token), self._runs, len(vectors), power=0.5, apart=True)
        return counts.directions(vectors, np.tile(1 / np.abs(SHIFTS), len(self))).reshape(len(self), -1)

    def _around(self, values: Ints) -> Ints:
        return neighbours(values, self._corpus.sentence_of, self._tokens, SHIFTS)
