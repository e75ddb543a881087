"""Which words look like names, before any label says so."""

import numpy as np

from alframe import Corpus
from alframe.arrays import Floats

NEARBY = 150  # words; a name tends to come again within this many, and "for" no more than anywhere else


def name_likeness(corpus: Corpus) -> Floats:
    """For each word of the vocabulary, from 0 to 1. A name comes in bursts, or has a capital where none is due."""
    possible = np.array([_could_be_a_name(word) for word in corpus.vocabulary])
    return possible * (1 - (1 - _burstiness(corpus)) * (1 - _capitalised(corpus)))


def _could_be_a_name(word: str) -> bool:
    """Not a number, a sign or a lone capital, such as "I"."""
    return any(map(str.isalpha, word)) and not (len(word) == 1 and word.isupper())


def _burstiness(corpus: Corpus) -> Floats:
    """The share of a word's uses that soon come again, beyond what its frequency would give by chance."""
    size, counts = len(corpus.vocabulary), np.bincount(corpus.words, minlength=len(corpus.vocabulary))
    order = np.argsort(corpus.words, kind="stable")
    words = corpus.words[order]
    again = (words[1:] == words[:-1]) & (np.diff(order) <= NEARBY)
    by_chance = -np.expm1(-NEARBY * counts / len(words))
    excess = np.bincount(words[1:], again, size) / (counts + 1) - by_chance
    return np.clip(excess, 0, 1)


def _capitalised(corpus: Corpus) -> Floats:
    """For a word with a capital, the share of its uses inside a sentence that are not in lower case."""
    size = len(corpus.vocabulary)
    inside = np.bincount(corpus.words, minlength=size)
    inside -= np.bincount(corpus.words[corpus.sentence_offsets[:-1]], minlength=size)
    uses = dict(zip(corpus.vocabulary, inside.tolist(), strict=True))
    lower = np.array([uses.get(word.lower(), 0) if word != word.lower() else np.inf for word in corpus.vocabulary])
    return inside / (inside + lower + 1)
