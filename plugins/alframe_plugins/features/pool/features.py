"""What the pool and a word's own document say about it."""

import numpy as np
from attrs import define, field

from alframe import Block, Corpus, KeyIndex
from alframe.arrays import Arrays, Ints, mix, owners
from alframe_plugins.features.parts import (
    ACRONYM,
    CAPITAL,
    CASE,
    LOWER,
    SHAPE,
    WORD,
    pair_flags,
    repetitive_block,
    shifted,
    spell,
)
from alframe_plugins.features.pool.algebra import group_means
from alframe_plugins.features.pool.vectors import WordVectors

LONGEST_DOCUMENT = 150  # sentences; anything longer is likely many texts without marks between them
PASSAGE = 12  # and is cut into passages of this many sentences
ABBREVIATION_REACH = 120  # or this many, in the search for what an abbreviation stands for
MOST_WORDS = 1_000_000  # a larger pool is sampled
SUMMARY = 40  # how many of a vector's leading components go into means over a document
BRACKETS = spell(["(", ")"])[:, WORD]


@define(eq=False)
class PoolFeatures:
    """Word vectors and capitalisation learned from the unlabelled pool, and each word's other uses in its document."""

    _vectors: WordVectors = field(init=False)
    _cased_words: KeyIndex = field(init=False)
    _case_counts: Ints = field(init=False)

    def fit(self, pool: Corpus) -> None:
        if len(pool.words) > MOST_WORDS:
            runs = np.arange(len(pool)) // PASSAGE
            share = MOST_WORDS / len(pool.words)
            pool = pool.select(np.flatnonzero(np.floor(runs * share) > np.floor((runs - 1) * share)))
        parts = spell(pool.vocabulary)
        self._vectors, self._cased_words = WordVectors.learn(pool, parts), KeyIndex()
        self._case_counts = _count_cases(pool, parts, self._cased_words.add(parts[:, WORD].take(pool.words)))

    def transform(self, corpus: Corpus) -> list[Block]:
        parts, passages = spell(corpus.vocabulary), _passages(corpus, PASSAGE)
        word = parts[:, WORD].take(corpus.words)
        repeats = KeyIndex().add(mix(passages, word))  # the same word in the same passage
        repeated = KeyIndex().add(np.where(np.bincount(repeats)[repeats] > 1, repeats, -1))
        vectors, rows = self._vectors.of(corpus, parts, passages)
        summaries = np.ascontiguousarray(vectors[:, :SUMMARY])
        beside = [group_means(summaries, shifted(corpus, rows, shift, past_end=-1), repeated) for shift in (-1, 1)]
        return [
            Block(vectors, rows, {-2: 0.7, -1: 1.2, 0: 1.75, 1: 1.2, 2: 0.7}),
            Block(np.hstack(beside), repeated, {0: 0.75}),
            Block(group_means(summaries, rows, passages), passages, {0: 2.0}),
            Block(summaries, _long_forms(corpus, parts, rows)),
            repetitive_block(self._case_flags(corpus, parts, repeats), {-1: 0.5, 0: 1.0, 1: 0.5}),
        ]

    def _case_flags(self, corpus: Corpus, parts: Ints, repeats: Ints) -> Ints:
        """How often the word is in lower case, in the pool and in this passage, paired with its shape here."""
        found = self._cased_words.find(parts[:, WORD])
        in_pool = self._case_counts[:, found] * (found >= 0)
        here = _count_cases(corpus, parts, repeats)
        lower, upper = in_pool.take(corpus.words, axis=1) + here.take(repeats, axis=1)
        habit = (lower + upper > 0).astype(np.int8) + (lower > 0) + (4 * lower > upper) + (lower > 4 * upper)
        habit += (lower > 0) & (upper == 0)
        return pair_flags((habit, parts[:, SHAPE].take(corpus.words)))

    def save(self) -> Arrays:
        return {**self._vectors.arrays(), "cased_words": self._cased_words.keys(), "case_counts": self._case_counts}

    def restore(self, arrays: Arrays) -> None:
        rest = dict(arrays)
        self._cased_words, self._case_counts = KeyIndex(rest.pop("cased_words")), rest.pop("case_counts")
        self._vectors = WordVectors(**rest)


def _passages(corpus: Corpus, sentences: int) -> Ints:
    """For each token, the number of its document, or of its run of `sentences` in a very long one."""
    documents = owners(corpus.document_offsets)
    places = np.arange(len(corpus)) - corpus.document_offsets[documents]
    long = np.diff(corpus.document_offsets)[documents] > LONGEST_DOCUMENT
    opens = np.where(long, places % sentences, places) == 0
    return (np.cumsum(opens, dtype=np.int32) - 1).take(corpus.sentence_of)


def _count_cases(corpus: Corpus, parts: Ints, numbers: Ints) -> Ints:
    """For each number, its tokens in lower case (row 0), and those with a capital that is not forced (row 1)."""
    case, size = parts[:, CASE].take(corpus.words), numbers.max(initial=-1) + 1
    lower = case == LOWER
    in_prose = np.bincount(corpus.sentence_of[lower], minlength=len(corpus)) > 0  # as opposed to a headline
    upper = np.append(((case == CAPITAL) | (case == ACRONYM)) & in_prose[corpus.sentence_of], False)
    upper[corpus.sentence_offsets] = False
    return np.array([np.bincount(numbers[chosen], minlength=size) for chosen in (lower, upper[:-1])], np.int32)


def _long_forms(corpus: Corpus, parts: Ints, rows: Ints) -> Ints:
    """For each use of an abbreviation that its document gives in brackets, the row of the word before the bracket."""
    word, acronyms = parts[:, WORD].take(corpus.words), np.flatnonzero((parts[:, CASE] == ACRONYM).take(corpus.words))
    same = KeyIndex().add(mix(_passages(corpus, ABBREVIATION_REACH)[acronyms], word[acronyms]))
    defined = ((shifted(corpus, word, -1) == BRACKETS[0]) & (shifted(corpus, word, 1) == BRACKETS[1]))[acronyms]
    meanings, long_forms = np.full(len(acronyms), -1, np.int32), np.full(len(word), -1, np.int32)
    meanings[same[defined]] = shifted(corpus, rows, -2, past_end=-1)[acronyms[defined]]
    long_forms[acronyms] = meanings[same]
    return long_forms
