"""Gives the polishing steps more time, unless answers that were held out speak against them."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Floats, Ints, offsets_of
from alframe.errors import AlframeError
from alframe.framework.recipes import Recipe
from alframe.learning.facts import finish_with_facts
from alframe.learning.training import Training
from alframe.limits import MAX_POLISH_MINUTES
from alframe.models.tagger import Tagger
from alframe.parallel import one_thread
from alframe.tags.chances import best_of_layers
from alframe.tags.metrics import matches

MINUTES = 10
HELD_SHARE, MOST_HELD = 5, 300  # one in so many of the answered sentences, up to so many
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


def check_polishing(recipe: Recipe, minutes: float) -> None:
    if not (isinstance(minutes, Real) and 0 < minutes <= MAX_POLISH_MINUTES):
        raise AlframeError(f"Cannot polish for {minutes!r} minutes. Give over 0, and at most {MAX_POLISH_MINUTES}.")
    if not recipe.can_polish:
        raise AlframeError("This recipe cannot be polished. Use the recipe 'encoder' or 'encoder-multilingual'.")


def polished(training: Training, minutes: float) -> Polished:
    check_polishing(training.recipe, minutes)
    if not (training.guesses or any(layer.span_counts().any() for layer in training.answers)):
        raise AlframeError("There is nothing to polish yet. Label some spans first.")
    until, rng, answered = time.monotonic() + 60 * minutes, np.random.default_rng(training.seed), training.answered()
    held = np.sort(rng.permutation(answered)[: min(len(answered) // HELD_SHARE, MOST_HELD)])
    with _stopping_on_interrupt(training.stop):
        usual, trial = _trial(training, held)
        is_harmful = _is_behind(trial, usual, rng)
        is_wanted = not (is_harmful or training.stop.is_set())
        tagger = finish_with_facts(evolve(training, polish_until=until if is_wanted else None))
    kept = not training.recipe.polishing.isdisjoint(tagger.card["steps"])
    if training.stop.is_set() and not kept:
        return Polished(tagger, False, None, None, "Polishing was stopped early, so the model is not polished.")
    outcome = "Kept the polished model." if kept else "Polishing did not help here, so the model is not polished."
    outcome = "Polishing was stopped early. " * training.stop.is_set() + outcome
    if not usual[:, 2].any():
        return Polished(tagger, kept, None, None, f"{outcome} There were too few answers to test it on.")
    before, after = (float(_f1(counts.sum(axis=0))) for counts in (usual, trial))
    found = (
        f"On answers held out from both, in {len(held):,} sentences, its {tagger.task.metric} was "
        f"{100 * after:.1f}, and the unpolished model's {100 * before:.1f}."
    )
    close = " Those are too few to tell the two apart." if kept and not _is_behind(usual, trial, rng) else ""
    return Polished(tagger, kept, before, after, f"{outcome} {found}{close}")


def _trial(training: Training, held: Ints) -> list[Ints]:
    """Without and with a short polish, a row for each held sentence: how many spans were right, found and true."""
    if not len(held):
        return [np.zeros((0, 3), np.int64)] * 2
    sentences = np.intersect1d(np.concatenate([held - 1, held, held + 1]), np.arange(len(training.text)))  # context
    examples = training.examples(training.blank).select(sentences)
    tables: list[Ints] = []
    text, true, known = examples.text, examples.spans(), offsets_of(examples.labels[0].known)
    # Once, so that both share what the guide finds.
    rest = evolve(training.without(held), fast=False, thorough=True, quick=True, only_for=text)
    for until in (None, 0):
        tagger = evolve(rest, polish_until=until).finish()
        with one_thread():
            found = best_of_layers(tagger.scores(examples), text, tagger.scheme)
        found = found[known[found.starts] < known[found.ends]]  # an answer cuts no span, so it settles these
        parts = found[matches(found, true)], found, true
        columns = [np.bincount(text.sentence_of[spans.starts], minlength=len(text)) for spans in parts]
        tables.append(np.column_stack(columns)[np.isin(sentences, held)])
    return tables


@contextmanager
def _stopping_on_interrupt(stop: threading.Event) -> Iterator[None]:
    """The first Ctrl-C sets `stop`, and a second one interrupts."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def handle(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _is_behind(one: Ints, other: Ints, rng: np.random.Generator) -> bool:
    """Each draw swaps the two models' counts in random sentences. That holds even if they differ in only a few."""
    moved = rng.integers(2, size=(DRAWS, len(one))) @ (other - one)
    ones, others = one.sum(axis=0), other.sum(axis=0)
    return bool(np.mean(_f1(others - moved) - _f1(ones + moved) >= _f1(others) - _f1(ones)) < BY_CHANCE)


def _f1(counts: Ints) -> Floats:
    return 2 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1)
