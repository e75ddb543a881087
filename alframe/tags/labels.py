"""What is known about each token: the set of tags that it may have."""

from collections.abc import Collection, Sequence

import numpy as np
from attrs import define, evolve

from alframe.arrays import Bools, Floats, Ints
from alframe.tags.schemes import Scheme
from alframe.text.spans import Spans

UNKNOWN = -1


@define(eq=False)
class Labels:
    """A token may have one tag when answered, any when unknown, and several when a label came after the answer."""

    scheme: Scheme
    codes: Ints  # for each token, a row of `sets`, or UNKNOWN. The first rows are the single tags, in order.
    sets: Bools
    continues: Bools  # whether a token is in the same span as the one before it
    weights: Floats | None = None  # how much each token counts, where an answer counts 1. None is 1 for all.

    @classmethod
    def unknown(cls, scheme: Scheme, size: int) -> "Labels":
        """Labels for `size` tokens, with nothing known yet."""
        return cls(scheme, np.full(size, UNKNOWN, np.int32), np.eye(len(scheme), dtype=bool), np.zeros(size, bool))

    @property
    def known(self) -> Bools:
        """The tokens that have exactly one tag, which is then their code."""
        return (self.codes != UNKNOWN) & (self.codes < len(self.scheme))

    def taught(self) -> Ints:
        """The positions of the tokens about which anything is known."""
        return np.flatnonzero(self.codes != UNKNOWN)

    def allowed(self, tokens: Ints) -> Bools:
        """For each of these tokens (row), whether it may have each tag (column)."""
        codes = self.codes[tokens]
        return self.sets[codes] | (codes == UNKNOWN)[:, None]

    def weights_of(self, tokens: Ints) -> Floats:
        """How much each of these tokens counts. A guess may count for less than an answer's 1."""
        return np.ones(len(tokens), np.float32) if self.weights is None else self.weights[tokens]

    def span_counts(self) -> Ints:
        """How many spans of each label have been taught."""
        types = self.scheme.types[self.codes[self.known & ~self.continues]]
        return np.bincount(types[types >= 0], minlength=len(self.scheme.labels))

    def clamped(self, scores: Floats) -> Floats:
        """A copy of the scores, with minus infinity for each tag that is ruled out."""
        taught, clamped = self.taught(), scores.copy()
        clamped[taught] = np.where(self.allowed(taught), scores[taught], -np.inf)
        return clamped

    def spans(self, sentence_offsets: Ints) -> Spans:
        """The spans that have been taught."""
        spans = self.scheme.spans(np.where(self.known, self.codes, 0), sentence_offsets)
        return spans[self.known[spans.starts]]

    def copy(self) -> "Labels":
        return evolve(self, codes=self.codes.copy(), continues=self.continues.copy())

    def select(self, tokens: Ints) -> "Labels":
        """The labels of these tokens alone."""
        weights = None if self.weights is None else self.weights[tokens]
        return evolve(self, codes=self.codes[tokens], continues=self.continues[tokens], weights=weights)

    def narrowed(self, labels: Sequence[str]) -> "Labels":
        """The same in a scheme of these labels alone. No token may have another for certain."""
        if len(labels) == len(self.scheme.labels):
            return self
        scheme, kept = Scheme.named(self.scheme.name, labels), self.sets[:, self.scheme.tags_of(labels)]
        several = np.unique(kept[(kept.sum(axis=1) > 1) & ~kept.all(axis=1)], axis=0)
        sets = np.vstack([np.eye(len(scheme), dtype=bool), several])
        numbers = {row.tobytes(): number for number, row in enumerate(sets)}
        codes = np.array([*(numbers.get(row.tobytes(), UNKNOWN) for row in kept), UNKNOWN], np.int32)
        return evolve(self, scheme=scheme, codes=codes[self.codes], sets=sets)

    def only(self, tokens: Bools) -> "Labels":
        """These labels with every other token unknown. Give whole spans."""
        return evolve(self, codes=np.where(tokens, self.codes, np.int32(UNKNOWN)), continues=self.continues & tokens)

    def forget(self, start: int, end: int) -> tuple[int, int]:
        """Make a range unknown, with the rest of any span that it cuts, and return all that range."""
        while self.continues[start]:
            start -= 1
        while end < len(self.codes) and self.continues[end]:
            end += 1
        self.codes[start:end] = UNKNOWN
        self.continues[start:end] = False
        return start, end

    def answer(self, tokens: slice | Bools, spans: Spans, among: Collection[str] | None = None) -> None:
        """Record that these tokens hold these spans, and no other span of the labels `among` (by default, all)."""
        self.codes[tokens] = self._code_of_rest(self.scheme.labels if among is None else among)
        self.continues[tokens] = False
        if len(spans):
            inside, tags = self.scheme.encode(spans)
            self.codes[inside] = tags
            self.continues[inside] = True
            self.continues[spans.starts] = False

    def _code_of_rest(self, among: Collection[str]) -> int:
        if not self.scheme.has_outside:
            return UNKNOWN
        if among is self.scheme.labels:
            return 0
        still_open = np.array([*(label not in among for label in self.scheme.labels), True])[self.scheme.types]
        if not (self.sets == still_open).all(axis=1).any():
            self.sets = np.vstack([self.sets, still_open])
        return int((self.sets == still_open).all(axis=1).argmax())
