"""Labelled ranges of tokens."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from alframe.arrays import Bools, Ints

Span = tuple[int, int, str]  # start, end and label: half-open, counted within a sentence


@frozen(eq=False)
class Spans:
    """Half-open ranges of a corpus's flat token array, in order and never overlapping."""

    starts: Ints
    ends: Ints
    types: Ints  # positions in `names`
    names: tuple[str, ...]

    @classmethod
    def of(cls, spans: Sequence[Span]) -> "Spans":
        """From (start, end, label) triples that count from the start of the corpus."""
        names = sorted({label for _, _, label in spans})
        number = {name: i for i, name in enumerate(names)}
        table = np.array(sorted((start, end, number[label]) for start, end, label in spans), np.int64).reshape(-1, 3)
        starts, ends, types = table.T.copy()
        return cls(starts, ends, types, tuple(names))

    @classmethod
    def joined(cls, parts: Sequence[tuple[int, "Spans"]]) -> "Spans":
        """The spans of consecutive parts of a corpus, each given with the position of its first token."""
        starts = np.concatenate([spans.starts + origin for origin, spans in parts])
        ends = np.concatenate([spans.ends + origin for origin, spans in parts])
        return cls(starts, ends, np.concatenate([spans.types for _, spans in parts]), parts[0][1].names)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Ints | Bools | slice) -> "Spans":
        return Spans(self.starts[which], self.ends[which], self.types[which], self.names)

    def only(self, names: Sequence[str]) -> "Spans":
        """The spans with these labels, with their types numbered as in `names`."""
        numbers = np.array([names.index(name) if name in names else -1 for name in self.names], np.int64)
        types = numbers[self.types]
        return Spans(self.starts, self.ends, types, tuple(names))[types >= 0]

    def touching(self, start: int, end: int) -> "Spans":
        """The spans that share a token with the range."""
        return self[self.ends.searchsorted(start, "right") : self.starts.searchsorted(end)]

    def triples(self, origin: int = 0) -> list[Span]:
        """(start, end, label) for each span, counting from the token `origin`."""
        labels = [self.names[number] for number in self.types.tolist()]
        return list(zip((self.starts - origin).tolist(), (self.ends - origin).tolist(), labels, strict=True))
