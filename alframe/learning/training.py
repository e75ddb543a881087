"""From answers to a finished tagger: a learner is taught them, and the recipe's steps follow in turn."""

import copy
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np
from attrs import Factory, evolve, frozen

from alframe.arrays import Bools, Ints
from alframe.errors import blame, require
from alframe.facts.topics import Topic
from alframe.framework.interfaces import Learner
from alframe.framework.recipes import Recipe, load_recipe
from alframe.framework.registry import Registry
from alframe.learning.marks import with_background
from alframe.learning.sources import Sources
from alframe.models.examples import Examples
from alframe.models.familiarity import Familiarity
from alframe.models.featuring import FeatureSet
from alframe.models.rules import Hints, Rules
from alframe.models.tagger import Tagger
from alframe.parallel import one_thread
from alframe.tags.labels import Labels
from alframe.text.corpus import Corpus
from alframe.text.facts import Fact
from alframe.text.guesses import Guesses
from alframe.text.passages import even_sample

MOST_SCORES = 20_000_000  # with many tags a sample has fewer words, so that it has at most this many scores
FEWEST_TO_HOLD_OUT = 5  # answered sentences


class Step(Protocol):
    """A plugin that a recipe lists in `finish`. With `polishes = True`, it runs only for a model that is to be kept."""

    def apply(self, tagger: Tagger, training: "Training") -> Tagger:
        """A better tagger, or the same one if there is nothing to do."""


class Guide(Protocol):
    """A plugin that turns guesses into help for the learner of the answers."""

    def guided(self, examples: Examples, training: "Training") -> Examples:
        """The pool's examples, with more features or with head starts. They come with no labels."""


@frozen(eq=False, kw_only=True)
class Training:
    """All that a step may learn from, and the ways to teach it. Treat it as read-only."""

    pool: Corpus  # as the loop was given it
    text: Corpus  # the same tokens, with no trace of any labels
    answers: Sequence[Labels] = ()  # for each layer of spans
    facts: Mapping[int, Sequence[Fact]] = Factory(dict)  # the answers about each sentence's spans
    topics: Sequence[Topic] = ()  # the attributes and relations
    audited: Bools  # the sentences whose answers were not chosen for their doubt
    sources: Sources
    usable: Bools  # the sentences that may be learned from
    blank: Tagger  # the recipe's, taught nothing
    recipe: Recipe
    registry: Registry
    seed: int
    given_learner: Learner | None = None  # unfitted, if the loop was given an object and not a name
    feature_sets: dict[str, FeatureSet] = Factory(dict)  # those of `remodelled`

    # What the caller asked for.
    fast: bool = False  # the recipe's student
    thorough: bool = True  # no student beside the encoder
    collection: Corpus | None = None  # further text for a student to learn, which no encoder has read
    quick: bool = False  # just the best spans of ordinary text, so a step that cannot change them may pass
    only_for: Corpus | None = None  # in place of ordinary text, all that a quick tagger will read
    polish_until: float | None = None  # None leaves out the polishing steps. Past this `time.monotonic()`, do little.
    brief: bool = False  # a polish of a few seconds, which shows what the real one will gain
    stop: threading.Event = Factory(threading.Event)  # once it is set, a long step should end with what it has

    def finish(self) -> Tagger:
        """The answers' tagger, after each of the recipe's steps."""
        done = []
        with one_thread():
            tagger = self.learn(self.examples(self.blank))
            for spec in self.recipe.finish:
                if spec.name in self.recipe.polishing and self.polish_until is None:
                    continue
                with blame("step", spec.name):
                    before, tagger = tagger, self.registry.create("step", spec).apply(tagger, self)
                require(isinstance(tagger, Tagger), "step", spec.name, "did not return a tagger")
                done += [spec.name] * (tagger is not before)
        familiarity = None if self.quick else Familiarity.around(self.pool, self.answers[0].taught())
        return tagger.with_card(taught=self._summary(), steps=done, letters=familiarity and familiarity.as_dict())

    # Examples.

    @property
    def guesses(self) -> Mapping[str, Guesses]:
        """Those of each source that has any, word lists and patterns among them."""
        return {name: guesses for name, guesses in self.sources.guesses.items() if len(guesses.spans)}

    @property
    def guessed(self) -> Bools:
        """The tokens that one of those sources has read. A word list or pattern only matches, and does not count."""
        rules = {spec.name for spec, _ in self.sources.rules}
        seen = (guesses.seen for name, guesses in self.guesses.items() if name not in rules)
        return np.any([np.zeros(len(self.text.words), bool), *seen], axis=0)

    def examples(self, tagger: Tagger) -> Examples:
        """The pool and its answers, as this tagger reads new text."""
        if "hints" not in (kept := self.sources.kept):
            matches = (self.sources.guesses[spec.name].spans for spec, _ in self.sources.rules)
            kept["hints"] = [Hints.of(spans, self.text, self.blank.scheme) for spans in matches]
        return Examples(self.text, tagger.features.transform(self.text), kept["hints"], self.answers)

    def guided(self) -> Examples:
        """The pool and its answers, with the guide's help. New text has no guesses, so no tagger may rest on it."""
        if not self.guesses:
            return self.examples(self.blank)
        if "guided" not in (kept := self.sources.kept):
            guide, plain = self.registry.create("guide", self.recipe.guide), self.examples(self.blank)
            with blame("guide", self.recipe.guide.name):
                kept["guided"] = guide.guided(evolve(plain, labels=()), evolve(self, answers=()))
        return evolve(kept["guided"], labels=self.answers)

    def sample(self, words: float) -> Ints:
        """Sentences from all over the pool that have about so many words, and every one that has an answer."""
        share = min(words, MOST_SCORES / len(self.blank.scheme)) / len(self.text.words)
        sentences = even_sample(self.text, share)
        return np.union1d(sentences[self.usable[sentences]], self.answered())

    def answered(self) -> Ints:
        """The sentences that have an answer."""
        return np.unique(self.text.sentence_of[self.answers[0].taught() if self.answers else slice(0)])

    def parts(self, count: int) -> list[Ints]:
        """The pool's sentences in so many runs, with equal shares of the answers, to be held out in turn.

        Sentences of one document share their names, so they must not be dealt at random.
        """
        if len(answered := self.answered()) < max(count, FEWEST_TO_HOLD_OUT):
            return []
        return np.split(np.arange(len(self.text)), answered[np.arange(1, count) * len(answered) // count])

    def without(self, sentences: Ints) -> "Training":
        """The same, with nothing to learn from these sentences: no answer, no guess and no model's tag."""
        usable = self.usable.copy()
        usable[sentences] = False
        tokens = usable[self.text.sentence_of]
        answers, sources = [layer.only(tokens) for layer in self.answers], self.sources.without(~tokens)
        return evolve(self, answers=answers, sources=sources, usable=usable)

    # Teaching.

    def teach(self, tagger: Tagger, examples: Examples) -> Tagger:
        """The tagger with new learners, taught these examples. They hear of no label that has none."""
        scheme, tags = tagger.scheme, [np.unique(layer.codes[layer.known]) for layer in examples.labels]
        tags += [np.flatnonzero((layer > 0).any(axis=0)) for layer in examples.head_starts]
        types = set(scheme.types[np.concatenate(tags)].tolist())
        learned = tuple(label for number, label in enumerate(scheme.labels) if number in types) or scheme.labels
        tagger = evolve(tagger, learners=tuple(self.new_learner(tagger) for _ in examples.labels), learned=learned)
        for number, (learner, labels) in enumerate(zip(tagger.learners, examples.labels, strict=True)):
            features = examples.seen_by(number)
            if features.head_starts is not None:
                features = evolve(features, head_starts=features.head_starts[:, scheme.tags_of(learned)])
            with blame("learner", tagger.learner_name):
                learner.fit(features, labels.narrowed(learned), np.random.default_rng([self.seed, number]))
        return tagger

    def learn(self, examples: Examples) -> Tagger:
        """A tagger of the recipe's features and learner, which knows these answers and nothing else."""
        rules = Rules(self.sources.rules).judged(examples.hints, examples.labels[0])
        labels = [with_background(examples, layer) for layer in range(len(examples.labels))]
        return self.teach(evolve(self.blank, rules=rules), evolve(examples, labels=labels))

    def teach_pool(self, tagger: Tagger, examples: Examples) -> Tagger:
        """`teach`, for sentences of the pool that another model has read. This one reads them in its own way."""
        return self.teach(tagger, evolve(self.examples(tagger).select(examples.sentences), labels=examples.labels))

    def remodelled(self, tagger: Tagger, name: str, recipe: str | None, text: Callable[[], Corpus]) -> Tagger:
        """A tagger to teach, with the features and learner of a recipe (by default, the loop's).

        The features are fitted to `text()`, and kept under `name` for the loop's later taggers.
        """
        chosen = load_recipe(self.registry, recipe, tagger.task_name) if recipe else self.recipe
        if (key := f"{name} {recipe}") not in self.feature_sets:
            features = FeatureSet(self.registry, chosen.features)
            features.fit(text())
            self.feature_sets[key] = features
        learner = chosen.learner if recipe else self.blank.learner_spec
        return evolve(tagger, features=self.feature_sets[key], learner_spec=learner, stages=())

    def new_learner(self, tagger: Tagger) -> Learner:
        """An unfitted learner of the tagger's kind."""
        if tagger.learner_spec:
            return self.registry.create("learner", tagger.learner_spec)
        assert self.given_learner
        return copy.deepcopy(self.given_learner)

    def _summary(self) -> dict[str, object]:
        """For the card: counts, and no text."""
        spans, labels = self.examples(self.blank).spans(), self.blank.labels
        return {
            "documents": int(np.count_nonzero(np.diff(self.text.sentence_offsets[self.text.document_offsets]))),
            "words": len(self.text.words),
            "labelled_words": len(self.answers[0].taught()),
            "spans": dict(zip(labels, np.bincount(spans.types, minlength=len(labels)).tolist(), strict=True)),
            "sources_of_guesses": len(self.guesses),
        }
