"""The names that are known before a text is read: those that must go, and those that may stay."""

import os
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from alframe.errors import AlframeError
from alframe.redaction.letters import LOWER, Letters, Phrases, words_of
from alframe.redaction.places import GIVEN, Places

NAME = "NAME"  # the label of a name that has no other
SHORTEST_PART = 3  # letters, for a word of a listed name to go from a text that lacks the rest


def as_names(entries: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """Each name of a list with its label. An identifier after a tab, as `read_words` gives it, is a name too."""
    if isinstance(entries, str | os.PathLike):
        raise AlframeError("`always` and `never` take lists of names. To read one from a file, use read_words.")
    labels = entries if isinstance(entries, Mapping) else dict.fromkeys(entries, NAME)
    return {name: label for entry, label in labels.items() for name in entry.split("\t")}


class Lists:
    """`always` and `answered` give the label of each name. `ordinary` words are those that are seldom names."""

    def __init__(
        self, ordinary: Sequence[str], always: Mapping[str, str], answered: Mapping[str, str], never: Sequence[str]
    ) -> None:
        self.ordinary, self._never = Phrases.of(ordinary), Phrases.of(never)
        others = {"".join(words_of(word)) for word in (*ordinary, *never)} if always else set()
        parts = {word: label for name, label in always.items() for word in words_of(name) if word not in others}
        parts = {word: label for word, label in parts.items() if len(word) >= SHORTEST_PART and word.isalpha()}
        self._listed, self._always = Phrases.of([*always, *answered, *parts]), len(always)
        self._labels = np.array([*always.values(), *answered.values(), *parts.values()], object)

    def matches(self, letters: Letters) -> Places:
        """That somebody marked May or a lone initial in one text says nothing of "may" or "a" in another."""
        starts, ends, phrases = self._listed.find(letters)
        entries = self._listed.examples[phrases]
        is_common = (self.ordinary.has(letters, starts, ends) & (letters.kinds[starts] == LOWER)) | (ends - starts < 2)
        found = Places.at(*letters.in_characters(starts, ends), self._labels[entries], GIVEN)
        return found[(entries < self._always) | ~is_common]

    def spared(self, letters: Letters, firm: Places, matched: Places) -> Places:
        """Where the entries of `never` stand, unless that is in a `firm` place, or in a longer pattern's match."""
        hits = self._never.find(letters)
        hits = hits.only(letters.are_whole(hits.starts, hits.ends))
        entries = Places.at(*letters.in_characters(hits.starts, hits.ends), hits.phrases, 0)
        others = matched[~self._never.has(letters, letters.before[matched.starts], letters.before[matched.ends])]
        return entries[~Places.joined(firm, others).touch(entries.starts, entries.ends)]
