"""The features of every token of a corpus, kept as small tables that tokens point into."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import Factory, evolve, field, frozen
from numpy.typing import NDArray

from alframe._native.keys import KeyIndex
from alframe._native.products import add_window, sum_groups, sum_rows
from alframe.arrays import Floats, Ints, offsets_of, owners, ranges
from alframe.errors import PluginError
from alframe.rows import Rows

ONE = np.ones(1, np.float32)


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
    groups: Ints | None = None  # if given, a token takes the mean vector of its group's tokens; -1 is no group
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
        number = columns.add if grow else columns.find
        tables, picks, table_scales = [], [np.empty((len(tokens), 0), np.int32)], []
        flags, flag_scales = [np.empty((len(tokens), 0), np.int32)], []
        place = 0
        for block in self.blocks:
            for shift, weight in block.window.items():
                if block.has_flags:
                    used = KeyIndex()
                    index = used.add(self._neighbours(block, tokens, shift))
                    numbers = number(block.table[used.keys()], place << 32)
                    flags.append(np.vstack([numbers, np.full(numbers.shape[1], -1, np.int32)]).take(index, axis=0))
                    flag_scales += [weight] * numbers.shape[1]
                    place += 1
                    continue
                table, index = self._vectors(block, tokens, shift)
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
        outputs, flag_weights = weights.shape[1], weights[self.dense_width :]
        out = np.zeros((len(self), outputs), np.float32)
        at = place = 0
        for block in self.blocks:
            (count, width), scales = block.table.shape, np.array(list(block.window.values()), np.float32)
            if block.has_flags:
                scored = np.zeros((count, len(scales), outputs), np.float32)
                for k, scale in enumerate(scales):
                    numbers = columns.find(block.table, (place + k) << 32)
                    sum_rows(flag_weights, numbers, np.full(width, scale), scored[:, k])
                place += len(scales)
            else:
                part = weights[at : at + width * len(scales)].reshape(-1, width, outputs) * scales[:, None, None]
                scored = (block.table @ np.hstack(list(part))).reshape(count, len(scales), outputs)
                at += width * len(scales)
            self._add(block, scored, out)
        return out

    def _add(self, block: Block, scored: Floats, out: Floats) -> None:
        shifts = np.array(list(block.window), np.int64)
        if block.groups is None:
            add_window(scored, block.index, shifts, self.sentence_offsets, out)
            return
        alone = np.zeros_like(out)
        add_window(scored, block.index, shifts, self.sentence_offsets, alone)
        add_group_means(alone, block.groups, out)

    def _vectors(self, block: Block, tokens: Ints, shift: int) -> tuple[Floats, Ints]:
        if block.groups is None:
            return block.table, self._neighbours(block, tokens, shift)
        wanted = np.full(block.groups.max(initial=0) + 2, -1, np.int32)  # the spare last place answers for -1
        used = KeyIndex()
        index = used.add(block.groups[tokens])
        wanted[used.keys()] = np.arange(len(used))
        members = np.flatnonzero(wanted[block.groups] >= 0)
        rows = self._neighbours(block, members, shift)
        return _group_means(block.table, rows, wanted[block.groups[members]]), index

    def _neighbours(self, block: Block, tokens: Ints, shift: int) -> Ints:
        """The table row of the token `shift` places from each of these, or -1 past the end of the sentence."""
        if not shift:
            return block.index[tokens]
        moved = np.clip(tokens + shift, 0, len(self) - 1)
        inside = (moved == tokens + shift) & (self._sentence_of[moved] == self._sentence_of[tokens])
        return np.where(inside, block.index[moved], np.int32(-1))

    @cached_property
    def _sentence_of(self) -> Ints:
        return owners(self.sentence_offsets)


def _group_means(table: Floats, rows: Ints, groups: Ints) -> Floats:
    sizes = np.bincount(groups + 1)[1:]
    sums = np.zeros((len(sizes), table.shape[1]), np.float32)
    sum_groups(table, rows, groups, sums)
    sums /= np.maximum(sizes, 1).astype(np.float32)[:, None]
    return sums


def add_group_means(values: Floats, groups: Ints, out: Floats) -> None:
    """Add to each row of `out` the mean of `values` over its group, unless its group is -1."""
    groups = np.ascontiguousarray(groups, np.int32)
    sum_rows(_group_means(values, np.arange(len(values), dtype=np.int32), groups), groups[:, None], ONE, out)
