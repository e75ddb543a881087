"""Word lists, matched in time linear in the text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import asdict, evolve, frozen

from alframe import AlframeError, Corpus, Guesses, Spans, name_key
from alframe.arrays import Arrays, Ints, offsets_of, pack_strings, unpack_strings
from alframe.limits import MAX_ENTRY_CHARACTERS, MAX_LISTED_WORDS
from alframe_plugins.guessers._lookup import Lookup
from alframe_plugins.guessers.stems import Stems, capitals_of, has_affixes

SHORT, SHORT_ACRONYM = 4, 5  # characters; an entry as short as this is often an ordinary word too, but for its capitals
TELLING = 8  # one as long as this seldom is, so its matches show whether the list's capitals mean anything
ENOUGH_MATCHES, STRAY_SHARE = 5, 0.25
COMMON_NOUN = re.compile(r"(?:^|[ -])[a-z]{4,}$")  # at an entry's end
Row = tuple[bytes, int, int, int, bytes]  # an entry's key, type, capitals, needed capitals and identifier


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

    @classmethod
    def of(cls, rows: list[Row]) -> "_Entries":
        rows = sorted((row for row in rows if row[0]), key=lambda row: (row[0], -row[2], not row[4]))
        keys, types, capitals, needed, identifiers = list(zip(*rows, strict=True)) or [()] * 5
        numbers = np.array(types, np.int32), np.array(capitals, np.uint8), np.array(needed, np.uint8)
        return cls(*_packed(keys), *numbers, *_packed(identifiers))

    def rekeyed(self) -> "_Entries":
        """The entries of a model from release 0.2.0, whose keys kept hyphens and dots."""
        keys = (name_key(key.decode(errors="replace")).encode() for key in _unpacked(self.keys, self.key_offsets))
        numbers = self.types.tolist(), self.capitals.tolist(), self.needed.tolist()
        return self.of(list(zip(keys, *numbers, _unpacked(self.identifiers, self.identifier_offsets), strict=True)))


class WordLists:
    """The longest entries of word lists, from left to right.

    `entries` has a list for each label. An entry may end in a tab and its identifier.
    """

    def __init__(self, entries: Mapping[str, Iterable[str]] | None = None) -> None:
        lists = {label: _lines(label, listed) for label, listed in (entries or {}).items()}
        self._labels = tuple(lists)
        rows, plurals = list[Row](), list[Row]()
        for number, lines in enumerate(lists.values()):
            for name, _, identifier in (line.partition("\t") for line in lines):
                key, capitals = name_key(name), capitals_of(name)
                is_short = len(key) <= (SHORT_ACRONYM if capitals > 1 else SHORT)
                rest = number, capitals, capitals * is_short, identifier.strip().encode(errors="replace")
                rows.append((key.encode(errors="replace"), *rest))
                if not is_short and COMMON_NOUN.search(name):
                    plurals.append((_plural(key).encode(errors="replace"), *rest))
        listed = {row[0] for row in rows}
        self._entries = _Entries.of([*rows, *(row for row in plurals if row[0] not in listed)])

    def fit(self, pool: Corpus) -> None:
        """Where a label's capitalised entries have capitals in the pool too, they are names, and always need one."""
        entries, stems = self._entries, Stems.of(pool)
        starts, ends, found = self._lookup(stems).matches(stems.at(pool.sentence_offsets))
        telling = (entries.capitals[found] > 0) & (np.diff(entries.key_offsets)[found] >= TELLING)
        before = offsets_of(stems.capitals[stems.pieces])
        in_lower_case = before[ends] == before[starts]
        types, count = entries.types, len(self._labels)
        matched = np.bincount(types[np.unique(found[telling])], minlength=count)
        stray = np.bincount(types[np.unique(found[telling & in_lower_case])], minlength=count)
        are_names = (matched >= ENOUGH_MATCHES) & (stray <= STRAY_SHARE * matched)
        needed = np.maximum(entries.needed, are_names[entries.types] & (entries.capitals > 0))
        self._entries = evolve(entries, needed=needed)

    def guess(self, corpus: Corpus) -> Guesses:
        """A match of part of a word takes all of it, unless the corpus has the `cuts`."""
        stems = Stems.of(corpus)
        starts, ends, found = self._lookup(stems).matches(stems.at(corpus.sentence_offsets))
        starts, ends = stems.tokens[starts], stems.tokens[ends - 1] + 1
        kept = starts >= np.append([0], ends[:-1])
        spans = Spans(starts[kept], ends[kept], self._entries.types[found[kept]].astype(np.int64), self._labels)
        return Guesses.everywhere(corpus, spans)

    def cuts(self, corpus: Corpus) -> Iterator[tuple[int, int]]:
        """The document and offset of each edge of a match that lies within a word."""
        if not has_affixes(corpus):
            return
        stems, firsts = Stems.of(corpus), corpus.sentence_offsets[corpus.document_offsets]
        edges = self._lookup(stems).matches(stems.at(corpus.sentence_offsets))[:2].ravel()
        places = np.append(stems.places[stems.pieces], [0])[edges]
        for token, place in zip(stems.tokens[edges[places > 0]].tolist(), places[places > 0].tolist(), strict=True):
            number = int(firsts.searchsorted(token, "right")) - 1
            yield number, int(np.asarray(corpus.documents[number].tokens)[token - firsts[number], 0]) + place

    def identifiers(self, corpus: Corpus, spans: Spans) -> list[str | None] | None:
        """For each span, the identifier of the entry with its words and its label. None if no entry has one."""
        data, offsets = self._entries.identifiers, self._entries.identifier_offsets
        if not len(data):
            return None
        numbers = [self._labels.index(name) if name in self._labels else len(self._labels) for name in spans.names]
        stems = Stems.of(corpus)
        starts, ends = stems.at(spans.starts), stems.at(spans.ends)
        found, filled = np.full(len(spans), -1), starts < ends
        types = np.array(numbers, np.int64)[spans.types]
        found[filled] = self._lookup(stems).entries(starts[filled], ends[filled], types[filled])
        places = zip(offsets[found].tolist(), offsets[found + 1].tolist(), strict=True)
        return [data[start:end].tobytes().decode(errors="replace") if start < end else None for start, end in places]

    def save(self) -> Arrays:
        return asdict(self._entries) | {"labels": pack_strings(list(self._labels)), "by_name": np.ones(1, bool)}

    def restore(self, arrays: Arrays) -> None:
        rest = dict(arrays)
        is_current = rest.pop("by_name", None) is not None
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
        self._labels, self._entries = labels, entries if is_current else entries.rekeyed()

    def _lookup(self, stems: Stems) -> Lookup:
        entries = self._entries
        listed = entries.keys, entries.key_offsets, entries.needed, entries.types
        return Lookup(*listed, stems.keys, stems.key_offsets, stems.opens, stems.closes, stems.capitals, stems.pieces)


def _plural(noun: str) -> str:
    """As English makes one."""
    if noun[-1] == "y" and noun[-2] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _packed(strings: Sequence[bytes]) -> tuple[Ints, Ints]:
    return np.frombuffer(b"".join(strings), np.uint8), offsets_of(list(map(len, strings)))


def _unpacked(data: Ints, offsets: Ints) -> list[bytes]:
    whole = data.tobytes()
    return [whole[start:end] for start, end in pairwise(offsets.tolist())]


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
