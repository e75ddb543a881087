"""From places that overlap to the cuts in a text, and to the text with placeholders."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np
from attrs import evolve

from alframe._native.keys import KeyIndex
from alframe.arrays import Bools, offsets_of
from alframe.redaction import patterns
from alframe.redaction.letters import DIGIT, GAP, LOWER, PARTICLE, Letters, Phrases
from alframe.redaction.places import FOUND, GIVEN, Places, greatest
from alframe.redaction.pseudonyms import Pseudonyms
from alframe.text.excerpts import CONTEXT
from alframe.text.ranges import RangeIndex, subtract_ranges

WORD = re.compile(r"(?:\[\w+ \d+\]|\S)+")  # a pseudonym has a space in it


def cuts(letters: Letters, places: Places, kept: Places) -> Places:
    """Ranges in order, clear of each other and of what is `kept`, each named by its pattern or its longest place.

    A doubted place may join two found names. Each still gets a cut of its own.
    """
    places = places[np.argsort(places.starts, kind="stable")]
    opens, is_found = _opens(places), places.levels >= FOUND
    runs, heads = np.cumsum(opens), np.flatnonzero(is_found)[_opens(places[is_found])]
    opens[heads[1:][runs[heads[1:]] == runs[heads[:-1]]]] = True
    groups, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    merit = np.where(is_found, FOUND + places.ends - places.starts + places.levels / (2 * GIVEN), places.levels)
    merit[(places.levels == GIVEN) & np.isin(places.labels, patterns.LABELS)] += len(letters.text)
    starts, ends = places.starts[firsts], np.maximum.accumulate(places.ends)[np.append(firsts, len(places))[1:] - 1]
    for at in np.flatnonzero(ends[:-1] > starts[1:]).tolist():
        ends[at] = starts[at] + len(letters.text[starts[at] : starts[at + 1]].rstrip())
    gone = evolve(places[greatest(groups, merit, len(firsts))], starts=starts, ends=ends)
    return _without(letters, gone[ends > starts], kept)


def doubted(letters: Letters, guessed: Places, settled: Places, ordinary: Phrases, most: int) -> Places:
    """The likeliest names among the words that are not `settled`, each spelling once. "and" and "12" are none."""
    starts, ends = letters.before[guessed.starts], letters.before[guessed.ends]
    left = np.flatnonzero(~settled.touch(guessed.starts, guessed.ends) & (ends - starts > 1))
    kinds = letters.kinds[starts[left]]
    is_number = (kinds == DIGIT) & (ends[left] - starts[left] <= PARTICLE)
    left = left[~(is_number | (kinds == LOWER) & ordinary.has(letters, starts[left], ends[left]))]
    spellings = KeyIndex().add(letters.keys(starts[left], ends[left]))
    left = left[greatest(spellings, guessed.levels[left], spellings.max(initial=-1) + 1)]
    return guessed[left[np.argsort(-guessed.levels[left])[:most]]]


class Marked:
    """Some texts, joined, with what goes in the place of each cut.

    If parts of the texts were blanked out, `wholes` still have them, since a cut may repeat a name from there.
    """

    def __init__(
        self, texts: Sequence[str], gone: Places, pseudonyms: Pseudonyms | None, wholes: Sequence[str] = ()
    ) -> None:
        self.text, self.origins = GAP.join(texts), offsets_of([len(text) + len(GAP) for text in texts]).tolist()
        self._starts, self._ends, self._marks = gone.starts.tolist(), gone.ends.tolist(), gone.labels.tolist()
        if pseudonyms:
            whole = GAP.join(wholes or texts)
            names = [whole[start:end] for start, end in gone.names.tolist()]
            bounds = gone.starts.searchsorted(self.origins).tolist()
            for text, part in zip(texts, map(slice, bounds, bounds[1:]), strict=True):
                self._marks[part] = pseudonyms.of(text, names[part], self._marks[part])

    def between(self, start: int, end: int) -> str:
        """A cut keeps its line ends, so that a copy has the lines of the original."""
        text, pieces, met = self.text, [], slice(bisect_right(self._ends, start), bisect_left(self._starts, end))
        for first, last, mark in zip(self._starts[met], self._ends[met], self._marks[met], strict=True):
            pieces.append(f"{text[start:first]}[{mark}]")
            if "\n" in text[first:last]:
                pieces.extend(sign for sign in text[max(first, start) : min(last, end)] if sign in "\r\n")
            start = last
        return "".join(pieces) + text[start:end]

    def owner(self, at: int) -> int:
        return bisect_right(self.origins, at) - 1

    def around(self, start: int, end: int) -> str:
        """A range and its surroundings in the copy, on one line, without the words that the edges would cut."""
        first, last = self.origins[self.owner(start)], self.origins[self.owner(start) + 1] - len(GAP)
        words = WORD.findall(self.between(max(start - CONTEXT, first), min(end + CONTEXT, last)))
        return " ".join(words[start - CONTEXT > first : len(words) - (end + CONTEXT < last)] or words)


def _opens(places: Places) -> Bools:
    """Which of some places, in order, overlap none before them."""
    return places.starts >= np.maximum.accumulate(np.append(0, places.ends))[:-1]


def _without(letters: Letters, gone: Places, kept: Places) -> Places:
    """What a kept name leaves of a cut is a name of its own, if it has any letters."""
    is_touched, holes, pieces = kept.touch(gone.starts, gone.ends), RangeIndex(kept.ranges()), []
    for place, label in zip(gone[is_touched].ranges(), gone.labels[is_touched], strict=True):
        starts, ends = letters.before[np.array(subtract_ranges([place], holes.touching(*place)), int).reshape(-1, 2)].T
        starts, ends = letters.in_characters(starts[ends > starts], ends[ends > starts])
        pieces += [(start, end, label) for start, end in zip(starts, ends, strict=True)]
    gone = Places.joined(gone[~is_touched], Places.of(pieces))
    return gone[np.argsort(gone.starts, kind="stable")]
