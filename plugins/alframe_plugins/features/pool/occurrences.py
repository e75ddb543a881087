"""The evidence for a word's vector: its spelling, and its neighbours wherever it occurs."""

import numpy as np

from alframe import Corpus, KeyIndex
from alframe.arrays import Floats, Ints, offsets_of
from alframe_plugins.features.parts import EDGE, HEAD, LONG_SHAPE, PREFIXES, SHAPE, SUFFIXES, TAIL, WORD, parts_of
from alframe_plugins.features.pool.algebra import Counts

SHIFTS = (-2, -1, 1, 2)
# What is counted: a column of `spell`, the neighbour's place in SHIFTS, and the weight.
CONTEXTS = (
    *((WORD, 0, 0.5), (WORD, 1, 1.0), (WORD, 2, 1.0), (WORD, 3, 0.5)),
    *((SHAPE, 1, 1.0), (SHAPE, 2, 1.0), (SUFFIXES[1], 1, 0.5), (SUFFIXES[1], 2, 0.5)),
)
CONTEXT_POWER = 0.35  # of the counts, so that one habitual neighbour does not drown the rest
SPELLING = [SHAPE, LONG_SHAPE, HEAD, TAIL, *SUFFIXES, *PREFIXES[2:]]


class Occurrences:
    """Some tokens of a corpus, grouped by the word that each stands for."""

    def __init__(self, corpus: Corpus, tokens: Ints, words: Ints) -> None:
        """`words` has a number for each of `tokens`, from 0 up with none left out."""
        self._corpus, self.counts = corpus, np.bincount(words)
        self._runs, self._tokens = offsets_of(self.counts), tokens[np.argsort(words, kind="stable")]
        offsets, sentences = corpus.sentence_offsets, corpus.sentence_of[self._tokens]
        around = self._tokens + np.array(SHIFTS)[:, None]  # a row for each shift
        self._outside = (around < offsets[sentences]) | (around >= offsets[sentences + 1])
        self._neighbours = around * ~self._outside

    def __len__(self) -> int:
        """The number of words."""
        return len(self.counts)

    def context_keys(self) -> Ints:
        """A row for each of CONTEXTS."""
        columns, places, _ = map(list, zip(*CONTEXTS, strict=True))
        parts, entries = parts_of(self._corpus), self._corpus.words.take(self._neighbours)
        keys = parts.take(entries[places] * np.int64(parts.shape[1]) + np.array(columns)[:, None])
        keys[self._outside[places] | (keys < 0)] = EDGE
        return keys + (np.arange(len(CONTEXTS))[:, None] << 32)

    def spelling_keys(self) -> Ints:
        """A row for each word, as it was last written."""
        entries = self._corpus.words[self._tokens[self._runs[1:] - 1]]
        return parts_of(self._corpus).take(entries, axis=0).take(SPELLING, axis=1)

    def contexts(self, known: KeyIndex) -> Counts:
        weights = np.array([weight for _, _, weight in CONTEXTS])
        return Counts.of(known.find(self.context_keys()).T, self._runs, len(known), weights, CONTEXT_POWER)

    def spellings(self, known: KeyIndex) -> Counts:
        return Counts.of(known.find(self.spelling_keys()), np.arange(len(self) + 1), len(known))

    def surroundings(self, vectors: Floats, row_of_token: Ints) -> Floats:
        """For each word, the direction of its neighbours' mean vector at each shift, side by side."""
        rows = np.where(self._outside, -1, row_of_token.take(self._neighbours))
        counts = Counts.of(rows.T, self._runs, len(vectors), power=0.5, apart=True)
        around = np.zeros((len(self) * len(SHIFTS), vectors.shape[1]), np.float32)
        return counts.add_directions(vectors, np.tile(1 / np.abs(SHIFTS), len(self)), around).reshape(len(self), -1)
