"""The features of every token of a corpus, kept as small tables that tokens point into."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import Factory, converters, evolve, field, frozen
from numpy.typing import NDArray

from alframe._native.keys import KeyIndex
from alframe._native.products import mean_groups, pick_neighbours, sum_rows
from alframe.arrays import Floats, Ints, offsets_of, ranges
from alframe.errors import PluginError
from alframe.features.rows import Rows


def _narrow(table: NDArray[Any]) -> NDArray[Any]:
    return np.ascontiguousarray(table, np.float32 if table.dtype.kind == "f" else np.int32)


@frozen(eq=False)
class Block:
    """Some features of every token.

    A `table` of floats holds vectors. A table of integers holds flags: each row lists the binary features that are
    on, as distinct numbers (a hash will do) from 0 to 2**31, padded with -1.
    """

    table: NDArray[Any] = field(converter=_narrow)
    index: Ints = field(converter=_narrow)  # for each token, its row of `table`, or -1 for none
    window: Mapping[int, float] = Factory(lambda: {0: 1.0})  # the neighbours whose rows a token takes, with weights
    # If given, a token takes the mean vector of its group's tokens instead of its own; -1 is no group.
    groups: Ints | None = field(default=None, converter=converters.optional(_narrow))
    describes_word: bool = False  # whether word similarity should compare these rows

    def __attrs_post_init__(self) -> None:
        if self.table.ndim != 2 or self.index.ndim != 1 or self.index.max(initial=-1) >= len(self.table):
            raise PluginError("A Block needs a 2-D table, and an index whose values are rows of that table.")
        if self.groups is not None and (self.has_flags or len(self.groups) != len(self.index)):
            raise PluginError("A Block with groups needs a table of vectors, and a group for each token.")

    @property
    def has_flags(self) -> bool:
        return self.table.dtype.kind == "i"

    def select(self, tokens: Ints) -> "Block":
        """The block for these tokens alone, with the rows that they do not use left out."""
        used = KeyIndex()
        index = used.add(self.index[tokens])
        groups = None if self.groups is None else KeyIndex().add(self.groups[tokens])
        return evolve(self, table=self.table[used.keys()], index=index, groups=groups)


@frozen(eq=False)
class _Plan:
    """How `dot` goes from one tall table of scores, a row for each table row and place in a window, to tokens."""

    size: int
    origins: list[int]  # each block's first row
    groupings: Sequence[tuple[Ints, Ints, slice]]  # the rows that each token brings, its group, and the means' rows
    picks: Ints  # the rows that each token sums


@frozen(eq=False, slots=False)
class FeatureMatrix:
    """What a Learner sees of a corpus: a long vector for each token, which is never built for all of them.

    Flags get their columns from a `KeyIndex` that the learner keeps, so a model has weights only for those it has met.
    """

    blocks: Sequence[Block]
    sentence_offsets: Ints

    def __attrs_post_init__(self) -> None:
        if any(len(block.index) != len(self) for block in self.blocks):
            raise PluginError(f"A features plugin gave a Block whose index does not have {len(self)} tokens.")

    def __len__(self) -> int:
        """The number of tokens."""
        return int(self.sentence_offsets[-1])

    @property
    def dense_width(self) -> int:
        return sum(block.table.shape[1] * len(block.window) for block in self.blocks if not block.has_flags)

    def select(self, sentences: Ints) -> "FeatureMatrix":
        """These sentences alone. A group that they cut keeps only its tokens among them."""
        starts, ends = self.sentence_offsets[sentences], self.sentence_offsets[sentences + 1]
        tokens = ranges(starts, ends)
        return FeatureMatrix([block.select(tokens) for block in self.blocks], offsets_of(ends - starts))

    def own_features(self) -> "FeatureMatrix":
        """Each word's description of itself, without its neighbours."""
        own = [block for block in self.blocks if block.describes_word] or self.blocks[:1]
        return FeatureMatrix([evolve(block, window={0: 1.0}) for block in own], self.sentence_offsets)

    def rows(self, tokens: Ints, columns: KeyIndex, grow: bool = True) -> Rows:
        """The vectors of these tokens. Flags that `columns` lacks are added to it if `grow`, else left out."""
        number, none = columns.add if grow else columns.find, np.empty((len(tokens), 0), np.int32)
        tables: list[Floats] = []
        picks: list[Ints] = [none]
        flags: list[Ints] = [none]
        table_scales, flag_scales = [], []
        for block in self.blocks:
            for shift, weight in block.window.items():
                table, index = self._rows_at(block, tokens, shift)
                if block.has_flags:
                    found = table.take(index, axis=0) if len(table) else np.empty((len(index), table.shape[1]), "i")
                    found[index < 0] = -1
                    flags.append(number(found, (len(flags) - 1) << 32))
                    flag_scales += [weight] * table.shape[1]
                else:
                    tables.append(table)
                    picks.append(index[:, None])
                    table_scales.append(weight)
        scales = np.array(table_scales, np.float32), np.array(flag_scales, np.float32)
        return Rows(tables, np.hstack(picks), scales[0], np.hstack(flags), scales[1], len(columns))

    def dot(self, weights: Floats, columns: KeyIndex) -> Floats:
        """Every token's vector times `weights`. Each table row is scored once, however many tokens share it."""
        weights = np.ascontiguousarray(weights, np.float32)
        if len(weights) < self.dense_width + len(columns):
            raise PluginError(f"{len(weights)} rows of weights do not fit these features. Train the model again.")
        outputs, flag_weights, plan = weights.shape[1], weights[self.dense_width :], self._plan
        scored = np.zeros((plan.size, outputs), np.float32)
        at = place = 0
        for block, origin in zip(self.blocks, plan.origins, strict=True):
            (count, width), scales = block.table.shape, np.array(list(block.window.values()), np.float32)
            target = scored[origin : origin + count * len(scales)].reshape(count, len(scales) * outputs)
            if block.has_flags:
                for k, scale in enumerate(scales):
                    numbers = columns.find(block.table, (place + k) << 32)
                    sum_rows(flag_weights, numbers, np.full(width, scale), target[:, k * outputs : (k + 1) * outputs])
                place += len(scales)
            else:
                part = weights[at : at + width * len(scales)].reshape(-1, width, outputs) * scales[:, None, None]
                np.matmul(block.table, np.hstack(list(part)), out=target)
                at += width * len(scales)
        for members, groups, means in plan.groupings:
            mean_groups(scored, members, groups, scored[means])
        out = np.zeros((len(self), outputs), np.float32)
        sum_rows(scored, plan.picks, np.ones(plan.picks.shape[1], np.float32), out)
        return out

    @cached_property
    def _plan(self) -> _Plan:
        picks = np.empty((len(self), sum(len(b.window) if b.groups is None else 1 for b in self.blocks)), np.int32)
        free_columns, origins, groupings, size = iter(picks.T), [], [], 0
        for block in self.blocks:
            places = len(block.window)
            members = np.empty((0 if block.groups is None else len(self), places), np.int32)
            for k, shift in enumerate(block.window):
                target = next(free_columns) if block.groups is None else members[:, k]
                pick_neighbours(block.index, self.sentence_offsets, shift, places, size + k, target)
            origins.append(size)
            size += len(block.table) * places
            if block.groups is not None:
                pick_neighbours(block.groups, self.sentence_offsets, 0, 1, size, next(free_columns))
                means = slice(size, size + int(block.groups.max(initial=-1)) + 1)
                groupings.append((members, block.groups, means))
                size = means.stop
        return _Plan(size, origins, groupings, picks)

    def _rows_at(self, block: Block, tokens: Ints, shift: int) -> tuple[NDArray[Any], Ints]:
        """A table, and the row of it that each of these tokens takes for this place in the block's window."""
        if block.groups is None:
            return block.table, self._neighbours(block, tokens, shift)
        wanted = np.full(block.groups.max(initial=0) + 2, -1, np.int32)  # the spare last place answers for -1
        used = KeyIndex()
        index = used.add(block.groups[tokens])
        wanted[used.keys()] = np.arange(len(used))
        groups = wanted.take(block.groups)
        members = np.flatnonzero(groups >= 0)
        means = np.empty((len(used), block.table.shape[1]), np.float32)
        mean_groups(block.table, self._neighbours(block, members, shift)[:, None], groups[members], means)
        return means, index

    def _neighbours(self, block: Block, tokens: Ints, shift: int) -> Ints:
        """The table row of the token `shift` places from each of these, or -1 past the end of the sentence."""
        if not shift:
            return block.index[tokens]
        inside = self._room[int(shift > 0)].take(tokens) >= abs(shift)
        return np.where(inside, block.index.take(tokens + shift, mode="clip"), np.int32(-1))

    @cached_property
    def _room(self) -> Ints:
        """How many tokens of its sentence lie before each token (row 0), and after it (row 1)."""
        offsets, tokens = self.sentence_offsets, np.arange(len(self))
        before = tokens - np.repeat(offsets[:-1], np.diff(offsets))
        after = np.repeat(offsets[1:], np.diff(offsets)) - tokens - 1
        return np.array([before, after], np.int32)
