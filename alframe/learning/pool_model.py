"""A recipe's model of one pool: its features, its answers and its learners, and the taggers that come of them."""

import copy
import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from alframe.arrays import Bools, Floats
from alframe.errors import AlframeError
from alframe.features.matrix import FeatureMatrix
from alframe.framework.guessers import guesses_of
from alframe.framework.interfaces import Task
from alframe.framework.recipes import Recipe, load_recipe
from alframe.framework.registry import Registry, Spec
from alframe.late import Late
from alframe.learning.companions import Finishing
from alframe.learning.guide import Guide
from alframe.learning.layers import Layers, LearnerMaker, taught_spans
from alframe.learning.rounds import PoolView
from alframe.learning.self_training import gains_from_self_training, self_trained
from alframe.learning.sources import Sources
from alframe.learning.student import student_layers
from alframe.learning.validation import Validation
from alframe.models.companions import CASELESS, CHARACTERS
from alframe.models.featuring import FeatureSet
from alframe.models.tagger import Tagger
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.spans import Spans
from alframe.threads import one_thread

CHARACTERS_C = 4  # a character says less than a word, so a learner of characters gets a larger C


class PoolModel:
    """Where a method takes `weights`, they say how much each token of the pool counts in calibrating."""

    def __init__(
        self,
        pool: Corpus,
        labels: Sequence[str],
        task_name: str,
        recipe: Recipe,
        maker: LearnerMaker,
        sources: Sources,
        seed: int,
        cache: str | os.PathLike[str] | None = None,
        features: FeatureSet | None = None,  # the recipe's, if they are fitted to this pool already
    ) -> None:
        self.pool, self.task_name, self.recipe, self.seed = pool, task_name, recipe, seed
        self.registry: Registry = maker.registry
        self.task: Task = self.registry.create("task", task_name)
        self.scheme = Scheme.named(recipe.scheme if self.task.spans else "plain", labels)
        if self.task.spans and not self.scheme.has_outside:
            raise AlframeError(
                f"The scheme 'plain' cannot mark the spans of the task {task_name!r}. Use 'bioes' or 'io'."
            )
        text = pool.unlabelled()
        self.features = features or FeatureSet(self.registry, recipe.features)
        self._companion_features: dict[str, FeatureSet] = {}  # they need no labels, so all its taggers share them
        with one_thread():
            if not features:
                self.features.fit(text, cache)
            self.matrix = self.features.transform(text)  # without the guesses, which new text will not have
        layers = Layers(self.scheme, len(pool.words), self.task.nested, maker)
        self.view = PoolView(text, self.matrix, layers, recipe.round_words)
        self._rng = np.random.default_rng(seed).spawn(1)[0]
        self._guide(layers, sources)

    @property
    def layers(self) -> Layers:
        return self.view.layers

    def changed(self) -> None:
        """Call this after changing the layers' labels."""
        self._fitted = False

    def fit(self) -> None:
        if not self._fitted:
            self.layers.fit(self.view.features, self._rng)
            self._fitted = True

    def replace_labels(self, labelled: Bools, spans: Spans) -> None:
        spans = spans.only(self.scheme.labels)
        if not self.scheme.has_outside and (spans.ends - spans.starts > 1).any():
            raise AlframeError(f"The pool has spans of several tokens, unlike the task {self.task_name!r}. Use 'ner'.")
        self.layers.forget(0, len(labelled))
        self.layers.answer(labelled, spans)
        self.changed()

    def replace_sources(self, sources: Sources) -> None:
        self._guide(self.layers.relabelled(self.layers.labels), sources)

    def without(self, hidden: Bools) -> "PoolModel":
        """A model like this one, with no answers for the hidden tokens."""
        twin = copy.copy(self)
        layers = self.layers.relabelled([labels.only(~hidden) for labels in self.layers.labels])
        twin.view, twin._rng = evolve(self.view, layers=layers), np.random.default_rng(self.seed)
        twin.changed()
        return twin

    @property
    def tagger_features(self) -> FeatureMatrix:
        """The pool as a tagger sees it: with the matches of word lists and patterns, but with no other guesses."""
        return self.layers.guide.student_features if self.layers.guide else self.matrix

    def validation(self) -> Validation:
        return Validation(self.view.text, self.view.features, self.layers, self.seed)

    def tagger(self, weights: Floats) -> Tagger:
        answers, known = taught_spans(self.layers.labels, self.pool.sentence_offsets), self.layers[0].labels.known
        teach = partial(_companion, self.recipe, self.registry, self.sources.rules, self.seed, self._companion_features)
        tagger = self.lone_tagger(weights)
        return Finishing(tagger, self.pool, self.tagger_features, answers, known, weights, teach).finished()

    def lone_tagger(self, weights: Floats) -> Tagger:
        """One with no companions, which has not learned how to split raw text."""
        layers, features, rules, rng = self.layers, self.tagger_features, None, np.random.default_rng(self.seed)
        with one_thread():
            self.fit()
            if guide := layers.guide:
                rules = guide.rules([layers[number].followed for number in range(len(layers))])
                layers = student_layers(self.view, rng)
                layers.fit(features, rng)
            calibration = partial(Validation(self.view.text, features, layers, self.seed).calibration, weights)
            if not guide and gains_from_self_training(layers):
                trained = self_trained(self.view, rng)
                layers, calibration = trained.layers, partial(trained.calibration, calibration)
            learners = tuple(layers.finished(features, self.seed))
        parts = self.task_name, self.task, self.scheme, self.features, learners, self.layers.maker.spec
        return Tagger(*parts, calibration=Late(calibration), rules=rules)

    def student(self, name: str, spans: Spans) -> "PoolModel":
        """A model of this recipe, taught the whole pool with these spans. It keeps the word lists and patterns."""
        recipe = load_recipe(self.registry, name, self.task_name)
        maker, sources = LearnerMaker.of(recipe.learner, self.registry), self.sources.rules_alone()
        student = PoolModel(self.pool, self.scheme.labels, self.task_name, recipe, maker, sources, self.seed)
        student.replace_labels(np.ones(len(self.pool.words), bool), spans)
        return student

    def _guide(self, layers: Layers, sources: Sources) -> None:
        self.sources, text = sources, self.view.text
        layers.guide = Guide(text, self.matrix, self.scheme, sources, self.seed) if sources.guesses else None
        self.view = evolve(self.view, layers=layers, features=layers.guide.features if layers.guide else self.matrix)
        self.changed()


def _companion(
    recipe: Recipe,
    registry: Registry,
    rules: list[tuple[Spec, Any]],
    seed: int,
    fitted: dict[str, FeatureSet],
    role: str,
    pool: Corpus,
    text: Corpus,
    task_name: str,
    weights: Floats,
) -> Tagger:
    """A tagger of another form of the pool, which has its labels. Word lists and patterns read `text`."""
    if role == CASELESS and recipe.student:  # an encoder would have to read the whole pool again
        recipe = load_recipe(registry, recipe.student, task_name)
    learner = recipe.learner
    if role == CHARACTERS and not recipe.student and (cost := registry.entry("learner", learner.name).options.get("C")):
        learner = Spec(learner.name, {**learner.options, "C": CHARACTERS_C * learner.options.get("C", cost.default)})
    sources = Sources({spec.name: guesses_of(rule, spec.name, text) for spec, rule in rules}, rules)
    maker = LearnerMaker.of(learner, registry)
    model = PoolModel(pool, pool.spans.names, task_name, recipe, maker, sources, seed, features=fitted.get(role))
    fitted[role] = model.features
    model.replace_labels(pool.labelled, pool.spans)
    return model.lone_tagger(weights)
