"""A text as the pieces that a name may start and end with, each in the form in which names are compared."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from attrs import frozen

from alframe import Corpus, is_idle_mark, name_key
from alframe.arrays import Ints, offsets_of, ranges

# What is written onto a name: an elided word before it, as in d'Orvanie, or an ending, as in Turkish and Korean.
ELISION = re.compile(r"(?:[cdjlmnst]|[a-z]*qu|un|(?:a|da|de|ne|su|co|que)ll)['’](?=\w)", re.IGNORECASE)
ENDING = re.compile(r"(?<=\w)['’](?=\w)")
PARTICLES = re.compile(
    "(?:은|는|이|가|을|를|의|에|에서|에게|한테|께|께서|와|과|이?랑|하고|으?로|으?로[서써]|도|만|부터|까지|보다|처럼|이?나|"
    "이?라는|이?라고|이?며|이다|입니다|이었다|였다|들|씨|님){1,3}"
)
LETTER, DIGIT = 1, 2
Piece = tuple[bytes, int, int, int, int]  # its key, its offset in the word, and `Stems.opens`, `closes` and `capitals`


@frozen(eq=False)
class Stems:
    """Most are whole words. The hyphens and dots that only part words are left out."""

    # A row for each distinct piece.
    keys: Ints  # in UTF-8, end to end
    key_offsets: Ints
    opens: Ints  # whether it starts with a LETTER, a DIGIT or neither
    closes: Ints
    capitals: Ints  # how many it has, up to 2
    places: Ints  # where it starts in its word
    # A row for each piece of the text.
    pieces: Ints
    tokens: Ints

    @classmethod
    def of(cls, corpus: Corpus) -> "Stems":
        by_word = list(map(_pieces, corpus.vocabulary))
        keys, *columns = list(zip(*chain.from_iterable(by_word), strict=True)) or [()] * 5
        places, kinds = np.array(columns[0], np.int64), np.array(columns[1:], np.uint8)
        firsts, tokens = offsets_of(list(map(len, by_word))), np.flatnonzero(~_idle(corpus))
        starts, ends = firsts[corpus.words[tokens]], firsts[corpus.words[tokens] + 1]
        table = np.frombuffer(b"".join(keys), np.uint8), offsets_of(list(map(len, keys))), kinds[0], kinds[1], kinds[2]
        return cls(*table, places, ranges(starts, ends).astype(np.int32), np.repeat(tokens, ends - starts))

    def at(self, tokens: Sequence[int] | Ints) -> Ints:
        """The first piece from each of these tokens on."""
        return self.tokens.searchsorted(tokens).astype(np.int64)


def has_affixes(corpus: Corpus) -> bool:
    return any(len(_pieces(word)) > 1 for word in corpus.vocabulary)


def capitals_of(name: str) -> int:
    return 0 if name.islower() else min(sum(map(str.isupper, name)), 2)


@lru_cache(2**17)
def _pieces(word: str) -> list[Piece]:
    cuts = {0, len(word)}
    if elided := ELISION.match(word):
        cuts.add(elided.end())
    elif (ending := ENDING.search(word)) and word[ending.end()].islower():
        cuts.add(ending.start())
    elif not word.isascii():
        cuts.update(at for at in range(max(len(word) - 9, 2), len(word)) if PARTICLES.fullmatch(word, at))
    pieces = []
    for start, end in pairwise(sorted(cuts)):
        key = name_key(word[start:end])
        kinds = _kind(key[:1]), _kind(key[-1:]) * (end == len(word))
        pieces.append((key.encode(errors="replace"), start, *kinds, capitals_of(word[start:end])))
    return pieces


@lru_cache(2**12)
def _kind(character: str) -> int:
    return DIGIT if character.isdecimal() else LETTER * (" " in name_key(f"a {character}"))


def _idle(corpus: Corpus) -> Ints:
    """For each token, whether it is a mark that is no part of a name."""
    may_be = [len(word) == 1 and is_idle_mark(f"a{word}Inc", 1) for word in corpus.vocabulary]
    idle = np.array(may_be, bool)[corpus.words]
    edges = pairwise(corpus.sentence_offsets[corpus.document_offsets].tolist())
    for document, (first, last) in zip(corpus.documents, edges, strict=True) if idle.any() else ():
        marks = np.flatnonzero(idle[first:last])
        idle[first + marks] = [is_idle_mark(document.text, at) for at in np.asarray(document.tokens)[marks, 0].tolist()]
    return idle
