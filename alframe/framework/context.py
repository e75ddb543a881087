"""The records that pass between the parts of a round."""

from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import Factory, field, frozen

from alframe.arrays import Bools, Floats, Ints, reduce_ranges
from alframe.features.matrix import FeatureMatrix
from alframe.framework.costs import Cost
from alframe.tags.decoding import Prediction
from alframe.tags.labels import Labels
from alframe.text.corpus import Corpus
from alframe.text.spans import Span

if TYPE_CHECKING:
    from alframe.framework.interfaces import Similarity


@frozen(eq=False)
class Candidates:
    """Things that could be asked, as half-open ranges of the flat token array, each within one sentence."""

    starts: Ints = field(converter=np.asarray)
    ends: Ints = field(converter=np.asarray)
    padding: int = 3  # the words on each side that the question also covers
    covers: "Candidates | None" = None  # in place of padding, the range that each one's question covers

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Ints | Bools | slice) -> "Candidates":
        covers = None if self.covers is None else self.covers[which]
        return Candidates(self.starts[which], self.ends[which], self.padding, covers)

    def asked(self, corpus: Corpus) -> "Candidates":
        """The range that each one's question covers, before it is widened to cut no span."""
        if self.covers is not None:
            return self.covers
        sentences, offsets = corpus.sentence_of[self.starts], corpus.sentence_offsets
        starts = np.maximum(self.starts - self.padding, offsets[sentences])
        return Candidates(starts, np.minimum(self.ends + self.padding, offsets[sentences + 1]), 0)

    def min(self, values: Floats) -> Floats:
        """Given a value for each token, the least in each candidate."""
        return reduce_ranges(np.minimum, values, self.starts, self.ends)

    def max(self, values: Floats | Bools) -> Floats:
        return reduce_ranges(np.maximum, values, self.starts, self.ends)

    def mean(self, values: Floats | Bools) -> Floats:
        return reduce_ranges(np.add, values.astype(np.float64), self.starts, self.ends) / (self.ends - self.starts)


@frozen(eq=False, kw_only=True)
class Context:
    """All that a plugin may know in a round. Treat the arrays as read-only.

    A round may run over part of the pool. `corpus` is then that part, which includes every sentence with a label,
    and all positions count within it. Word numbers mean the same in every round.
    """

    corpus: Corpus
    features: FeatureMatrix
    labels: Labels
    learner: Any  # a Learner, with whatever else the strategy `needs`
    scores: Floats  # the learner's, for each token (row) and tag (column)
    prediction: Prediction
    similarity: "Similarity"
    cost: Cost
    rng: np.random.Generator
    askable: Bools  # the tokens worth a question: not known, left out, in a copy, or already in this batch
    size: int = 0  # how many more questions the batch needs
    candidates: Candidates = Factory(lambda: Candidates(np.empty(0, np.int64), np.empty(0, np.int64)))


@frozen
class Question:
    """A range of one sentence to label. All positions count within that sentence, and ranges are half-open."""

    sentence: int
    start: int
    end: int
    focus: tuple[int, int]  # the candidate
    suggestion: list[Span]  # the model's spans in the range
    scores: dict[str, float]  # each scorer's value
