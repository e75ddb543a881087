"""The parts of words, and ways to make flags of them."""

from weakref import WeakKeyDictionary

import numpy as np

from alframe import Block, Corpus, KeyIndex
from alframe.arrays import Ints
from alframe_plugins.features._spelling import hash_pairs, shift_within
from alframe_plugins.features._spelling import spell as spell

# The columns of `spell`. WORD ignores case; HEAD and TAIL are the parts before the first hyphen and after the last.
CASE, WORD, SHAPE, LONG_SHAPE, HEAD, TAIL = range(6)
SUFFIXES, PREFIXES = [*range(6, 11)], [*range(11, 16)]  # of 1 to 5 letters
LOWER, CAPITAL, ACRONYM, CASELESS = range(4)  # the values of CASE
EDGE = 0  # the key of whatever lies past the end of a sentence

_spelled: WeakKeyDictionary[Corpus, Ints] = WeakKeyDictionary()


def parts_of(corpus: Corpus) -> Ints:
    """`spell` of the corpus's vocabulary, which several plugins want in turn."""
    if corpus not in _spelled:
        _spelled[corpus] = spell(corpus.vocabulary)
    return _spelled[corpus]


def shifted(corpus: Corpus, values: Ints, shift: int, past_end: int = EDGE) -> Ints:
    """For each token, the value of the token `shift` places on in its sentence."""
    return shift_within(np.ascontiguousarray(values, np.int32), corpus.sentence_offsets, shift, past_end)


def pair_flags(*pairs: tuple[Ints, Ints]) -> Ints:
    """A table with a column of flags for each pair of values."""
    flags = np.empty((len(pairs[0][0]), len(pairs)), np.int32)
    for column, (first, second) in enumerate(pairs):
        hash_pairs(np.asarray(first, np.int32), np.asarray(second, np.int32), column, flags[:, column])
    return flags


def repetitive_block(window: dict[int, float], *pairs: tuple[Ints, Ints]) -> Block:
    """The flags of one or two pairs of values for each token, where few tokens differ, so each kind is scored once."""
    kinds, flags = KeyIndex(), pair_flags(*pairs)
    index = kinds.add(flags.view(f"i{4 * len(pairs)}")[:, 0])  # two flags side by side make one long key
    return Block(kinds.keys().astype(f"i{4 * len(pairs)}")[:, None].view(np.int32), index, window)
