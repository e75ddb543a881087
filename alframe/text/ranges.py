"""Half-open ranges. Anything that begins with a start and an end counts as one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, Generic, TypeVar

Range = tuple[int, int]
T = TypeVar("T", bound=Sequence[Any])


def overlap(one: Sequence[Any], other: Sequence[Any]) -> bool:
    """Whether the two share a position."""
    return bool(one[0] < other[1] and other[0] < one[1])


def merge_ranges(ranges: Iterable[Sequence[Any]]) -> list[Range]:
    """The same positions as ranges that are in order and do not touch."""
    merged: list[Range] = []
    for start, end in sorted((item[0], item[1]) for item in ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def subtract_ranges(ranges: Iterable[Sequence[Any]], holes: Iterable[Sequence[Any]]) -> list[Range]:
    """The positions of `ranges` that are in none of the `holes`."""
    left, ahead = [], merge_ranges(holes)[::-1]
    for start, end in merge_ranges(ranges):
        while ahead and ahead[-1][0] < end:
            if start < ahead[-1][0]:
                left.append((start, ahead[-1][0]))
            start = max(start, ahead[-1][1])
            if start > end:
                break
            ahead.pop()
        if start < end:
            left.append((start, end))
    return left


def intersect_ranges(ones: Sequence[Sequence[Any]], others: Iterable[Sequence[Any]]) -> list[Range]:
    """The positions that are in both."""
    return subtract_ranges(ones, subtract_ranges(ones, others))


def bridge_spaces(ranges: Iterable[Sequence[Any]], text: str) -> list[Range]:
    """The ranges merged, and joined wherever only white space lies between them or beyond them."""
    merged = merge_ranges(ranges)
    if not merged:
        return []
    gaps = subtract_ranges([(0, len(text))], merged)
    return merge_ranges([*merged, *(gap for gap in gaps if text[gap[0] : gap[1]].isspace())])


def clusters(items: Iterable[T]) -> list[tuple[int, int, list[T]]]:
    """The groups that overlaps chain together, in order, each after its start and end."""
    found: list[tuple[int, int, list[T]]] = []
    for item in sorted(items, key=lambda item: item[0]):
        if found and item[0] < found[-1][1]:
            start, end, members = found.pop()
            members.append(item)
            found.append((start, max(end, item[1]), members))
        else:
            found.append((item[0], item[1], [item]))
    return found


class RangeIndex(Generic[T]):
    """Finds the ranges at a place quickly. They may overlap."""

    def __init__(self, items: Iterable[T]) -> None:
        self.items = sorted(items, key=lambda item: (item[0], item[1]))
        self._starts = [item[0] for item in self.items]
        self._reach = list(accumulate((item[1] for item in self.items), max))

    def touching(self, start: int, end: int) -> list[T]:
        near = self.items[bisect_right(self._reach, start) : bisect_left(self._starts, end)]
        return [item for item in near if item[1] > start]

    def holds(self, start: int, end: int) -> bool:
        """Whether one of them has all of this range."""
        before = bisect_right(self._starts, start)
        return before > 0 and self._reach[before - 1] >= end
