"""What a plugin implements. A plugin is a plain object with these methods; it inherits from nothing.

A Unit, Scorer, Combiner, Batcher or stopping rule may list in `needs` the optional Learner methods that it calls.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from attrs import frozen

from alframe.arrays import Arrays, Floats, Ints
from alframe.features.matrix import Block, FeatureMatrix
from alframe.framework.context import Candidates, Context
from alframe.tags.labels import Labels
from alframe.text.corpus import Corpus


@runtime_checkable
class Learner(Protocol):
    """Scores tags. It may also offer:

    - `probabilities(features)`: a distribution over tags for each token;
    - `sentence_log_probabilities(features, tags)`: that of each sentence's tagging;
    - `vectors(features, tokens)`: a dense row for each of these tokens;
    - `fresh()`: an unfitted learner with the same options;
    - `support_vectors()`: the positions of the tokens that hold the model up;
    - `kernel_function(dots, squares, other_squares)`: its kernel, which word similarity then uses;
    - `save()` and `restore(arrays)`, as in `Stored`.
    """

    def fit(self, features: FeatureMatrix, labels: Labels, rng: np.random.Generator) -> None:
        """Learn from the labels, of which there may be none. Each call gets the same features, so start warm.

        It learns more from guesses and unlabelled text if it heeds `labels.weights_of` and `features.head_starts`.
        """

    def scores(self, features: FeatureMatrix) -> Floats:
        """A finite score for each token (row) and tag (column) of any corpus; higher is likelier."""


class Unit(Protocol):
    """Says what kind of thing a question is about: a word, an entity, a sentence."""

    def candidates(self, context: Context) -> Candidates:
        """What could be asked: at least `context.size` things, if that many hold an askable token."""


class Scorer(Protocol):
    """Rates each candidate by one criterion, such as doubt or density."""

    def score(self, context: Context) -> Floats:
        """One finite number for each of `context.candidates`; higher means "ask sooner"."""


class Combiner(Protocol):
    """Merges the scorers' ratings into one ranking."""

    def combine(self, context: Context, scores: Mapping[str, Floats]) -> Ints:
        """The numbers of the candidates, best first: all of them, or a shortlist."""


class Batcher(Protocol):
    """Chooses a batch from the ranking, so that its questions do not repeat each other."""

    def pick(self, context: Context, ranking: Ints) -> Iterable[int] | Ints:
        """Distinct candidates from the ranking, in the order to ask them.

        The loop passes over any that an earlier pick covers, stops reading when the batch is full, and runs the
        strategy again if it is left short. So a generator that can go on past `context.size` does best.
        """


class Features(Protocol):
    """Describes each token with numbers, for a learner.

    One that is as slow as an encoder should also offer `glance(corpus)`: `transform` for text that will not come again,
    which stores nothing. A model with a student then gives it only the words that the student doubts.
    """

    def fit(self, pool: Corpus) -> None:
        """Learn from the unlabelled pool."""

    def transform(self, corpus: Corpus) -> Sequence[Block]:
        """Features for any corpus. A document's features may not depend on the other documents."""


@runtime_checkable
class Stored(Protocol):
    """A Learner or Features that can go into a model file."""

    def save(self) -> Arrays:
        """All that tagging needs, as arrays of numbers that later fits leave alone."""

    def restore(self, arrays: Arrays) -> None:
        """Take up what `save` gave, in an object that was made with the same options."""


class Similarity(Protocol):
    """Values from 0 (unlike) to 1 (the same)."""

    def bind(self, features: FeatureMatrix, learner: Learner) -> None:
        """The loop calls this before each round, to say what the positions refer to."""

    def words(self, tokens: Ints, others: Ints) -> Floats:
        """A row for each of `tokens` and a column for each of `others`."""

    def spans(self, candidates: Candidates, others: Candidates) -> Floats:
        """A row for each of `candidates` and a column for each of `others`."""

    def against(self, candidates: Candidates) -> Callable[[Candidates], Floats]:
        """`spans` with its first argument fixed, which is faster for many calls."""

    def density(self, candidates: Candidates) -> Floats:
        """Each candidate's mean similarity to the others."""

    def keys(self, candidates: Candidates) -> Ints:
        """A number for each candidate, equal for those that the similarity cannot tell apart."""


class StoppingRule(Protocol):
    """Says when more labels are not worth the time."""

    def reason(self, context: Context) -> str | None:
        """Why more labels are not worth it, or None. It is called once after each fit."""


@frozen
class Task:
    """What a label means."""

    spans: bool = True  # labels mark spans with gaps between them; if False, every token has a label of its own
    column: str = "entity"  # which labels to read from a file that has several kinds: "entity", "chunk" or "pos"
    nested: bool = False  # spans may lie inside each other

    @property
    def metric(self) -> str:
        """What its score is called: "F1" or "accuracy"."""
        return "F1" if self.spans else "accuracy"
