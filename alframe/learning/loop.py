"""The active-learning loop: ask, be taught, refit."""

import copy
import os
import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Ints
from alframe.errors import AlframeError, PluginError, blame
from alframe.facts.choices import Choice
from alframe.facts.placing import facts_in
from alframe.facts.topics import Topic, topics_of
from alframe.framework.context import Context, Question
from alframe.framework.costs import Cost
from alframe.framework.interfaces import Learner, Similarity, StoppingRule, Task
from alframe.framework.recipes import Naming, load_recipe
from alframe.framework.registry import Registry
from alframe.learning.answers import checked_facts, flat_range, flat_spans, sentence_numbers
from alframe.learning.fact_checks import Check, cross_checked
from alframe.learning.fact_rounds import FactQuestion, FactRound
from alframe.learning.facts import finish_with_facts, guessed_facts, within
from alframe.learning.layers import Layers
from alframe.learning.polishing import MINUTES, Polished, polished
from alframe.learning.rounds import RoundModel
from alframe.learning.selection import Selector, in_copies, text_numbers
from alframe.learning.slips import Slip, likely_slips
from alframe.learning.sources import GivenGuesses, Patterns, Sources, Words
from alframe.learning.training import Training
from alframe.models.featuring import FeatureSet
from alframe.models.tagger import Tagger
from alframe.parallel import one_thread
from alframe.tags.labels import Labels
from alframe.tags.schemes import Scheme, check_known, checked_labels
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches
from alframe.text.facts import Fact
from alframe.text.guesses import Guesses
from alframe.text.spans import Span, Spans

GROWTH = 0.05  # a batch of the loop's own choosing adds this share to the labelled words
SMALLEST_BATCH = 10
COLLECTION_CHARACTERS = 6_000_000  # about a million words, which is what a student learns
SPENT = "Every word of the pool is labelled."
NOTHING_LEFT = "Nothing is left to ask about."
Sentences = Sequence[int] | Ints


@frozen(eq=False)
class _Round:
    sentences: Ints | None  # the part of the pool that was scored, or None for all of it
    context: Context
    copies: Bools  # the tokens of sentences that repeat another

    @property
    def without_copies(self) -> Context:
        return evolve(self.context, askable=self.context.askable & ~self.copies)


class Loop:
    """Chooses what to label in a pool of text, and learns from the answers. The same seed and calls give the same run.

    `recipe` and `strategy` are names, TOML files or tables. `learner` is a name or an object.
    `options` overrides plugins' options, as in {"svm.C": 0.2}. `cache` is a folder in which to keep what is learned
    from the pool. Labels that came with the pool count only after `teach_pool`. If the pool is a sample for an encoder
    to read, `whole` is the text that it is from, which the other features learn from.

    `words` has a list, and `patterns` regular expressions, for each label; both go into the tagger. `guesses` has, for
    each source, each sentence's spans or None. They help the model, as do guesses in the pool, but are never answers.
    """

    def __init__(
        self,
        pool: Corpus,
        labels: Sequence[str],
        task: str = "ner",
        recipe: Naming = "default",
        strategy: Naming | None = None,
        learner: str | object | None = None,
        seed: int = 0,
        *,
        guesses: GivenGuesses | None = None,
        words: Words | None = None,
        patterns: Patterns | None = None,
        options: Mapping[str, Any] | None = None,
        registry: Registry | None = None,
        cache: str | os.PathLike[str] | None = None,
        whole: Corpus | None = None,
    ) -> None:
        if not isinstance(pool, Corpus):
            raise AlframeError("The pool is not a Corpus. Make one with alframe.read or alframe.Corpus.from_tokens.")
        if not len(pool.words):
            raise AlframeError("The pool has no words. Give it some text.")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise AlframeError(f"seed={seed!r} is not a seed. Give a whole number, 0 or more.")
        self.pool, self.task_name, self.seed = pool, task, seed
        self.registry = registry = registry or Registry()
        named, labels = learner if isinstance(learner, str) else None, checked_labels(labels)
        self.recipe = load_recipe(registry, recipe, task, strategy, named, options)
        self.task: Task = registry.create("task", task)
        scheme = Scheme.named(self.recipe.scheme if self.task.spans else "plain", labels)
        if self.task.spans and not scheme.has_outside:
            raise AlframeError(f"The scheme 'plain' cannot mark the spans of the task {task!r}. Use 'bioes' or 'io'.")
        spec = self.recipe.learner if learner is named else None
        first = registry.create("learner", spec) if spec else _adapted(learner, registry)
        self._selector = Selector(registry, self.recipe.strategy)
        self._fact_selector = Selector(registry, self.recipe.strategy.facts or self.recipe.strategy)
        self.topics: Sequence[Topic] = ()  # the attributes and relations to learn and ask about
        self._facts: dict[int, Sequence[Fact]] = {}
        self._similarity: Similarity = registry.create("similarity", self.recipe.strategy.similarity)
        self._stopping: StoppingRule = registry.create("stopping", self.recipe.stopping)
        self.cost: Cost = registry.create("cost", self.recipe.strategy.cost)  # replace it to ask for another person
        self._check_plugins(first, spec.name if spec else type(first).__name__)
        sources = Sources.gather(pool, labels, registry, guesses, words, patterns)
        text, features = pool.unlabelled(), FeatureSet(registry, self.recipe.features)
        with one_thread():
            features.fit(text, cache, whole and whole.unlabelled())
            features.transform(text)
        self._layers = Layers(scheme, len(pool.words), self.task.nested)
        self._setup = Training(
            pool=pool,
            text=text,
            audited=np.zeros(len(pool), bool),
            sources=sources,
            usable=np.ones(len(pool), bool),
            blank=Tagger(task_name=task, task=self.task, scheme=scheme, features=features, learner_spec=spec),
            recipe=self.recipe,
            registry=registry,
            seed=seed,
            given_learner=None if spec else copy.deepcopy(first),
        )
        self._fitting_rng, self._rng = np.random.default_rng(seed).spawn(2)
        self._rounds = RoundModel(self._setup, first, self._fitting_rng)
        self._texts = text_numbers(pool)
        self._aside = np.zeros(len(pool.words), bool)
        self._answers = 0
        self._is_fitted = self._judged = False
        self._round: _Round | None = None
        self._stop_reason: str | None = None

    @property
    def labels(self) -> Labels:
        """What is known of each token. In the task "nested", that is of the outermost spans."""
        return self._layers.outermost

    @property
    def guesses(self) -> Mapping[str, Guesses]:
        """What each source guesses about the pool. The word lists are "words", and the patterns "patterns"."""
        return self._setup.sources.guesses

    def query(
        self,
        size: int | None = None,
        exclude: Iterable[tuple[int, int, int]] = (),
        sentences: Sentences | None = None,
    ) -> list[Question]:
        """The next questions, best first; none once the pool is spent. It refits if it was taught since the last fit.

        No question touches a (sentence, start, end) in `exclude`. With `sentences`, only those are asked about.
        """
        size = self._own_size() if size is None else size
        if not isinstance(size, int | np.integer) or size < 0:
            raise AlframeError(f"Cannot ask {size!r} questions. Give a whole number, 0 or more.")
        excluded = self._aside | self._marked(exclude)
        if sentences is not None:
            sentences = sentence_numbers(self.pool, sentences)
            wanted = np.zeros(len(self.pool), bool)
            wanted[sentences] = True
            excluded |= ~wanted[self.pool.sentence_of]
        with one_thread():
            batch = self._select(self._scored(sentences), size, excluded)
            if len(batch) < size and sentences is None and self._rounds.is_sampled:
                return self._select(self._scored(np.arange(len(self.pool))), size, excluded)
        return batch

    def teach(
        self, sentence: int, start: int, end: int, spans: Iterable[Span], among: Collection[str] | None = None
    ) -> None:
        """Label tokens `start` to `end` of a sentence, in place of any earlier answer there.

        The rest of the range is outside (in a task without spans, unknown). `among` names the labels that were
        looked for, if not all were: the rest of the range may then still have the others.
        """
        first, last = flat_range(self.pool, sentence, start, end)
        checked = flat_spans(spans, start, end, first - start, self.labels.scheme, self.task.nested)
        check_known(among or (), self.labels.scheme.labels)
        self._layers.forget(first, last)
        self._layers.answer(slice(first, last), checked, among)
        self._answers += 1
        self._changed()

    def teach_pool(self) -> None:
        """Teach the labels that came with the pool, in place of all earlier answers. Other types count as outside.

        Its facts are taught too, and what they are about becomes the loop's `topics`.
        """
        pool, scheme = self.pool, self.labels.scheme
        spans = pool.spans[~pool.guessed[pool.spans.starts]].only(scheme.labels)
        if len(scheme.learnable(spans)) < len(spans):
            raise AlframeError(f"The pool has spans of several tokens, unlike the task {self.task_name!r}. Use 'ner'.")
        self._layers.forget(0, len(pool.words))
        self._layers.answer(pool.labelled & ~pool.guessed, spans)
        self._setup = evolve(self._setup, audited=np.bincount(pool.sentence_of, self.labels.known, len(pool)) > 0)
        self._answers, self._facts = 0, dict(facts_in(pool, scheme.labels))
        self.topics = topics_of(chain.from_iterable(self._facts.values()))
        self._changed()

    def teach_facts(self, sentence: int, facts: Iterable[Fact]) -> None:
        """Say these things of a sentence's spans, which count its tokens, in place of all that was said of them."""
        self._facts.pop(sentence, None)
        if facts := checked_facts(self.pool, sentence, facts, self.labels.scheme.labels):
            self._facts[sentence] = facts

    def query_facts(self, size: int) -> list[FactQuestion]:
        """So many questions for each attribute and as many for the relations, in turns.

        They are about the spans that were taught, and those that the model is sure of.
        """
        if not (choices := Choice.all_of(self.topics)):
            return []
        with one_thread():
            scored = self._scored(None)
            part = np.arange(len(self.pool)) if scored.sentences is None else scored.sentences
            asking = FactRound(scored.context, within(self._facts, part), self._training(), self._fact_selector)
            taught = self._rounds.taught_spans(part)
            excluded = self._aside[self.pool.positions(part)] | scored.copies
            batches = [asking.questions(choice, taught, excluded, size) for choice in choices]
        in_turns = filter(None, chain.from_iterable(zip_longest(*batches)))
        return [evolve(question, sentence=int(part[question.sentence])) for question in in_turns]

    def forget(self, sentence: int, start: int, end: int) -> None:
        """Make a range unknown again, with the rest of any span that it cuts."""
        self._layers.forget(*flat_range(self.pool, sentence, start, end))
        self._changed()

    def set_guesses(
        self, guesses: GivenGuesses | None = None, words: Words | None = None, patterns: Patterns | None = None
    ) -> None:
        """Take these sources, as `Loop` does, in place of all that it was given before. The answers stay."""
        sources = Sources.gather(self.pool, self.labels.scheme.labels, self.registry, guesses, words, patterns)
        self._setup = evolve(self._setup, sources=sources)
        self._rounds = RoundModel(self._setup, None, self._fitting_rng)
        self._changed()

    def set_aside(self, places: Iterable[tuple[int, int, int]]) -> None:
        """Never ask about these (sentence, start, end), nor wait for them to stop. It replaces the last such call."""
        aside = self._marked(places)
        if not np.array_equal(aside, self._aside):
            self._aside, self._judged, self._round = aside, False, None

    @property
    def stop_reason(self) -> str | None:
        """Why more labels are not worth it, or None. `query` goes on regardless, until the pool is spent."""
        if self.labels.known.all():
            return SPENT
        if (self.labels.known | self._aside).all():
            return NOTHING_LEFT
        if not self._judged:
            with one_thread():
                self._scored(None)
        return self._stop_reason

    def predict(self) -> Spans:
        """The spans of the whole pool: those taught, and the model's elsewhere."""
        with one_thread():
            if self._round and self._round.sentences is None and not self.task.nested:
                return self._round.context.prediction.spans
            return self._fitted().spans()

    def tagger(
        self, fast: bool = False, *, audit: Sentences = (), polish: bool = False, collection: Iterable[Document] = ()
    ) -> Tagger:
        """A tagger fitted on all that was taught. With `fast`, a recipe that names a student gives that instead.

        `audit` names taught sentences that were drawn at random. Its confidences allow for the others being hard.
        `polish` is short for `self.polish().tagger`. `collection` is as in `finish`.
        """
        if polish:
            return self.polish(fast=fast, audit=audit, collection=collection).tagger
        return finish_with_facts(self._training(audit, collection if fast else (), fast=fast))

    def finish(self, fast: bool = False, *, audit: Sentences = (), collection: Iterable[Document] = ()) -> Tagger:
        """What `alframe train` saves. With an encoder, that is `tagger` with a short polish, and a student inside it.

        `collection` has texts that are not in the pool, in a random order. The student learns the first million words.
        """
        return finish_with_facts(self._training(audit, collection, fast=fast, thorough=False, polish_until=0))

    def quick_tagger(self, text: Corpus | None = None, *, without: Sentences = (), polish: bool = False) -> Tagger:
        """One whose best spans in `text` are those of `tagger`, for a curve or an estimate. It skips the other steps.

        It learns nothing from the pool's sentences `without`, which are the `text` if none is given. With neither, it
        is for ordinary text, and its confidences are rough. A brief `polish` brings it close to `finish`.
        """
        hidden = sentence_numbers(self.pool, without)
        text = self._setup.text.select(hidden) if text is None and len(hidden) else text
        training = self._training(quick=True, only_for=text, polish_until=0 if polish else None, brief=True)
        return (training.without(hidden) if len(hidden) else training).finish()

    def polish(
        self,
        minutes: float = MINUTES,
        fast: bool = False,
        *,
        audit: Sentences = (),
        stop: threading.Event | None = None,
        collection: Iterable[Document] = (),
    ) -> Polished:
        """Spend up to these minutes of the computer's time on a better tagger than `finish`, and say what they gave.

        Setting `stop`, or Ctrl-C, ends the training early and keeps what it has learned. The rest is as in `finish`.
        """
        training = self._training(audit, collection, fast=fast, thorough=False, stop=stop or threading.Event())
        return polished(training, minutes)

    def slips(self, most: int = 200) -> list[Slip]:
        """The answers that are likeliest to be wrong, each judged by a model that was not taught its sentence."""
        with one_thread():
            return likely_slips(self._training(), most)

    def guess_facts(self, text: Corpus, spans: Spans) -> dict[int, list[Fact]]:
        """By sentence, what the answers so far say of given spans in another text. It is quick, for a curve."""
        with one_thread():
            return guessed_facts(self._training(), text, spans)

    def check_facts(self) -> list[Check]:
        """Each answer about an attribute or a relation, judged by a model that was not taught its document."""
        with one_thread():
            return list(cross_checked(self._training()))

    def _training(self, audit: Sentences = (), collection: Iterable[Document] = (), **wishes: Any) -> Training:
        if self.recipe.student and (first := next(batches(collection, COLLECTION_CHARACTERS), None)):
            wishes["collection"] = evolve(self._setup.blank, splitter=self.pool.splitter).split(first)
        audited = self._setup.audited.copy()
        audited[sentence_numbers(self.pool, audit)] = True
        wishes |= {"facts": dict(self._facts), "topics": self.topics}
        return evolve(self._setup, answers=self._layers.labels, audited=audited, **wishes)

    def _fitted(self) -> RoundModel:
        if not self._is_fitted:
            self._rounds.fit(self._training())
            self._is_fitted = True
        return self._rounds

    def _check_plugins(self, learner: Learner, learner_name: str) -> None:
        """A wrong name or option is found now, and not after an hour of labelling."""
        for kind, spec in [("guide", self.recipe.guide), *(("step", spec) for spec in self.recipe.finish)]:
            self.registry.create(kind, spec)
        for kind, name, plugin in [*self._selector.plugins(), ("stopping", self.recipe.stopping.name, self._stopping)]:
            for need in getattr(plugin, "needs", ()):
                if not hasattr(learner, need):
                    raise PluginError(
                        f"The {kind} {name!r} needs `{need}`, which the learner {learner_name!r} does not "
                        f"offer. Choose another learner or {kind}."
                    )

    def _marked(self, places: Iterable[tuple[int, int, int]]) -> Bools:
        marked = np.zeros(len(self.pool.words), bool)
        for place in places:
            marked[slice(*flat_range(self.pool, *place))] = True
        return marked

    def _changed(self) -> None:
        self._is_fitted = self._judged = False
        self._round = None

    def _own_size(self) -> int:
        """Small batches while each answer still moves the model, and larger ones as it settles."""
        words = len(self.labels.taught())
        words_a_question = min(words / self._answers, 30) if self._answers and words else 30
        return max(SMALLEST_BATCH, round(GROWTH * words / words_a_question))

    def _scored(self, sentences: Ints | None) -> _Round:
        """The current model's view of these sentences and the labelled ones. None leaves the choice to the recipe."""
        if sentences is None and self._round:
            return self._round
        usual = sentences is None
        if usual and self._rounds.is_sampled:
            sentences = self._rounds.sample(self._rng)
        if sentences is not None:
            sentences = np.union1d(sentences, self.pool.sentence_of[self.labels.taught()])
            if len(sentences) == len(self.pool):
                sentences = None
        if sentences is None and self._round and self._round.sentences is None:
            return self._round
        context = self._fitted().context(sentences, self._aside, self._similarity, self.cost, self._rng)
        copies = in_copies(context, self._texts if sentences is None else self._texts[sentences])
        scored = _Round(sentences, context, copies)
        if usual or sentences is None:
            self._round = scored
        if not self._judged:
            self._similarity.bind(context.features, context.learner)
            with blame("stopping", self.recipe.stopping.name):
                self._stop_reason, self._judged = self._stopping.reason(scored.without_copies), True
        return scored

    def _select(self, scored: _Round, size: int, excluded: Bools) -> list[Question]:
        context, sentences = evolve(scored.context, cost=self.cost), scored.sentences
        self._similarity.bind(context.features, context.learner)
        if sentences is None:
            batch = self._selector.select(context, size, excluded, scored.copies)
        else:
            excluded = excluded[self.pool.positions(sentences)]
            batch = self._selector.select(context, size, excluded, scored.copies)
            batch = [evolve(question, sentence=int(sentences[question.sentence])) for question in batch]
        return self._rounds.with_inner_spans(batch) if self.task.nested and batch else batch


def _adapted(given: object, registry: Registry) -> Learner:
    """The object if it is a learner, or else what an adapter makes of it."""
    if isinstance(given, Learner):
        return given
    for entry in registry.entries("adapter"):
        if (adapted := entry.factory(given)) is not None:
            return adapted
    raise PluginError(f"{type(given).__name__} is not a learner. Give it `fit` and `scores`, or name a plugin.")
