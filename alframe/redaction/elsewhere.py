"""The names that were found in any of the texts, to be taken out of the others."""

from typing import Any, NamedTuple

import numpy as np

from alframe._native.keys import KeyIndex
from alframe.arrays import Ints
from alframe.redaction.letters import DIGIT, LOWER, UNSPACED, UPPER, Letters, Phrases
from alframe.redaction.places import FOUND, Places

MOST_WORDS = 4  # in a name that is sought whole. A longer one is sought by its words.


class Names(NamedTuple):
    keys: Ints
    labels: Any  # an array of strings

    @classmethod
    def of(cls, letters: Letters, places: Places, ordinary: Phrases) -> "Names":
        """The found ones, but for a lone word that is ordinary, short or in lower case, which says little elsewhere."""
        places = places[places.levels >= FOUND]
        starts, ends = letters.before[places.starts], letters.before[places.ends]
        places, starts, ends = places[has_letters := ends > starts], starts[has_letters], ends[has_letters]
        kinds, is_lone = letters.kinds[starts], letters.words[ends] - letters.words[starts] < 2
        is_slight = (ends - starts < 3) & (kinds != UNSPACED)
        is_slight |= (kinds == DIGIT) | (is_lone & (kinds != UPPER)) | ordinary.has(letters, starts, ends)
        keys, firsts = np.unique(letters.keys(starts, ends)[~is_slight], return_index=True)
        return cls(keys, places.labels[~is_slight][firsts])


class Elsewhere:
    def __init__(self) -> None:
        self._keys, self._labels = KeyIndex(), list[str]()

    def add(self, names: Names) -> None:
        self._labels += names.labels[self._keys.add(names.keys) >= len(self._labels)].tolist()

    def places(self, letters: Letters) -> Places:
        """Where they stand as whole words. One word stays in a text that has it mostly in lower case."""
        parts = []
        for words in range(1, MOST_WORDS + 1):
            starts, ends = letters.edges[:-words], letters.edges[words:]
            numbers = self._keys.find(letters.keys(starts, ends))
            hits = np.flatnonzero((numbers >= 0) & (letters.owners[starts] == letters.owners[ends - 1]))
            if words == 1:
                groups = KeyIndex().add(letters.keys(starts[hits], ends[hits], letters.owners[starts[hits]]))
                hits = hits[np.bincount(groups, np.where(letters.kinds[starts[hits]] == LOWER, -1, 1))[groups] >= 0]
            labels = np.array([self._labels[number] for number in numbers[hits].tolist()], object)
            parts.append(Places.at(*letters.in_characters(starts[hits], ends[hits]), labels, FOUND))
        return Places.joined(*parts)
