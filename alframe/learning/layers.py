"""What has been taught, and the learners that learn it: one of each for every flat layer of spans."""

import copy
from collections.abc import Collection, Sequence

import numpy as np
from attrs import define, frozen

from alframe.arrays import Bools, Floats, Ints
from alframe.errors import PluginError, blame
from alframe.features.matrix import FeatureMatrix
from alframe.framework.interfaces import Learner, Stored
from alframe.framework.registry import Registry, Spec
from alframe.learning.guide import Guide
from alframe.models.rules import follow
from alframe.models.tagger import token_scores
from alframe.tags.labels import Labels
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.spans import Spans


@frozen
class LearnerMaker:
    """Makes more learners like the first: from its `spec`, or else from the object that the user gave."""

    first: Learner
    spec: Spec | None
    registry: Registry

    @classmethod
    def of(cls, given: Spec | object, registry: Registry) -> "LearnerMaker":
        """From a plugin's name and options, a learner, or an object that an adapter makes a learner of."""
        if isinstance(given, Spec):
            return cls(registry.create("learner", given), given, registry)
        if isinstance(given, Learner):
            return cls(given, None, registry)
        for entry in registry.entries("adapter"):
            if (adapted := entry.factory(given)) is not None:
                return cls(adapted, None, registry)
        raise PluginError(f"{type(given).__name__} is not a learner. Give it `fit` and `scores`, or name a plugin.")

    @property
    def name(self) -> str:
        return self.spec.name if self.spec else type(self.first).__name__

    def fresh(self) -> Learner:
        if self.spec:
            return self.registry.create("learner", self.spec)
        return self.first.fresh() if hasattr(self.first, "fresh") else copy.deepcopy(self.first)

    def detached(self, learner: Learner) -> Learner:
        """A copy that later fits leave alone."""
        if not (self.spec and isinstance(learner, Stored)):
            return copy.deepcopy(learner)
        twin = self.registry.create("learner", self.spec)
        twin.restore(learner.save())
        return twin


@define(eq=False)
class Layer:
    labels: Labels
    learner: Learner
    followed: Bools | None = None  # the guesses that its last fit follows outright
    are_examples: bool | None = None  # what its learner was primed to take the word lists for


class Layers:
    """A flat task has one layer. A nested one has those of `split_layers`, and gains more as deeper answers come."""

    def __init__(self, scheme: Scheme, size: int, nested: bool, maker: LearnerMaker) -> None:
        self.scheme, self.nested, self.maker = scheme, nested, maker
        self.guide: Guide | None = None
        self._blank = Labels.unknown(scheme, size)  # the answers without their spans, from which a new layer starts
        self._layers = [Layer(self._blank.copy(), maker.first)]
        self._deepen(1 + nested)

    def __getitem__(self, number: int) -> Layer:
        return self._layers[number]

    def __len__(self) -> int:
        return len(self._layers)

    @property
    def labels(self) -> list[Labels]:
        return [layer.labels for layer in self._layers]

    @property
    def _all_labels(self) -> list[Labels]:
        return [*self.labels, self._blank] if self.nested else self.labels

    def answer(self, tokens: slice | Bools, spans: Spans, among: Collection[str] | None = None) -> None:
        """In a flat task, the longest of overlapping spans stays."""
        parts = split_layers(spans) if self.nested else [spans if spans.is_flat else split_layers(spans)[0]]
        self._deepen(len(parts))
        for number, labels in enumerate(self._all_labels):
            labels.answer(tokens, parts[number] if number < len(parts) else spans[:0], among)

    def forget(self, start: int, end: int) -> None:
        """Make a range unknown, with the rest of any span that it cuts in any layer."""
        before = None
        while before != (start, end):
            before = start, end
            for labels in self._all_labels:
                start, end = labels.forget(start, end)

    def fit(self, features: FeatureMatrix, rng: np.random.Generator) -> None:
        with blame("learner", self.maker.name):
            for number, layer in enumerate(self._layers):
                if self.guide:
                    are_examples = not number and self.guide.are_examples(features, layer.labels)
                    if are_examples != layer.are_examples:
                        layer.learner = self.guide.primed(layer.learner, number, are_examples)
                        layer.are_examples = are_examples
                    layer.followed = self.guide.followed(layer.learner, features, layer.labels, number)
                layer.learner.fit(features, layer.labels, rng)

    def scores(self, features: FeatureMatrix, count: int | None = None) -> list[Floats]:
        """A table for each layer, or for the first `count`."""
        tables = []
        for layer in self._layers[:count]:
            scores = token_scores(layer.learner, self.maker.name, features, self.scheme)
            tables.append(scores if layer.followed is None else follow(scores, features, layer.followed))
        return tables

    def finished(self, features: FeatureMatrix, seed: int) -> list[Learner]:
        """Copies of the fitted learners, trained to the end."""
        learners = []
        for layer in self._layers:
            learner = layer.learner
            if hasattr(learner, "refined"):
                with blame("learner", self.maker.name):
                    learner = learner.refined(features, layer.labels, np.random.default_rng(seed))
            learners.append(self.maker.detached(learner))
        return learners

    def relabelled(self, labels: Sequence[Labels]) -> "Layers":
        """The same layers with other labels, and learners that have seen none."""
        other = copy.copy(self)
        other._layers = [Layer(own, self.maker.fresh()) for own in labels]
        return other

    def _deepen(self, count: int) -> None:
        self._layers += [Layer(self._blank.copy(), self.maker.fresh()) for _ in range(count - len(self._layers))]


def taught_spans(layers: Sequence[Labels], sentence_offsets: Ints) -> Spans:
    return Spans.union([labels.spans(sentence_offsets) for labels in layers])


def with_answers(found: Spans, layers: Sequence[Labels], sentence_offsets: Ints) -> Spans:
    """The taught spans, and those found that touch no answer."""
    return Spans.union([taught_spans(layers, sentence_offsets), found.within(~layers[0].known)])
