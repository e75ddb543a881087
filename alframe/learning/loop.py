"""The active-learning loop: ask, be taught, refit."""

import copy
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Ints, ranges
from alframe.errors import AlframeError, PluginError, blame
from alframe.framework.context import Context, Question
from alframe.framework.interfaces import Learner, Similarity, StoppingRule, Stored, Task
from alframe.framework.recipes import Source, load_recipe
from alframe.framework.registry import Registry
from alframe.learning.answers import flat_range, flat_spans
from alframe.learning.selection import Selector, in_copies, text_numbers
from alframe.models.featuring import FeatureSet
from alframe.models.tagger import Tagger, token_scores
from alframe.tags.decoding import decode
from alframe.tags.labels import Labels
from alframe.tags.schemes import Scheme, check_known, checked_labels
from alframe.text.corpus import Corpus
from alframe.text.spans import Span, Spans
from alframe.threads import one_thread

GROWTH = 0.05  # a batch of the loop's own choosing adds this share to the labelled words
SMALLEST_BATCH = 10
SAMPLE_RUN = 12  # a large pool is sampled in runs of this many sentences
ROUND_SCORES = 20_000_000  # with many tags a sample has fewer words, so that it has at most this many scores
SPENT = "Every word of the pool is labelled."


@frozen(eq=False)
class _Round:
    sentences: Ints | None  # the part of the pool that was scored, or None for all of it
    context: Context


class Loop:
    """Chooses what to label in a pool of text, and learns from the answers. The same seed and calls give the same run.

    `recipe` and `strategy` are names, TOML files or tables. `learner` is a name or an object.
    `options` overrides plugins' options, as in {"svm.C": 0.2}. `cache` is a folder in which to keep what is learned
    from the pool. Labels that came with the pool count only after `teach_pool`.
    """

    def __init__(
        self,
        pool: Corpus,
        labels: Sequence[str],
        task: str = "ner",
        recipe: Source = "default",
        strategy: Source | None = None,
        learner: str | object | None = None,
        seed: int = 0,
        *,
        options: Mapping[str, Any] | None = None,
        registry: Registry | None = None,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(pool, Corpus):
            raise AlframeError("The pool is not a Corpus. Make one with alframe.read or alframe.Corpus.from_tokens.")
        if not len(pool.words):
            raise AlframeError("The pool has no words. Give it some text.")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise AlframeError(f"seed={seed!r} is not a seed. Give a whole number, 0 or more.")
        self.pool, self.task_name, self.seed = pool, task, seed
        self.registry = registry = registry or Registry()
        self.task: Task = registry.create("task", task)
        named = learner if isinstance(learner, str) else None
        self.recipe = load_recipe(registry, recipe, task, strategy, named, options)
        scheme = Scheme.named(self.recipe.scheme if self.task.spans else "plain", checked_labels(labels))
        if self.task.spans and not scheme.has_outside:
            raise AlframeError(f"The scheme 'plain' cannot mark the spans of the task {task!r}. Use 'bioes' or 'io'.")
        self.labels = Labels.unknown(scheme, len(pool.words))

        self._learner_spec = self.recipe.learner if learner is named else None
        self._learner = registry.create("learner", self._learner_spec) if self._learner_spec else self._adapt(learner)
        self._learner_name = self._learner_spec.name if self._learner_spec else type(learner).__name__
        self._selector = Selector(registry, self.recipe.strategy)
        self._similarity: Similarity = registry.create("similarity", self.recipe.strategy.similarity)
        self._stopping: StoppingRule = registry.create("stopping", self.recipe.stopping)
        self._check_needs()

        self._text = pool.unlabelled()  # so that no plugin can read the answers of a simulation
        self._texts = text_numbers(self._text)
        self._features = FeatureSet(registry, self.recipe.features)
        with one_thread():
            self._features.fit(self._text, cache)
            self._matrix = self._features.transform(self._text)
        self._fit_rng, self._rng = np.random.default_rng(seed).spawn(2)
        self._answers = 0
        self._fitted = self._judged = False
        self._round: _Round | None = None
        self._stop_reason: str | None = None

    def query(
        self,
        size: int | None = None,
        exclude: Iterable[tuple[int, int, int]] = (),
        sentences: Sequence[int] | Ints | None = None,
    ) -> list[Question]:
        """The next questions, best first; none once the pool is spent. It refits if it was taught since the last fit.

        No question touches a (sentence, start, end) in `exclude`. With `sentences`, only those are asked about.
        """
        size = self._own_size() if size is None else size
        if not isinstance(size, int | np.integer) or size < 0:
            raise AlframeError(f"Cannot ask {size!r} questions. Give a whole number, 0 or more.")
        excluded = np.zeros(len(self.pool.words), bool)
        for place in exclude:
            excluded[slice(*flat_range(self.pool, *place))] = True
        if sentences is not None:
            sentences = np.asarray(sentences, np.int64)
            if ((sentences < 0) | (sentences >= len(self.pool))).any():
                raise AlframeError(f"`sentences` goes past the pool. Give numbers from 0 to {len(self.pool) - 1}.")
            wanted = np.zeros(len(self.pool), bool)
            wanted[sentences] = True
            excluded |= ~wanted[self._text.sentence_of]
        with one_thread():
            batch = self._select(self._scored(sentences), size, excluded)
            if len(batch) < size and sentences is None and self._is_sampled:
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
        checked = flat_spans(spans, start, end, first - start, self.labels.scheme)
        check_known(among or (), self.labels.scheme.labels)
        self.labels.forget(first, last)
        self.labels.answer(slice(first, last), checked, among)
        self._answers += 1
        self._changed()

    def teach_pool(self) -> None:
        """Teach the labels that came with the pool, in place of all earlier answers. Other types count as outside."""
        self._replace_labels(self.pool.labelled, self.pool.spans)

    def forget(self, sentence: int, start: int, end: int) -> None:
        """Make a range unknown again, with the rest of any span that it cuts."""
        self.labels.forget(*flat_range(self.pool, sentence, start, end))
        self._changed()

    @property
    def stop_reason(self) -> str | None:
        """Why more labels are not worth it, or None. `query` goes on regardless, until the pool is spent."""
        if self.labels.known.all():
            return SPENT
        if not self._judged:
            with one_thread():
                self._scored(None)
        return self._stop_reason

    def predict(self) -> Spans:
        """The spans of the whole pool: those taught, and the model's elsewhere."""
        with one_thread():
            if not self._is_sampled:
                return self._scored(None).context.prediction.spans
            self._fit()
            found, offsets = [], self.pool.sentence_offsets
            firsts = np.unique(offsets[:-1] // self._round_words, return_index=True)[1]
            for first, last in pairwise([*firsts.tolist(), len(self.pool)]):
                found.append((int(offsets[first]), self._context(np.arange(first, last)).prediction.spans))
        return Spans.joined(found)

    def tagger(self, fast: bool = False) -> Tagger:
        """A tagger fitted on all that was taught. With `fast`, a recipe that names a student gives that instead."""
        if fast and self.recipe.student:
            scheme = self.labels.scheme
            student = Loop(
                self.pool, scheme.labels, self.task_name, self.recipe.student, seed=self.seed, registry=self.registry
            )
            student._replace_labels(np.ones(len(self.pool.words), bool), self.predict())
            return student.tagger()
        with one_thread():
            self._fit()
            fitted = self._learner
            if hasattr(fitted, "refined"):
                with blame("learner", self._learner_name):
                    fitted = fitted.refined(self._matrix, self.labels, np.random.default_rng(self.seed))
        if self._learner_spec and isinstance(fitted, Stored):
            learner = self.registry.create("learner", self._learner_spec)
            learner.restore(fitted.save())
        else:
            learner = copy.deepcopy(fitted)
        scheme, splitter = self.labels.scheme, self.pool.splitter
        return Tagger(self.task_name, self.task, scheme, self._features, learner, self._learner_spec, splitter)

    def _adapt(self, learner: object) -> Learner:
        if isinstance(learner, Learner):
            return learner
        for entry in self.registry.entries("adapter"):
            if (adapted := entry.factory(learner)) is not None:
                return adapted
        raise PluginError(f"{type(learner).__name__} is not a learner. Give it `fit` and `scores`, or name a plugin.")

    def _check_needs(self) -> None:
        for kind, name, plugin in [*self._selector.plugins(), ("stopping", self.recipe.stopping.name, self._stopping)]:
            for need in getattr(plugin, "needs", ()):
                if not hasattr(self._learner, need):
                    raise PluginError(
                        f"The {kind} {name!r} needs `{need}`, which the learner {self._learner_name!r} does not offer. "
                        f"Choose another learner or {kind}."
                    )

    def _replace_labels(self, labelled: Bools, spans: Spans) -> None:
        scheme = self.labels.scheme
        spans = spans.only(scheme.labels)
        if not scheme.has_outside and (spans.ends - spans.starts > 1).any():
            raise AlframeError(f"The pool has spans of several tokens, unlike the task {self.task_name!r}. Use 'ner'.")
        self.labels = Labels.unknown(scheme, len(labelled))
        self.labels.answer(labelled, spans)
        self._answers = 0
        self._changed()

    def _changed(self) -> None:
        self._fitted = self._judged = False
        self._round = None

    def _own_size(self) -> int:
        """Small batches while each answer still moves the model, and larger ones as it settles."""
        words = len(self.labels.taught())
        words_a_question = min(words / self._answers, 30) if self._answers and words else 30
        return max(SMALLEST_BATCH, round(GROWTH * words / words_a_question))

    def _fit(self) -> None:
        if not self._fitted:
            with blame("learner", self._learner_name):
                self._learner.fit(self._matrix, self.labels, self._fit_rng)
            self._fitted = True

    @property
    def _round_words(self) -> int:
        if not self.recipe.round_words:
            return len(self.pool.words)
        return max(1, min(self.recipe.round_words, ROUND_SCORES // len(self.labels.scheme)))

    @property
    def _is_sampled(self) -> bool:
        return len(self.pool.words) > self._round_words

    def _sample(self) -> Ints:
        """Runs of neighbouring sentences, so that words keep most of their document around them."""
        runs = -(-len(self.pool) // SAMPLE_RUN)
        count = max(1, runs * self._round_words // len(self.pool.words))
        starts = self._rng.choice(runs, count, replace=False) * SAMPLE_RUN
        return ranges(starts, np.minimum(starts + SAMPLE_RUN, len(self.pool)))

    def _scored(self, sentences: Ints | None) -> _Round:
        """The current model's view of these sentences and the labelled ones. None leaves the choice to the recipe."""
        if sentences is None and self._round:
            return self._round
        usual = sentences is None
        if usual and self._is_sampled:
            sentences = self._sample()
        if sentences is not None:
            sentences = np.union1d(sentences, self._text.sentence_of[self.labels.taught()])
            if len(sentences) == len(self.pool):
                sentences = None
        if sentences is None and self._round and self._round.sentences is None:
            return self._round
        self._fit()
        scored = _Round(sentences, self._context(sentences))
        if usual or sentences is None:
            self._round = scored
        if not self._judged:
            self._similarity.bind(scored.context.features, self._learner)
            with blame("stopping", self.recipe.stopping.name):
                self._stop_reason, self._judged = self._stopping.reason(scored.context), True
        return scored

    def _context(self, sentences: Ints | None) -> Context:
        corpus, features, labels = self._text, self._matrix, self.labels
        if sentences is not None:
            labels = labels.select(corpus.positions(sentences))
            corpus, features = corpus.select(sentences), features.select(sentences)
        scores = token_scores(self._learner, self._learner_name, features, labels.scheme)
        return Context(
            corpus=corpus,
            features=features,
            labels=labels,
            learner=self._learner,
            scores=scores,
            prediction=decode(scores, corpus.sentence_offsets, labels),
            similarity=self._similarity,
            rng=self._rng,
            askable=~labels.known,
        )

    def _select(self, scored: _Round, size: int, excluded: Bools) -> list[Question]:
        context, sentences = scored.context, scored.sentences
        self._similarity.bind(context.features, self._learner)
        if sentences is None:
            return self._selector.select(context, size, excluded, in_copies(context, self._texts))
        excluded = excluded[self.pool.positions(sentences)]
        batch = self._selector.select(context, size, excluded, in_copies(context, self._texts[sentences]))
        return [evolve(question, sentence=int(sentences[question.sentence])) for question in batch]
