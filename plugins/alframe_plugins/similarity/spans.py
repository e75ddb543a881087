"""Word similarity, entity similarity and density (thesis, section 3.2)."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from alframe import Candidates, FeatureMatrix, KeyIndex, Learner, Rows
from alframe.arrays import Floats, Ints, hash_runs, mix, offsets_of, ranges
from alframe_plugins.similarity.dtw import Sequences, similarities


class WordTypes:
    """The distinct descriptions of words in a corpus, and the cosine between them under the learner's kernel."""

    def __init__(self, features: FeatureMatrix, learner: Learner) -> None:
        self.features, self._of_words = features, features.own_features()
        self._kernel = getattr(learner, "kernel_function", lambda dots, squares, other_squares: dots)

    @cached_property
    def of_token(self) -> Ints:
        return KeyIndex().add(mix(*(block.index for block in self._of_words.blocks)))

    @cached_property
    def rows(self) -> Rows:
        some_token = np.empty(self.of_token.max() + 1, np.int64)
        some_token[self.of_token] = np.arange(len(self.of_token))
        return self._of_words.rows(some_token, KeyIndex())

    @cached_property
    def _squares(self) -> Floats:
        return self.rows.squares()

    @cached_property
    def _inverse_norms(self) -> Floats:
        return np.maximum(np.abs(self._kernel(self._squares.copy(), self._squares, self._squares)), 1e-12) ** -0.5

    def cosines(self, types: Ints) -> Callable[[Ints], Floats]:
        """A function that gives the cosines of these types (rows) with any others (columns)."""
        rows, squares, inverse_norms = self.rows[types], self._squares[types, None], self._inverse_norms[types, None]

        def with_others(others: Ints) -> Floats:
            values = self._kernel(rows.dots(self.rows[others]), squares, self._squares[others])
            values *= inverse_norms
            values *= self._inverse_norms[others]
            return np.minimum(np.abs(values, out=values), 1, out=values)

        return with_others

    def strings(self, candidates: Candidates) -> Sequences:
        words = self.of_token[ranges(candidates.starts, candidates.ends)]
        return Sequences(words, offsets_of(candidates.ends - candidates.starts))

    def comparer(self, strings: Sequences) -> Callable[[Sequences], Iterator[tuple[Ints, Floats]]]:
        used = KeyIndex()
        local = Sequences(used.add(strings.words), strings.offsets)
        cosines = self.cosines(used.keys())
        return lambda queries: similarities(local, queries, lambda words: 1 - cosines(words))


class WarpingSimilarity:
    """The cosine of words' own features under the learner's kernel, extended to spans by dynamic time warping."""

    def __init__(self) -> None:
        self._types: WordTypes
        self._forget_density()

    def _forget_density(self) -> None:
        self._strings = Sequences(np.empty(0, np.int32), np.zeros(1, np.int64))
        self._counts: Ints = np.empty(0, np.int64)
        self._sums: Floats = np.empty(0)  # each string's similarity to all candidates, itself included

    def bind(self, features: FeatureMatrix, learner: Learner) -> None:
        if not hasattr(self, "_types") or features is not self._types.features:
            self._types = WordTypes(features, learner)
            self._forget_density()

    def words(self, tokens: Ints, others: Ints) -> Floats:
        return self._types.cosines(self._types.of_token[tokens])(self._types.of_token[others])

    def spans(self, candidates: Candidates, others: Candidates) -> Floats:
        return self.against(candidates)(others)

    def against(self, candidates: Candidates) -> Callable[[Candidates], Floats]:
        compare = self._types.comparer(self._types.strings(candidates))

        def spans(others: Candidates) -> Floats:
            out = np.empty((len(candidates), len(others)), np.float32)
            for group, values in compare(self._types.strings(others)):
                out[:, group] = values
            return out

        return spans

    def keys(self, candidates: Candidates) -> Ints:
        return _keys(self._types.strings(candidates))

    def density(self, candidates: Candidates) -> Floats:
        """Exact, but kept for each distinct string, and updated for those that came or went since the last call."""
        strings, index = self._types.strings(candidates), KeyIndex(_keys(self._strings))
        numbers = index.add(_keys(strings))
        old, firsts = len(self._strings), np.unique(numbers, return_index=True)[1]
        arrivals = strings[firsts[numbers[firsts] >= old]]
        every = Sequences(
            np.concatenate([self._strings.words, arrivals.words]),
            np.concatenate([self._strings.offsets, self._strings.offsets[-1] + arrivals.offsets[1:]]),
        )
        counts = np.bincount(numbers, minlength=len(every))
        changes = counts - np.pad(self._counts, (0, len(arrivals)))
        present, changed = np.flatnonzero(counts), np.flatnonzero(changes)

        sums = np.pad(self._sums, (0, len(arrivals)))
        afresh = np.zeros(len(every))
        present_counts = counts[present].astype(np.float32)
        for group, values in self._types.comparer(every[present])(every[changed]):
            sums[present] += values @ changes[changed[group]].astype(np.float32)
            afresh[changed[group]] = present_counts @ values  # similarity is symmetric
        sums[changed] = afresh[changed]

        self._strings, self._counts, self._sums = every[present], counts[present], sums[present]
        return np.maximum(sums[numbers] - 1, 0) / max(len(candidates) - 1, 1)


def _keys(strings: Sequences) -> Ints:
    return hash_runs(strings.words, strings.offsets)
