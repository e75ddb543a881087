"""The names in the names of files."""

import re

import numpy as np

from alframe._native.keys import KeyIndex
from alframe.arrays import Ints, offsets_of, ranges
from alframe.redaction.copies import Between
from alframe.redaction.cuts import cuts
from alframe.redaction.letters import DIGIT, UPPER, Hits, Letters
from alframe.redaction.lists import NAME, Lists
from alframe.redaction.patterns import patterned
from alframe.redaction.places import FOUND, Places


def keys_of(letters: Letters, places: Places, lists: Lists) -> Ints:
    """For what was taken out of some texts. An ordinary word or a number that was only doubted may name a file."""
    starts, ends = letters.before[places.names].T
    starts, ends, levels = (column[ends - starts > 1] for column in (starts, ends, places.levels))
    is_common = lists.ordinary.has(letters, starts, ends) | (letters.kinds[starts] == DIGIT)
    return KeyIndex(letters.keys(starts, ends)[(levels >= FOUND) | ~is_common]).keys()


def as_text(name: str) -> str:
    """As long as the name, and as a model knows names: "mira_kovac" gives "Mira Kovac"."""
    return re.sub(r"\b\w", lambda found: found[0].upper()[0], re.sub(r"[_/.-]", " ", name))


def cut_from(letters: Letters, guessed: Places, removed: KeyIndex, lists: Lists) -> Places:
    """What the texts lost, what lists and patterns match, and what a model `guessed` in each name `as_text`."""
    unpadded = Letters([re.sub(r"_|(?<!\d)0+(?=\d{1,5}(?!\d))", _blanks, letters.text)])
    firm, matched = lists.matches(letters), patterned(unpadded)
    places = Places.joined(firm, matched, _repeated(letters, removed), _found(letters, guessed, lists))
    return cuts(letters, places, lists.spared(letters, firm, matched))


def rewritten(name: str, between: Between, origin: int) -> str:
    """A path whose folders stay folders, whatever is cut from it and whatever signs a label has."""
    parts = (between(origin + part.start(), origin + part.end()) for part in re.finditer("[^/]+", name))
    return "/".join(re.sub(r"^\.|[\\/:\0]", "_", part) for part in parts)


def _blanks(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _repeated(letters: Letters, removed: KeyIndex) -> Places:
    """Names of files are short, so each run of their letters is looked up."""
    firsts, lasts = np.arange(len(letters)), offsets_of(np.bincount(letters.owners))[letters.owners + 1]
    starts, ends = firsts.repeat(lasts - firsts), ranges(firsts, lasts) + 1
    hits = Hits(starts, ends, removed.find(letters.keys(starts, ends)))
    hits = hits.only(hits.phrases >= 0)
    hits = hits.only(letters.may_be_names(hits.starts, hits.ends))
    return Places.at(*letters.in_characters(hits.starts, hits.ends), np.full(len(hits.starts), NAME, object), FOUND)


def _found(letters: Letters, guessed: Places, lists: Lists) -> Places:
    """A model may take any lone word, such as "Doc", for a name. So it needs a rare word with a capital, or two."""
    firsts, afters = letters.edges[:-1], letters.edges[1:]
    is_rare = ~lists.ordinary.has(letters, firsts, afters) & (afters - firsts > 1) & (letters.kinds[firsts] != DIGIT)
    weights, found = offsets_of(is_rare * (1 + (letters.kinds[firsts] == UPPER))), guessed[guessed.levels >= FOUND]
    weight = weights[letters.words[letters.before[found.ends]]] - weights[letters.words[letters.before[found.starts]]]
    return found[weight > 1]
