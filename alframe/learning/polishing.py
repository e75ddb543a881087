"""Trains a polisher within a time limit, and keeps it unless answers that neither model saw speak against it."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from numbers import Real

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Floats, Ints, offsets_of
from alframe.errors import AlframeError, blame
from alframe.features.matrix import FeatureMatrix
from alframe.framework.polishers import Lesson, Polisher
from alframe.framework.recipes import Recipe
from alframe.framework.registry import Registry, Spec
from alframe.learning.layers import taught_spans
from alframe.learning.pool_model import PoolModel
from alframe.learning.rounds import PoolView
from alframe.limits import MAX_POLISH_MINUTES
from alframe.models.tagger import Tagger, layer_scores, polisher_scores
from alframe.progress import Report, reporting
from alframe.tags.chances import weigh
from alframe.tags.metrics import matches
from alframe.text.corpus import Corpus
from alframe.text.passages import even_sample
from alframe.threads import one_thread

MINUTES = 10
HELD_SHARE, MOST_HELD = 5, 300  # one in so many of the answered sentences, up to so many
TRIAL_SHARE = 0.3  # of the time. After that the polisher is judged, and goes on with the held-out answers too.
LEAST_SECONDS = 30
SAMPLE_WORDS = 25_000  # of the pool, on which the two models' confidences are compared
DRAWS, BY_CHANCE = 2_000, 0.05  # a model is behind if chance alone gives so large a gap in under this share of draws


@frozen(eq=False)
class Polished:
    """What came of polishing. `tagger` is the polished one if `kept`, and otherwise the usual one.

    `before` and `after` are the two models' scores, from 0 to 1, on held-out answers; None if there were too few.
    """

    tagger: Tagger
    kept: bool
    before: float | None
    after: float | None
    summary: str  # all that, in words


class Budget:
    """Counts only the time of the steps. Setting `stop` ends them."""

    def __init__(self, minutes: float, stop: threading.Event | None) -> None:
        if not (isinstance(minutes, Real) and 0 < minutes <= MAX_POLISH_MINUTES):
            raise AlframeError(f"Cannot polish for {minutes!r} minutes. Give over 0, and at most {MAX_POLISH_MINUTES}.")
        self.seconds: float = 60 * minutes
        self.spent: float = 0
        self.interrupted: bool = False
        self._stop: threading.Event = stop or threading.Event()

    @property
    def stopped(self) -> bool:
        return self.interrupted or self._stop.is_set()

    @property
    def is_cut_short(self) -> bool:
        """Whether it was stopped before a polisher could learn enough to be worth judging."""
        return self.stopped and self.spent < min(LEAST_SECONDS, self.seconds / 5)

    def steps(self, share: float, report: Report) -> Iterator[float]:
        """Until this share of all the time is spent. Each gives the share of that stretch that has gone."""
        first, last, origin = self.spent, share * self.seconds, time.monotonic() - self.spent
        while self.spent < last and not self.stopped:
            yield (self.spent - first) / (last - first)
            self.spent = time.monotonic() - origin
            report(round(min(self.spent, self.seconds)))


def check_polisher(registry: Registry, recipe: Recipe) -> tuple[Spec, Polisher]:
    """The recipe's polisher, if it has one that is installed."""
    if not recipe.polisher:
        raise AlframeError("This recipe cannot be polished. Use the recipe 'encoder' or 'encoder-multilingual'.")
    polisher = registry.create("polisher", recipe.polisher)
    getattr(polisher, "check", object)()
    return recipe.polisher, polisher


def _polisher_for(model: PoolModel) -> tuple[Spec, Polisher]:
    """The recipe's polisher, ready to learn from this model."""
    spec, polisher = check_polisher(model.registry, model.recipe)
    if not (model.sources.guesses or any(labels.span_counts().any() for labels in model.layers.labels)):
        raise AlframeError("There is nothing to polish yet. Label some spans first.")
    return spec, polisher


def polished(model: PoolModel, weights: Floats, budget: Budget) -> Polished:
    (spec, polisher), view, rng = _polisher_for(model), model.view, np.random.default_rng(model.seed)
    answered = np.unique(view.text.sentence_of[view.layers[0].labels.taught()])
    held = np.sort(rng.permutation(answered)[: min(len(answered) // HELD_SHARE, MOST_HELD)])
    sentences = np.union1d(view.sample(rng), answered) if view.is_sampled else np.arange(len(view.text))
    hidden = np.isin(view.text.sentence_of, held)
    text, features = view.text, model.matrix
    if view.is_sampled:
        text, features = text.select(sentences), features.select(sentences)
    lesson = partial(_lesson, model, sentences, model.features.plain(text), features, weights)
    (trial, rival), (full, usual) = lesson(hidden), lesson(np.zeros_like(hidden))
    counts = None
    with reporting("Polishing", round(budget.seconds), "seconds") as report:

        def fit(given: Lesson, share: float) -> None:
            try:
                with blame("polisher", spec.name):
                    polisher.fit(given, budget.steps(share, report), rng)
            except KeyboardInterrupt:
                budget.interrupted = True

        fit(trial, TRIAL_SHARE)
        if not budget.is_cut_short:
            with suppress(KeyboardInterrupt):  # which leaves it unjudged, and so not kept
                counts = _counts(view, held, [evolve(rival, polisher=(spec, polisher)), rival])
        if counts is None:
            return Polished(usual, False, None, None, "Polishing was stopped early, so the model is the usual one.")
        kept = not _is_behind(counts[0], counts[1], rng)
        if kept and not budget.stopped:
            fit(full, 1)
    tagger = _recalibrated(model, usual, evolve(usual, polisher=(spec, polisher))) if kept else usual
    after, before = (float(_f1(own.sum(axis=0))) if counts[0][:, 2].any() else None for own in counts)
    outcome = "Kept the polished model." if kept else "Polishing did harm here, so the model is the usual one."
    if before is None or after is None:
        found = "There were too few answers to test it on."
    else:
        found = (
            f"On answers held out from both, in {len(held):,} sentences, its {usual.task.metric} was "
            f"{100 * after:.1f}, and the usual model's {100 * before:.1f}."
        )
        if kept and not _is_behind(counts[1], counts[0], rng):
            found += " That is too close to tell them apart."
    return Polished(tagger, kept, before, after, f"{outcome} {found}")


def _lesson(
    model: PoolModel, sentences: Ints, text: Corpus, features: FeatureMatrix, weights: Floats, hidden: Bools
) -> tuple[Lesson, Tagger]:
    """What a polisher is given of these sentences when the hidden tokens' answers are withheld, and the usual model."""
    own = model.without(hidden)
    tagger, tokens, hinted = own.tagger(weights * ~hidden), own.pool.positions(sentences), own.tagger_features
    with one_thread():
        scores = layer_scores(tagger, hinted.select(sentences) if own.view.is_sampled else hinted)
    answers = [labels.select(tokens) for labels in own.layers.labels]
    return Lesson(text, features, answers, scores, hidden[tokens]), tagger


def _recalibrated(model: PoolModel, usual: Tagger, tagger: Tagger) -> Tagger:
    """The held-out answers are too few to calibrate on, so it takes over the usual model's calibration."""
    assert usual.calibration
    sentences = even_sample(model.view.text, SAMPLE_WORDS / len(model.pool.words))
    text, features = model.view.text.select(sentences), model.tagger_features.select(sentences)
    with one_thread():
        added = polisher_scores(tagger, text, model.matrix.select(sentences))
        before, after = (weigh(layer_scores(usual, features, own), text, usual.scheme) for own in ([], added))
    return evolve(tagger, calibration=usual.calibration.carried_over(before, after))


def _counts(view: PoolView, held: Ints, taggers: list[Tagger]) -> list[Ints]:
    """For each tagger, a row for each held-out sentence: how many spans were right, found and true in its answers."""
    text = view.text
    sentences = np.intersect1d(np.concatenate([held - 1, held, held + 1]), np.arange(len(text)))  # with some context
    corpus: Corpus = text.select(sentences)
    judged = np.isin(text.sentence_of[tokens := text.positions(sentences)], held)
    answers = [labels.select(tokens).only(judged) for labels in view.layers.labels]
    true, known = taught_spans(answers, corpus.sentence_offsets), offsets_of(answers[0].known)
    tables: list[Ints] = []
    for tagger in taggers:
        found = tagger.best(corpus)
        found = found[known[found.starts] < known[found.ends]]  # an answer cuts no span, so it settles these
        parts = found[matches(found, true)], found, true
        columns = [np.bincount(corpus.sentence_of[spans.starts], minlength=len(corpus)) for spans in parts]
        tables.append(np.column_stack(columns)[np.isin(sentences, held)])
    return tables


def _is_behind(one: Ints, other: Ints, rng: np.random.Generator) -> bool:
    """Each draw swaps the two models' counts in random sentences. That holds even if they differ in only a few."""
    moved = rng.integers(2, size=(DRAWS, len(one))) @ (other - one)
    ones, others = one.sum(axis=0), other.sum(axis=0)
    return bool(np.mean(_f1(others - moved) - _f1(ones + moved) >= _f1(others) - _f1(ones)) < BY_CHANCE)


def _f1(counts: Ints) -> Floats:
    return 2 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1)
