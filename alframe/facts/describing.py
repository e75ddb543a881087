"""The features of spans and pairs, made of their words' features. To a learner, each item is a one-word sentence.

Saved models depend on exactly what this computes.
"""

import zlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from alframe.arrays import Floats, Ints, mix, offsets_of, ranges
from alframe.facts.choices import Items
from alframe.features.matrix import Block, FeatureMatrix

NEAR = 5  # words on one side of a span
LISTED = 12  # of the words between or before spans, so many are named
Part = tuple[Floats | Ints, float]  # a row for each item, and their weight


def described(items: Items, vectors: Block | None) -> FeatureMatrix:
    """`vectors` has those of the words of the items' sentences, if the recipe gives any."""
    reader = _Reader(items, vectors)
    parts = _of_pairs(reader, *items.members.T) if items.members.shape[1] == 2 else _of_spans(reader, *items.members.T)
    rows = np.arange(len(items))
    blocks = [Block(table, rows, {0: weight}) for table, weight in parts if table.shape[1]]
    return FeatureMatrix(blocks, np.arange(len(items) + 1))


class _Reader:
    """Sums up ranges of the text. Those that are empty or backwards hold no word."""

    def __init__(self, items: Items, vectors: Block | None) -> None:
        self.spans, self._text, self._vectors = items.spans, items.text, vectors
        self.first, self.last = (items.text.sentence_offsets[items.sentences + step] for step in (0, 1))
        self.labels = _keys(items.spans.names)[items.spans.types]

    def direction(self, starts: Ints, ends: Ints) -> Floats:
        """The sum of each range's vectors, at length 1."""
        from scipy.sparse import csr_array

        if self._vectors is None:
            return np.zeros((len(starts), 0), np.float32)
        starts, ends, table = *self._within(starts, ends), self._vectors.table
        rows = self._vectors.index[ranges(starts, ends)]
        parts = (rows >= 0).astype(np.float32), rows.clip(0), offsets_of(ends - starts)
        return _unit(csr_array(parts, shape=(len(starts), len(table))) @ table)

    def word(self, positions: Ints) -> Ints:
        """A key of each word, or 0 past the end of the sentence."""
        is_there = (self.first <= positions) & (positions < self.last)
        return np.where(is_there, self._word_keys[self._text.words.take(positions, mode="clip")], 0)

    def bag(self, starts: Ints, ends: Ints, count: int, kind: Ints | int = 0) -> Ints:
        """Flags for the first words of each range, which differ for each `kind` of item."""
        starts, ends = self._within(starts, ends)
        flags = np.hstack([_flags([kind, self.word(starts + step)]) for step in range(count)])
        flags = np.sort(np.where(starts[:, None] + np.arange(count) < ends[:, None], flags, -1))
        return np.where(np.diff(flags, prepend=-1) == 0, -1, flags)

    def _within(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        starts = starts.clip(self.first, self.last)
        return starts, ends.clip(starts, self.last)

    @cached_property
    def _word_keys(self) -> Ints:
        return _keys(self._text.vocabulary)


def _of_spans(read: _Reader, spans: Ints) -> list[Part]:
    start, end = read.spans.starts[spans], read.spans.ends[spans]
    return [
        (read.direction(start, end), 1),
        (read.direction(start - NEAR, start), 1.2),
        (read.direction(read.first, start), 1.5),
        (read.direction(end, end + NEAR), 0.5),
        (_flags([0 * start], [read.labels[spans]]), 1),
        (_flags([read.word(start - 1)], [read.word(start)], [read.word(end - 1)], [read.word(end)]), 0.6),
        (read.bag(start - NEAR, start, NEAR), 1.2),
        (read.bag(start - LISTED, start, LISTED), 0.8),
        (read.bag(end, end + NEAR, NEAR), 0.3),
    ]


def _of_pairs(read: _Reader, heads: Ints, tails: Ints) -> list[Part]:
    starts, ends, labels, word = read.spans.starts, read.spans.ends, read.labels, read.word
    earlier, later, is_forward = np.minimum(heads, tails), np.maximum(heads, tails), heads < tails
    start, end = ends[earlier], starts[later]  # of the words between them
    head, tail = read.direction(starts[heads], ends[heads]), read.direction(starts[tails], ends[tails])
    between, gap, others = read.direction(start, end), np.maximum(end - start, 0), later - earlier - 1
    kind, distance = mix(labels[heads], labels[tails], is_forward), np.log2(gap + 1).astype(np.int64)
    rivals = [_alike_between(labels, spans, earlier, later).clip(max=2) for spans in (heads, tails)]
    edges = [word(at) for at in (starts[earlier] - 1, start, end - 1, ends[later])]
    closeness = np.column_stack([2 / np.sqrt(1 + gap) - 1, 2 / (1 + others) - 1, 3 * (head * tail).sum(axis=1)])
    return [
        (head, 2),
        (tail, 2),
        (_unit(head * tail), 1.5),
        (between * is_forward[:, None], 2),
        (between * ~is_forward[:, None], 2),
        (read.direction(read.first, read.last), 1),
        (closeness, 2),
        (_flags([0 * gap], [labels[heads], labels[tails]], [kind]), 2),
        (_flags([distance], [kind, distance], [others.clip(max=4)], [kind, others.clip(max=3)]), 1.2),
        (_flags([kind, *rivals], rivals[:1], rivals[1:]), 1.4),
        (_flags(*([kind, edge] for edge in edges), [kind, *edges[1:3], gap.clip(max=4)]), 1),
        (_flags([kind, word(ends[heads] - 1)], [kind, word(ends[tails] - 1)]), 1),
        (read.bag(start, end, LISTED, kind), 0.6),
    ]


def _alike_between(labels: Ints, spans: Ints, earlier: Ints, later: Ints) -> Ints:
    """How many of the spans between each pair have the label of one of its two."""
    counts = later - earlier - 1
    is_alike = labels[ranges(earlier + 1, later)] == np.repeat(labels[spans], counts)
    return np.diff(offsets_of(is_alike)[offsets_of(counts)])


def _flags(*columns: list) -> Ints:
    """A flag for each list of keys."""
    return np.column_stack([mix(place, *keys) % 2**31 for place, keys in enumerate(columns)])


def _keys(words: Sequence[str]) -> Ints:
    return np.array([zlib.crc32(word.lower().encode(errors="replace")) + 1 for word in words], np.int64)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
