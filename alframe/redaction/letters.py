"""Finding a name however it is written. Only letters and digits are compared, without their case or accents."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from alframe._native.keys import KeyIndex
from alframe.arrays import Bools, Ints, offsets_of, ranges
from alframe.text.words import unspaced_pieces

GAP = "\n\n"  # between texts
LONGEST = 200  # letters. A longer name is sought by its words.
WITH_ENDING, INSIDE_WORDS = 3, 5  # a name of so many letters is found before an s, and anywhere in a word
PARTICLE = 3  # letters: a number as short, or a word like "van" within a name with capitals, is an ordinary word
SIGN, HIDDEN, LOWER, UPPER, DIGIT, UNSPACED = range(6)
BROKEN_LINE = re.compile(r"[-\u00ad\u2010][ \t]*(?:\r\n?|\n)[ \t]*")
BASE = 0x9E3779B97F4A7C15  # of the polynomial that gives a run of letters its key


class Letters:
    """The letters of some texts, end to end. A range of them starts and ends at positions in this array."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text, self.origins = GAP.join(texts), offsets_of([len(text) + len(GAP) for text in texts])
        used = KeyIndex()
        numbers = used.add(_codes(self.text))
        characters = list(map(chr, used.keys().tolist()))
        folds = list(map(_folded, characters))
        firsts, kinds = offsets_of(list(map(len, folds))), np.array(list(map(_kind, characters)), np.uint8)[numbers]
        counts = np.diff(firsts)[numbers]
        self.before = offsets_of(counts)  # for each character, how many letters come before it
        self.places = np.repeat(np.arange(len(counts)), counts)  # for each letter, its character
        within = np.arange(len(self.places)) - self.before[self.places]
        self.codes = _codes("".join(folds))[firsts[numbers[self.places]] + within]
        self.kinds = kinds[self.places]
        self.bounds = self.before[self.origins.clip(0, len(counts))]  # each text's first letter, and then their number
        self.owners = np.repeat(np.arange(len(texts)), np.diff(self.bounds))

        # A word ends at a sign, at a capital as in "MiraKovac", and where letters meet digits.
        signs, left, right = np.cumsum(kinds == SIGN, dtype=np.int32)[self.places], self.kinds[:-1], self.kinds[1:]
        turns = (left != right) & ~((left == UPPER) & (right == LOWER))
        self.is_edge, is_gap = np.ones((2, len(self.codes) + 1), bool)
        is_gap[1:-1] = (signs[1:] > signs[:-1]) | (right == UNSPACED) | (left == UNSPACED)
        self.is_edge[1:-1] = is_gap[1:-1] | (turns & (within[1:] == 0))
        self.edges, self.words = np.flatnonzero(self.is_edge), np.cumsum(self.is_edge, dtype=np.int32) - 1
        is_gap[self.before[[found.end() for found in BROKEN_LINE.finditer(self.text)]]] = False
        is_gap[[0, -1]] = True
        self.gaps = np.flatnonzero(is_gap)  # the edges of words as a reader sees them: "DeWit" and "Mül-⏎ler" are one

        # So that a mark or a soft hyphen goes with its letter.
        self._shown = np.append(np.flatnonzero(kinds != HIDDEN), len(kinds)) if HIDDEN in kinds else None
        self._powers = np.cumprod(np.full(len(self.codes) + 1, BASE, np.uint64))
        self._sums = np.zeros(len(self.codes) + 1, np.uint64)
        np.cumsum(self.codes.astype(np.uint64) * self._powers[:-1], out=self._sums[1:])

    def __len__(self) -> int:
        return len(self.codes)

    def keys(self, starts: Ints, ends: Ints, scopes: Ints | int = 0) -> Ints:
        """The same for the same letters in the same scope, in any text."""
        sums = (self._sums[ends] - self._sums[starts]) * _inverse_powers(len(self).bit_length())[starts]
        return ((sums + np.asarray(scopes, np.uint64) * np.uint64(BASE**3 % 2**64)) >> np.uint64(1)).view(np.int64)

    def in_characters(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Where these ranges lie in `text`, widened to whole words."""
        after = self.places[self.edges[self.words[ends - 1] + 1] - 1] + 1
        if self._shown is not None:
            after = self._shown[self._shown.searchsorted(after)]
        return self.places[self.edges[self.words[starts]]], after

    def are_whole(self, starts: Ints, ends: Ints) -> Bools:
        return self.is_edge[starts] & self.is_edge[ends]

    def may_be_names(self, starts: Ints, ends: Ints) -> Bools:
        """Whether a name with these letters would be recognised here: "Anns" and "mkovac" are, "annual" is not."""
        is_name = self.are_whole(starts, ends) & (self.owners[starts] == self.owners[ends - 1])
        starts, ends = starts[rest := ~is_name], ends[rest]
        lengths, after = ends - starts, ends.clip(0, len(self) - 1)
        has_ending = self.is_edge[starts] & (self.codes[after] == ord("s")) & self.is_edge[after + 1]
        has_ending &= ~self.is_edge[ends] & (self.owners[starts] == self.owners[after])
        is_inside = self.gaps[self.gaps.searchsorted(starts, "right")] >= ends
        is_name[rest] = (has_ending & (lengths >= WITH_ENDING)) | (is_inside & (lengths >= INSIDE_WORDS))
        return is_name


class Hits(NamedTuple):
    starts: Ints
    ends: Ints
    phrases: Ints

    def only(self, which: Bools) -> "Hits":
        return Hits(*(column[which] for column in self))


class Phrases:
    """Runs of letters to look for. With `scopes`, each is sought only in the text of that number."""

    def __init__(self, letters: Letters, starts: Ints, ends: Ints, scopes: Ints | None = None) -> None:
        self._is_scoped, self._known = scopes is not None, KeyIndex()
        scopes = np.zeros(len(starts), np.int64) if scopes is None else scopes
        self.numbers: Ints = self._known.add(letters.keys(starts, ends, scopes))  # of each; equal ones share theirs
        self.count = len(self._known)
        self.examples: Ints = np.empty(self.count, np.int64)  # for each number, the first that has it
        self.examples[self.numbers[::-1]] = np.arange(len(starts))[::-1]
        starts, ends, scopes = starts[self.examples], ends[self.examples], scopes[self.examples]
        lengths = np.minimum(ends - starts, LONGEST)
        # Their beginnings are numbered after them.
        self._known.add(
            letters.keys(starts.repeat(lengths), ranges(starts, starts + lengths) + 1, scopes.repeat(lengths))
        )

    @classmethod
    def of(cls, names: Sequence[str]) -> "Phrases":
        letters = Letters(names)
        return cls(letters, letters.bounds[:-1], letters.bounds[1:])

    def has(self, letters: Letters, starts: Ints, ends: Ints) -> Bools:
        numbers = self._known.find(letters.keys(starts, ends))
        return (numbers >= 0) & (numbers < self.count)

    def find(self, letters: Letters, starts: Ints | None = None) -> Hits:
        """Each place where one of them may be a name. All `starts` go forward together, a letter at a time."""
        starts = np.arange(len(letters) if self.count else 0) if starts is None else starts
        ends = starts + np.where(letters.is_edge[starts], 1, INSIDE_WORDS)
        found: list[tuple[Ints, ...]] = [(starts[:0], starts[:0], starts[:0])]
        while len(starts):
            starts, ends = starts[ends <= len(letters)], ends[ends <= len(letters)]
            numbers = self._known.find(letters.keys(starts, ends, letters.owners[starts] if self._is_scoped else 0))
            going = np.flatnonzero(numbers >= 0)
            starts, ends, numbers = starts[going], ends[going], numbers[going]
            whole = np.flatnonzero(numbers < self.count)
            found.append((starts[whole], ends[whole], numbers[whole]))
            ends = ends + 1
        hits = Hits(*map(np.concatenate, zip(*found, strict=True)))
        return hits.only(letters.may_be_names(hits.starts, hits.ends))


def words_of(name: str) -> tuple[str, ...]:
    """Its words, as they are compared."""
    return tuple("".join(" " if _kind(sign) == SIGN else _folded(sign) for sign in name).split())


def _codes(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


@cache
def _inverse_powers(bits: int) -> Ints:
    """Worked out for a power of two letters, so that few tables serve all texts."""
    return np.cumprod(np.full(2**bits, pow(BASE, -1, 2**64), np.uint64)) * np.uint64(BASE)


@cache
def _folded(character: str) -> str:
    if _kind(character) in (SIGN, HIDDEN):
        return ""
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).upper().casefold())
    return "".join(_bare(part) for part in parts if _kind(part) not in (SIGN, HIDDEN))


def _bare(letter: str) -> str:
    """Unicode does not take ø or ł apart, but its names do."""
    stroked = re.fullmatch(r"LATIN SMALL LETTER (\w) WITH .*", unicodedata.name(letter, ""))
    return stroked[1].lower() if stroked else letter


@cache
def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if category in ("Cf", "Mn"):
        return HIDDEN
    if category[0] not in "LMN" or character == "ʼ":
        return SIGN
    if category[0] == "N":
        return DIGIT
    return UNSPACED if unspaced_pieces(character) else UPPER if category in ("Lu", "Lt") else LOWER
