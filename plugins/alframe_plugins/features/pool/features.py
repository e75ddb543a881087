"""What the pool and a word's own document say about it."""

import numpy as np
from attrs import define, field

from alframe import Block, Corpus, KeyIndex, even_sample, passages
from alframe.arrays import Arrays, Bools, Floats, Ints
from alframe_plugins.features.parts import (
    ACRONYM,
    CAPITAL,
    CASE,
    EDGE,
    LOWER,
    SHAPE,
    WORD,
    parts_of,
    repetitive_block,
    shifted,
    spell,
)
from alframe_plugins.features.pool._counts import count_cases, neighbours, number_within
from alframe_plugins.features.pool.algebra import group_means
from alframe_plugins.features.pool.compact import compact, expanded
from alframe_plugins.features.pool.vectors import WordVectors

ABBREVIATION_REACH = 120  # sentences of a very long document, in the search for what an abbreviation stands for
MOST_WORDS = 1_000_000  # a larger pool is sampled
SUMMARY = 40  # how many of a vector's leading components go into means over a document
BRACKETS = spell(["(", ")"])[:, WORD]


@define(eq=False)
class PoolFeatures:
    """Word vectors and capitalisation learned from the unlabelled pool, and each word's other uses in its document."""

    _words: KeyIndex = field(init=False)  # the pool's, without regard to case
    _vectors: WordVectors = field(init=False)
    _case_counts: Ints = field(init=False)
    _saved: Arrays = field(init=False)

    def fit(self, pool: Corpus) -> None:
        if len(pool.words) > MOST_WORDS:
            pool = pool.select(even_sample(pool, MOST_WORDS / len(pool.words)))
        # In the order of their keys. The order in which they came would give the text away.
        keys, words = np.unique(parts_of(pool)[:, WORD].take(pool.words), return_inverse=True)
        words = words.astype(np.int32)
        counts = _count_cases(pool, words, np.zeros((2, len(keys)), np.int32))
        self.restore({**compact(WordVectors.learn(pool, words).arrays()), "words": keys, "case_counts": counts})

    def transform(self, corpus: Corpus) -> list[Block]:
        parts, words = parts_of(corpus), KeyIndex()
        passage_of = passages(corpus).take(corpus.sentence_of)
        # A group is all the tokens of one word in one passage.
        groups, word_of, sizes = number_within(words.add(parts[:, WORD]).take(corpus.words), passage_of, len(words))
        in_pool, repeated = self._words.find(words.keys()), _numbers(sizes > 1).take(groups)
        # The pool's words have one vector each. A new word has one for each of its groups.
        known, rows = in_pool[in_pool >= 0], _numbers(in_pool >= 0).take(word_of)
        rows = np.where(rows < 0, _numbers(rows < 0) + len(known), rows).take(groups)
        vectors = self._vectors.of(corpus, known, rows)
        summaries, beside = vectors[:, :SUMMARY], [shifted(corpus, rows, shift, past_end=-1) for shift in (-1, 1)]
        habits = self._case_habits(corpus, groups, in_pool.take(word_of))
        return [
            Block(vectors, rows, {-2: 0.7, -1: 1.2, 0: 1.75, 1: 1.2, 2: 0.7}),
            Block(group_means(summaries, repeated, *beside), repeated, {0: 0.75}),
            Block(group_means(summaries, passage_of, rows), passage_of, {0: 2.0}),
            _long_forms(corpus, summaries, rows),
            repetitive_block({-1: 0.5, 0: 1.0, 1: 0.5}, (habits, parts[:, SHAPE].take(corpus.words))),
        ]

    def _case_habits(self, corpus: Corpus, groups: Ints, in_pool: Ints) -> Ints:
        """How often each token's word is in lower case, in the pool and in this passage, from 0 to 5."""
        lower, upper = _count_cases(corpus, groups, self._case_counts.take(in_pool, axis=1) * (in_pool >= 0))
        habit = (lower + upper > 0).astype(np.int8) + (lower > 0) + (4 * lower > upper) + (lower > 4 * upper)
        return (habit + ((lower > 0) & (upper == 0))).take(groups)

    def save(self) -> Arrays:
        return self._saved

    def restore(self, arrays: Arrays) -> None:
        self._saved, rest = arrays, expanded(arrays)
        self._words, self._case_counts = KeyIndex(rest.pop("words")), rest.pop("case_counts")
        self._vectors, size = WordVectors.from_arrays(rest), len(self._words)
        if self._case_counts.shape != (2, size) or not len(self._vectors.vectors) == len(self._vectors.leads) == size:
            raise ValueError("its tables do not have a row for each word")


def _numbers(chosen: Bools) -> Ints:
    """0, 1, 2... for those that are chosen, and -1 for the rest."""
    return np.cumsum(chosen, dtype=np.int32) * chosen - 1


def _count_cases(corpus: Corpus, numbers: Ints, counts: Ints) -> Ints:
    """Add each number's tokens in lower case to row 0 of `counts`, and those with a free capital to row 1."""
    case = parts_of(corpus)[:, CASE]
    is_lower, is_upper = (case == LOWER).view(np.uint8), ((case == CAPITAL) | (case == ACRONYM)).view(np.uint8)
    count_cases(is_lower, is_upper, corpus.words, corpus.sentence_offsets, numbers, counts)
    return counts


def _long_forms(corpus: Corpus, vectors: Floats, rows: Ints) -> Block:
    """For each use of an abbreviation that its document gives in brackets, the vector of the word before them."""
    parts, sentences = parts_of(corpus), corpus.sentence_of
    acronyms = np.flatnonzero((parts[:, CASE] == ACRONYM).take(corpus.words))
    around = neighbours(corpus.words, sentences, acronyms, np.array([-1, 0, 1]))
    before, word, after = np.where(around < 0, EDGE, parts[around, WORD]).T
    same = KeyIndex().add(passages(corpus, ABBREVIATION_REACH)[sentences[acronyms]] * np.int64(2**31) + word)
    defined, used = (before == BRACKETS[0]) & (after == BRACKETS[1]), KeyIndex()
    meanings, index = np.full(len(acronyms), -1, np.int32), np.full(len(rows), -1, np.int32)
    meanings[same[defined]] = used.add(neighbours(rows, sentences, acronyms[defined], np.array([-2]))[:, 0])
    index[acronyms] = meanings[same]
    return Block(vectors[used.keys()], index)
