"""The names that are known before a text is read: those that must go, and those that may stay."""

from collections.abc import Iterable, Mapping, Sequence
from email.utils import getaddresses
from functools import cache

import numpy as np

from alframe.arrays import Bools, Ints
from alframe.errors import AlframeError
from alframe.redaction.letters import LOWER, PARTICLE, Letters, Phrases, words_of
from alframe.redaction.places import FOUND, GIVEN, Places

NAME = "NAME"  # the label of a name that has no other
COMMON = 20_000  # uses in the spelling dictionary's corpus, which "rose" and "price" have, and "mike" has not


def as_names(entries: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """Each name of a list with its label. An identifier after a tab, as `read_words` gives it, is a name too."""
    if isinstance(entries, str) or not isinstance(entries, Iterable):
        raise AlframeError("`always` and `never` take lists of names. For a file, use alframe.read_words.")
    labels = entries if isinstance(entries, Mapping) else dict.fromkeys(entries, NAME)
    if wrong := [entry for entry in labels if not isinstance(entry, str)]:
        raise AlframeError(f"`always` and `never` take lists of names, and {wrong[0]!r} is no string. Leave it out.")
    return {name: label for entry, label in labels.items() for name in entry.split("\t")}


def correspondents(fields: Mapping[str, object]) -> list[str]:
    """The names in a message's headers, as in "From: Mira Kovač <mk@example.org>"."""
    headers = [value for name in ("from", "to", "cc") if isinstance(value := fields.get(name), str) and "@" in value]
    return [name for header in headers for name, _ in getaddresses([header]) if name and "@" not in name]


class Lists:
    """`always` and `answered` give the label of each name. `ordinary` words are those that are seldom names."""

    def __init__(
        self, ordinary: Sequence[str], always: Mapping[str, str], answered: Mapping[str, str], never: Sequence[str]
    ) -> None:
        self.ordinary, self._never = Phrases.of(ordinary), Phrases.of(never)
        self._listed, self._always = Phrases.of([*always, *answered]), len(always)
        self._labels = np.array([*always.values(), *answered.values()], object)
        words = ((word, label) for name, label in always.items() for word in words_of(name))
        parts = {word: label for word, label in words if len(word) > 1 and word.isalpha()}
        self._parts, self._part_labels = Phrases.of([*parts]), np.array([*parts.values()], object)

    def are_common(self, letters: Letters, starts: Ints, ends: Ints) -> Bools:
        """Which words of known names may stay. Being ordinary is not enough, as mail has names in lower case too."""
        is_ordinary = self.ordinary.has(letters, starts, ends)
        return is_ordinary & _common_words().has(letters, starts, ends) if is_ordinary.any() else is_ordinary

    def matches(self, letters: Letters) -> Places:
        """That somebody marked May or a lone initial in one text says nothing of "may" or "a" in another."""
        starts, ends, phrases = self._listed.find(letters)
        entries = self._listed.examples[phrases]
        is_common = (self.are_common(letters, starts, ends) & (letters.kinds[starts] == LOWER)) | (ends - starts < 2)
        found = Places.at(*letters.in_characters(starts, ends), self._labels[entries], GIVEN)
        return found[(entries < self._always) | ~is_common]

    def parts(self, letters: Letters) -> tuple[Places, Places]:
        """Where the words of the names in `always` stand: the rare ones, and then those that may be no name there."""
        starts, ends, phrases = self._parts.find(letters)
        found = Places.at(*letters.in_characters(starts, ends), self._part_labels[self._parts.examples[phrases]], FOUND)
        is_particle = (ends - starts <= PARTICLE) & (letters.kinds[starts] == LOWER)
        is_common = self.are_common(letters, starts, ends) | is_particle
        return found[~is_common], found[is_common]

    def spared(self, letters: Letters, firm: Places, matched: Places) -> Places:
        """Where the entries of `never` stand, unless that is in a `firm` place, or in a longer pattern's match."""
        hits = self._never.find(letters)
        hits = hits.only(letters.are_whole(hits.starts, hits.ends))
        entries = Places.at(*letters.in_characters(hits.starts, hits.ends), hits.phrases, 0)
        others = matched[~self._never.has(letters, letters.before[matched.starts], letters.before[matched.ends])]
        return entries[~Places.joined(firm, others).touch(entries.starts, entries.ends)]


@cache
def _common_words() -> Phrases:
    from spellchecker import SpellChecker

    return Phrases.of([word for word, uses in SpellChecker().word_frequency.items() if uses >= COMMON])
