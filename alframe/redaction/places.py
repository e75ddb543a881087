"""Ranges of characters in some joined texts, each with the highest bar at which it goes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import fields, frozen

from alframe.arrays import Bools, Floats, Ints, ranges, reduce_ranges
from alframe.redaction.letters import Letters
from alframe.text.spans import Span

FOUND, GIVEN = 1.0, 2.0  # the levels of a model's best spans, and of what people, lists and patterns give
NEARLY_FOUND = 0.999  # the highest level of a doubt


@frozen(eq=False)
class Places:
    """Ranges of characters in the joined texts. They may overlap."""

    starts: Ints
    ends: Ints
    labels: Any  # an array of strings
    levels: Floats
    names: Ints  # a row for each: the start and end of the name that it repeats, or its own

    @classmethod
    def at(cls, starts: Ints, ends: Ints, labels: Any, levels: Floats | float) -> "Places":
        return cls(starts, ends, labels, np.broadcast_to(levels, len(starts)), np.column_stack([starts, ends]))

    @classmethod
    def of(cls, spans: Sequence[Span], level: float = GIVEN) -> "Places":
        starts, ends = np.array([span[:2] for span in spans], np.int64).reshape(-1, 2).T
        return cls.at(starts, ends, np.array([span[2] for span in spans], object), level)

    @classmethod
    def within(cls, letters: Letters, spans: Iterable[Iterable[Span]]) -> "Places":
        """From the spans of each text."""
        by_text = zip(letters.origins.tolist(), spans, strict=False)
        return cls.of([(start + at, end + at, label) for at, some in by_text for start, end, label in some])

    @classmethod
    def joined(cls, *parts: "Places") -> "Places":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Ints | Bools) -> "Places":
        which = np.flatnonzero(which) if which.dtype == bool else which  # once, and not for each array
        return Places(*(getattr(self, field.name).take(which, axis=0) for field in fields(Places)))

    def touch(self, starts: Ints, ends: Ints) -> Bools:
        """For each of these ranges, whether it shares a character with a place."""
        return np.sort(self.starts).searchsorted(ends) > np.sort(self.ends).searchsorted(starts, "right")

    def hold(self, starts: Ints, ends: Ints) -> Bools:
        """For each of these ranges, whether it lies within one of the places, which must be in order and apart."""
        return np.append(0, self.ends)[self.starts.searchsorted(starts, "right")] >= ends

    def among_first(self, letters: Letters, lengths: Sequence[int]) -> "Places":
        """Those that start within so many characters of each text."""
        texts = letters.origins.searchsorted(self.starts, "right") - 1
        return self[self.starts - letters.origins[texts] < np.array(lengths)[texts]]

    def ranges(self) -> list[tuple[int, int]]:
        return list(zip(self.starts.tolist(), self.ends.tolist(), strict=True))


def cover(letters: Letters, places: Places, names: Places) -> Floats:
    """For each of the names, the highest bar at which none of its letters is left."""
    levels, (starts, ends) = np.zeros(len(letters)), (letters.before[places.starts], letters.before[places.ends])
    np.maximum.at(levels, ranges(starts, ends), places.levels.repeat(ends - starts))
    starts, ends = letters.before[names.starts], letters.before[names.ends]
    covered, has_letters = np.full(len(names), FOUND), ends > starts
    covered[has_letters] = reduce_ranges(np.minimum, levels, starts[has_letters], ends[has_letters])
    return covered


def chances_at(starts: Ints, ends: Ints, chances: Floats, size: int) -> Floats:
    """For each position, the chance that it lies in one of these ranges."""
    steps = np.bincount(starts, chances, size + 1) - np.bincount(ends, chances, size + 1)
    return np.cumsum(steps[:-1]).clip(0, NEARLY_FOUND)


def greatest(groups: Ints, values: Floats, count: int) -> Ints:
    """For each group, where its first greatest value is; or -1."""
    tops, where = np.full(count, -np.inf), np.full(count, -1)
    np.maximum.at(tops, groups, values)
    at = np.flatnonzero(values == tops[groups])[::-1]
    where[groups[at]] = at
    return where
