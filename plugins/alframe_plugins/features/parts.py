"""The parts of words, and ways to make flags of them."""

import numpy as np

from alframe import Block, Corpus, KeyIndex
from alframe.arrays import Ints, mix
from alframe_plugins.features._spelling import hash_pairs
from alframe_plugins.features._spelling import spell as spell

# The columns of `spell`. WORD ignores case; HEAD and TAIL are the parts before the first hyphen and after the last.
CASE, WORD, SHAPE, LONG_SHAPE, HEAD, TAIL = range(6)
SUFFIXES, PREFIXES = [*range(6, 11)], [*range(11, 16)]  # of 1 to 5 letters
LOWER, CAPITAL, ACRONYM, CASELESS = range(4)  # the values of CASE
EDGE = 0  # the key of whatever lies past the end of a sentence


def shifted(corpus: Corpus, values: Ints, shift: int, past_end: int = EDGE) -> Ints:
    """For each token, the value of the token `shift` places on in its sentence."""
    moved, offsets = np.roll(values, -shift), corpus.sentence_offsets
    for step in range(abs(shift)):
        ends = offsets[1:] - 1 - step if shift > 0 else offsets[:-1] + step
        moved[ends[np.diff(offsets) > step]] = past_end
    return moved


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """A number for each key, the same for equal keys, and a position at which each number occurs."""
    index = KeyIndex()
    numbers = index.add(keys)
    positions = np.empty(len(index), np.int64)
    positions[numbers] = np.arange(len(keys))
    return numbers, positions


def pair_flags(*pairs: tuple[Ints, Ints]) -> Ints:
    """A table with a column of flags for each pair of values."""
    flags = np.empty((len(pairs[0][0]), len(pairs)), np.int32)
    for column, (first, second) in enumerate(pairs):
        hash_pairs(np.asarray(first, np.int32), np.asarray(second, np.int32), column, flags[:, column])
    return flags


def repetitive_block(flags: Ints, window: dict[int, float]) -> Block:
    """The block for a row of flags for each token, where few rows differ and so each is scored once."""
    numbers, positions = distinct(mix(*flags.T))
    return Block(flags[positions], numbers, window)
