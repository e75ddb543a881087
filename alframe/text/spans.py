"""Labelled ranges of tokens."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Floats, Ints, offsets_of

Span = tuple[int, int, str]  # start, end and label: half-open, counted within a sentence


@frozen(eq=False, slots=False)
class Spans:
    """Half-open ranges of a corpus's flat token array, in the order of their starts. They may overlap."""

    starts: Ints
    ends: Ints
    types: Ints  # positions in `names`
    names: tuple[str, ...]
    confidences: Floats | None = None  # a model's: the chance that each is exactly right
    # For spans read from text: each one's start and end in characters, white space not counted. Two readings of one
    # text agree on these, even where their spans made them cut it into different tokens.
    characters: Ints | None = None

    @classmethod
    def of(cls, spans: Sequence[Span]) -> "Spans":
        """From (start, end, label) triples that count from the start of the corpus. A repeated one is kept once."""
        names = sorted({label for _, _, label in spans})
        number = {name: i for i, name in enumerate(names)}
        table = np.array(sorted({(start, end, number[label]) for start, end, label in spans}), np.int64).reshape(-1, 3)
        starts, ends, types = table.T.copy()
        return cls(starts, ends, types, tuple(names))

    @classmethod
    def joined(cls, parts: Sequence[tuple[int, "Spans"]]) -> "Spans":
        """The spans of consecutive parts of a corpus, each given with the position of its first token."""
        starts = np.concatenate([spans.starts + origin for origin, spans in parts])
        ends = np.concatenate([spans.ends + origin for origin, spans in parts])
        rated = [spans.confidences for _, spans in parts if spans.confidences is not None]
        confidences = np.concatenate(rated) if len(rated) == len(parts) else None
        return cls(starts, ends, np.concatenate([spans.types for _, spans in parts]), parts[0][1].names, confidences)

    @classmethod
    def union(cls, parts: Sequence["Spans"]) -> "Spans":
        """The spans of several taggings of one corpus, with the same `names`. Of equal spans, the first stays."""
        spans = cls.joined([(0, part) for part in parts])
        spans = spans[np.lexsort((spans.types, spans.ends, spans.starts))]
        return spans[np.flatnonzero(np.diff([spans.starts, spans.ends, spans.types], prepend=-1).any(axis=0))]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Ints | Bools | slice) -> "Spans":
        confidences = None if self.confidences is None else self.confidences[which]
        characters = None if self.characters is None else self.characters[which]
        return Spans(self.starts[which], self.ends[which], self.types[which], self.names, confidences, characters)

    def only(self, names: Sequence[str]) -> "Spans":
        """The spans with these labels, with their types numbered as in `names`."""
        numbers = np.array([names.index(name) if name in names else -1 for name in self.names], np.int64)
        types = numbers[self.types]
        return evolve(self, types=types, names=tuple(names))[types >= 0]

    def within(self, tokens: Bools) -> "Spans":
        """The spans that have none but these tokens."""
        others = offsets_of(~tokens)
        return self[others[self.starts] == others[self.ends]]

    def touching(self, start: int, end: int) -> "Spans":
        """The spans that share a token with the range."""
        near = self[self._reach.searchsorted(start, "right") : self.starts.searchsorted(end)]
        return near[near.ends > start]

    def triples(self, origin: int = 0) -> list[Span]:
        """(start, end, label) for each span, counting from the token `origin`."""
        labels = [self.names[number] for number in self.types.tolist()]
        return list(zip((self.starts - origin).tolist(), (self.ends - origin).tolist(), labels, strict=True))

    @property
    def is_flat(self) -> bool:
        """Whether no two overlap."""
        return bool((self.starts[1:] >= self._reach[:-1]).all())

    @cached_property
    def _reach(self) -> Ints:
        """The furthest end of each span and those before it."""
        return np.maximum.accumulate(self.ends)


def widened(start: int, end: int, spans: Iterable[Sequence[Any]]) -> tuple[int, int]:
    """The smallest range that holds this one and cuts none of the spans, which may nest or cross."""
    places = [(span[0], span[1]) for span in spans]
    for first, last in sorted(places):
        end = last if first < end < last else end
    for first, last in sorted(places, key=lambda place: -place[1]):
        start = first if first < start < last else start
    return start, end
