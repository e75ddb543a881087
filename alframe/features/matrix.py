"""The features of every token of a corpus, kept as small tables that tokens point into."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import Factory, evolve, field, frozen
from numpy.typing import NDArray

from alframe._native.keys import KeyIndex
from alframe._native.products import pick_columns
from alframe.arrays import Floats, Ints, offsets_of, ranges
from alframe.errors import PluginError
from alframe.features.rows import Rows
from alframe.features.terms import Terms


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
    describes_word: bool = False  # whether word similarity should compare these rows

    def __attrs_post_init__(self) -> None:
        if self.table.ndim != 2 or self.index.ndim != 1 or self.index.max(initial=-1) >= len(self.table):
            raise PluginError("A Block needs a 2-D table, and an index whose values are rows of that table.")

    @property
    def has_flags(self) -> bool:
        return self.table.dtype.kind == "i"

    def select(self, tokens: Ints) -> "Block":
        """The block for these tokens alone, with the rows that they do not use left out."""
        used = KeyIndex()
        index = used.add(self.index[tokens])
        return evolve(self, table=self.table[used.keys()], index=index)


@frozen(eq=False, slots=False)
class FeatureMatrix:
    """What a Learner sees of a corpus: a long vector for each token, which is never built for all of them.

    Flags get their columns from a `KeyIndex` that the learner keeps, so a model has weights only for those it has met.
    """

    blocks: Sequence[Block]
    sentence_offsets: Ints
    head_starts: Floats | None = None  # what guesses give each token and tag. The loop adds a learner's scores to them.

    def __attrs_post_init__(self) -> None:
        if any(len(block.index) != len(self) for block in self.blocks):
            raise PluginError(f"A features plugin gave a Block whose index does not have {len(self)} tokens.")

    def __len__(self) -> int:
        """The number of tokens."""
        return int(self.sentence_offsets[-1])

    @property
    def dense_width(self) -> int:
        return sum(block.table.shape[1] * len(block.window) for block in self.blocks if not block.has_flags)

    @property
    def vectors(self) -> Block | None:
        """The block with the longest vectors, which says most of a word."""
        dense = [block for block in self.blocks if not block.has_flags]
        return max(dense, key=lambda block: block.table.shape[1], default=None)

    def select(self, sentences: Ints) -> "FeatureMatrix":
        """These sentences alone."""
        starts, ends = self.sentence_offsets[sentences], self.sentence_offsets[sentences + 1]
        tokens = ranges(starts, ends)
        head_starts = None if self.head_starts is None else self.head_starts[tokens]
        return FeatureMatrix([block.select(tokens) for block in self.blocks], offsets_of(ends - starts), head_starts)

    def started(self, scores: Floats) -> Floats:
        """A learner's scores, with any head starts added."""
        return scores if self.head_starts is None else scores + self.head_starts

    def own_features(self) -> "FeatureMatrix":
        """Each word's description of itself, without its neighbours."""
        of_words = [block for block in self.blocks if block.describes_word] or self.blocks[:1]
        return FeatureMatrix([evolve(block, window={0: 1.0}) for block in of_words], self.sentence_offsets)

    def rows(self, tokens: Ints, columns: KeyIndex, grow: bool = True) -> Rows:
        """The vectors of these tokens. Flags that `columns` lacks are added to it if `grow`, else left out."""
        number, none = columns.add if grow else columns.find, np.empty((len(tokens), 0), np.int32)
        tables: list[Floats] = []
        picks: list[Ints] = [none]
        flags: list[Ints] = [none]
        table_scales, flag_scales = [], []
        for block in self.blocks:
            for shift, weight in block.window.items():
                table, index = block.table, self._neighbours(block, tokens, shift)
                if block.has_flags:
                    flags.append(number(pick_columns(table, index), (len(flags) - 1) << 32).T)
                    flag_scales += [weight] * table.shape[1]
                else:
                    tables.append(table)
                    picks.append(index[:, None])
                    table_scales.append(weight)
        scales = np.array(table_scales, np.float32), np.array(flag_scales, np.float32)
        numbers = np.ascontiguousarray(np.hstack(flags))
        return Rows(tables, np.hstack(picks), scales[0], numbers, scales[1], len(columns))

    def dot(self, weights: Floats, columns: KeyIndex) -> Floats:
        """Every token's vector times `weights`. Each table row is scored once, however many tokens share it."""
        weights = np.ascontiguousarray(weights, np.float32)
        if len(weights) < self.dense_width + len(columns):
            raise PluginError(f"{len(weights)} rows of weights do not fit these features. Train the model again.")
        terms, at, flag_weights, place = Terms(), 0, weights[self.dense_width :], 0
        for block in self.blocks:
            if block.has_flags:
                for shift, weight in block.window.items():
                    terms.add_flags(columns.find(block.table, place << 32), flag_weights, block.index, shift, weight)
                    place += 1
            else:
                start, at = at, at + block.table.shape[1] * len(block.window)
                terms.add_vectors(block.table, weights[start:at], block.index, block.window)
        return terms.sum(self.sentence_offsets, weights.shape[1])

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
