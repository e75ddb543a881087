"""Word lists, matched in time linear in the text."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from attrs import asdict, evolve, frozen

from alframe import AlframeError, Corpus, Guesses, Spans
from alframe.arrays import Arrays, Ints, offsets_of, pack_strings, ranges, unpack_strings
from alframe.limits import MAX_ENTRY_CHARACTERS, MAX_LISTED_WORDS
from alframe_plugins.guessers._lookup import Lookup
from alframe_plugins.guessers.folding import Folded, fold

SHORT, SHORT_ACRONYM = 4, 5  # characters; an entry as short as this is often an ordinary word too, but for its capitals
TELLING = 8  # one as long as this seldom is, so its matches show whether the list's capitals mean anything
ENOUGH_MATCHES, STRAY_SHARE = 5, 0.25


@frozen(eq=False)
class _Entries:
    """A row for each entry, in the order of their keys. Of equal keys, the one with more capitals comes first."""

    keys: Ints
    key_offsets: Ints
    types: Ints
    capitals: Ints  # how many it has, up to 2
    needed: Ints  # how many the text must have
    identifiers: Ints
    identifier_offsets: Ints


class WordLists:
    """The longest entries of word lists, from left to right.

    `entries` has a list for each label. An entry may end in a tab and its identifier.
    """

    def __init__(self, entries: Mapping[str, Iterable[str]] | None = None) -> None:
        lists = {label: _lines(label, own) for label, own in (entries or {}).items()}
        self._labels = tuple(lists)
        parts = [line.partition("\t") for lines in lists.values() for line in lines]
        folded = fold([part[0] for part in parts])
        identifiers = [part[2].strip().encode(errors="replace") for part in parts]
        del parts
        types = np.repeat(np.arange(len(lists), dtype=np.int32), [len(lines) for lines in lists.values()])
        keys, sizes = folded.strings(), np.diff(folded.offsets)
        ties = np.lexsort((np.array([not own for own in identifiers], bool), -folded.capitals.astype(np.int8)))
        order = np.array(sorted(ties[sizes[ties] > 0].tolist(), key=keys.__getitem__), np.int64)
        capitals, identifiers = folded.capitals[order], [identifiers[i] for i in order.tolist()]
        is_short = _characters(folded)[order] <= np.where(capitals > 1, SHORT_ACRONYM, SHORT)
        self._entries = _Entries(
            folded.data[ranges(folded.offsets[order], folded.offsets[order + 1])],
            offsets_of(sizes[order]),
            types[order],
            capitals,
            capitals * is_short,
            np.frombuffer(b"".join(identifiers), np.uint8),
            offsets_of(list(map(len, identifiers))),
        )

    def fit(self, pool: Corpus) -> None:
        """Where a label's capitalised entries have capitals in the pool too, they are names, and always need one."""
        entries, words = self._entries, fold(pool.vocabulary)
        starts, ends, found = self._lookup(pool, words).matches(pool.sentence_offsets)
        telling = (entries.capitals[found] > 0) & (np.diff(entries.key_offsets)[found] >= TELLING)
        before = offsets_of(words.capitals[pool.words])
        in_lower_case = before[ends] == before[starts]
        types, count = entries.types, len(self._labels)
        matched = np.bincount(types[np.unique(found[telling])], minlength=count)
        stray = np.bincount(types[np.unique(found[telling & in_lower_case])], minlength=count)
        are_names = (matched >= ENOUGH_MATCHES) & (stray <= STRAY_SHARE * matched)
        needed = np.maximum(entries.needed, are_names[entries.types] & (entries.capitals > 0))
        self._entries = evolve(entries, needed=needed)

    def guess(self, corpus: Corpus) -> Guesses:
        starts, ends, found = self._lookup(corpus, fold(corpus.vocabulary)).matches(corpus.sentence_offsets)
        types = self._entries.types[found].astype(np.int64)
        return Guesses.everywhere(corpus, Spans(starts, ends, types, self._labels))

    def identifiers(self, corpus: Corpus, spans: Spans) -> list[str | None] | None:
        """For each span, the identifier of the entry with its words and its label. None if no entry has one."""
        data, offsets = self._entries.identifiers, self._entries.identifier_offsets
        if not len(data):
            return None
        numbers = [self._labels.index(name) if name in self._labels else len(self._labels) for name in spans.names]
        columns = spans.starts, spans.ends, np.array(numbers, np.int64)[spans.types]
        found = self._lookup(corpus, fold(corpus.vocabulary)).entries(*(np.array(own, np.int64) for own in columns))
        places = zip(offsets[found].tolist(), offsets[found + 1].tolist(), strict=True)
        return [data[start:end].tobytes().decode(errors="replace") if start < end else None for start, end in places]

    def save(self) -> Arrays:
        return asdict(self._entries) | {"labels": pack_strings(list(self._labels))}

    def restore(self, arrays: Arrays) -> None:
        rest = dict(arrays)
        labels, entries = tuple(unpack_strings(rest.pop("labels"))), _Entries(**rest)
        # The kernel trusts these.
        count, offsets = len(entries.types), entries.key_offsets
        if not (
            len(offsets) - 1 == len(entries.identifier_offsets) - 1 == len(entries.needed) == count
            and offsets[0] == 0
            and offsets[-1] == len(entries.keys)
            and (offsets[1:] > offsets[:-1]).all()
            and ((entries.types >= 0) & (entries.types < len(labels))).all()
        ):
            raise ValueError("the parts of a word list do not fit together")
        self._labels, self._entries = labels, entries

    def _lookup(self, corpus: Corpus, words: Folded) -> Lookup:
        entries, tokens = self._entries, np.ascontiguousarray(corpus.words, np.int32)
        listed = entries.keys, entries.key_offsets, entries.needed, entries.types
        return Lookup(*listed, words.data, words.offsets, words.opens, words.closes, words.capitals, tokens)


def _characters(folded: Folded) -> Ints:
    """How many characters each string has."""
    return np.diff((folded.data >> 6 != 2).nonzero()[0].searchsorted(folded.offsets))


def _lines(label: str, entries: Any) -> list[str]:
    if isinstance(entries, Mapping):
        entries = [f"{entry}\t{'' if identifier is None else identifier}" for entry, identifier in entries.items()]
    lines: list[Any] = list(entries) if isinstance(entries, Iterable) and not isinstance(entries, str) else [None]
    if not all(isinstance(line, str) for line in lines):
        raise AlframeError(f"The words for {label!r} are not a list of strings. Give one such as ['aspirin'].")
    if len(lines) > MAX_LISTED_WORDS:
        raise AlframeError(f"The list for {label!r} is over the limit of {MAX_LISTED_WORDS:,} entries. Shorten it.")
    if len(longest := max(lines, key=len, default="")) > MAX_ENTRY_CHARACTERS:
        raise AlframeError(
            f"The entry {longest[:40]!r} for {label!r} is over the limit of {MAX_ENTRY_CHARACTERS:,} characters. "
            "Give each name a line of its own."
        )
    return lines
