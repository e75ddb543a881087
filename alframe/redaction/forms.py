"""The forms of a name that have other letters than its own: "M.K.", "M. Kovač", "Mueller"."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from attrs import evolve

from alframe.arrays import Ints
from alframe.redaction.letters import UPPER, Letters, Phrases
from alframe.redaction.places import FOUND, Places
from alframe.text.abbreviations import definitions

UMLAUT = re.compile("[äöüøåÄÖÜØÅ\u0308\u030a]")
SPELLED_OUT = str.maketrans({"\u0308": "e", "\u030a": "a", "ø": "oe"})


def short_forms(letters: Letters, found: Places) -> Places:
    """Where a text defines a short form, and has a name in one half of that, the other half."""
    found = found[np.argsort(found.starts, kind="stable")]
    reach = np.maximum.accumulate(found.ends)
    halves = []
    for short, long in definitions(letters.text):
        for one, other in ((short, long), (long, short)):
            if (at := reach.searchsorted(one[0], "right")) < len(found) and found.starts[at] < one[1]:
                halves.append((*other, found.labels[at]))
    return Places.of(halves, FOUND)


def acronyms(letters: Letters, found: Places) -> Places:
    """Where a text has in capitals the initials of one of its names."""
    found = found[letters.words[letters.before[found.ends]] - letters.words[letters.before[found.starts]] > 1]
    words = (letters.text[start:end].split() for start, end in found.ranges())
    initials = ["".join([word[0] for word in name if word[0].isupper()]) for name in words]
    places = _respelled(letters, found, initials, np.flatnonzero(letters.kinds == UPPER))
    return places[letters.kinds[letters.before[places.ends] - 1] == UPPER]


def transcriptions(letters: Letters, found: Places) -> Places:
    """Where a text has one of its names with two letters for an umlaut, or for ø or å."""
    signs = Places.of([(*sign.span(), "") for sign in UMLAUT.finditer(letters.text)])
    found = found[signs.touch(found.starts, found.ends)]
    names = (unicodedata.normalize("NFD", letters.text[start:end].lower()) for start, end in found.ranges())
    return _respelled(letters, found, [name.translate(SPELLED_OUT) for name in names])


def with_initials(letters: Letters, places: Places) -> Places:
    """The places, and each found one again with the capitals that stand beside it and have a full stop."""
    text, lone = letters.text, letters.edges[:-1][np.diff(letters.edges) == 1]
    lone = lone[letters.kinds[lone] == UPPER]
    initials = Places.at(*letters.in_characters(lone, lone + 1), lone, 0)
    initials = initials[np.array([text.startswith(".", end) for end in initials.ends.tolist()], bool)]
    starts: dict[int, int] = {}  # where a name starts with its initials, by where it does without
    for start, end in initials.ranges():
        starts[end + 1 + text.startswith((" ", "\u00a0", "-"), end + 1)] = starts.get(start, start)
    found = places[(places.levels >= FOUND) & initials.touch(places.starts - 3, places.ends + 3)]
    longer = evolve(found, starts=np.array([starts.get(at, at) for at in found.starts.tolist()], np.int64))
    ends: dict[int, int] = {}  # the same for its end, where no other name has them
    for start, end in initials[~longer.touch(initials.starts, initials.ends)].ranges()[::-1]:
        for gap in (" ", "\u00a0", ", ", ".", ". "):
            if text.endswith(gap, 0, start) and (gap[0] != "." or start in starts):
                ends[start - len(gap)] = ends.get(end, end)
    longer = evolve(longer, ends=np.array([ends.get(at, at) for at in found.ends.tolist()], np.int64))
    return Places.joined(places, longer[(longer.starts < found.starts) | (longer.ends > found.ends)])


def _respelled(letters: Letters, found: Places, spellings: Sequence[str], starts: Ints | None = None) -> Places:
    """Where each name's own text has this other spelling of it, from one of these `starts` or from any."""
    other = Letters(spellings)
    found = found[is_sought := np.diff(other.bounds) > 1]
    scopes = letters.origins.searchsorted(found.starts, "right") - 1
    phrases = Phrases(other, other.bounds[:-1][is_sought], other.bounds[1:][is_sought], scopes)
    hits = phrases.find(letters, starts)
    starts, ends = letters.in_characters(hits.starts, hits.ends)
    return evolve(found[phrases.examples[hits.phrases]], starts=starts, ends=ends, levels=np.full(len(starts), FOUND))
