"""The time, the held-out answers and the verdict, with a step that only scales the scores."""

import signal
import threading
import time

import numpy as np
import pytest
from attrs import define
from scipy.stats import binomtest

import alframe
from alframe import AlframeError, Registry
from alframe.learning.polishing import _is_behind


@pytest.fixture
def seen():
    """What the step was given in each of its runs."""
    return []


@pytest.fixture
def taught(toy, seen):
    def loop(answers=50, factor=2, work=lambda training: None, **settings):
        @define
        class Scale:
            polishes = True

            def apply(self, tagger, training):
                seen.append(training)
                work(training)
                return tagger if training.stop.is_set() else tagger.with_stage("scale", self)

            def scores(self, examples, before):
                return [factor * table for table in before]

        registry, pool = Registry(), toy(100)
        registry.register("step", "scale", Scale)
        recipe = {"extends": "default", "finish": ["self-train", "scale", "student"], "student": "default"}
        loop = pool.loop(recipe=recipe, registry=registry, **settings)
        pool.teach(loop, range(answers))
        return loop

    return loop


def test_only_a_model_that_is_kept_is_polished_and_only_polish_gives_time(taught, seen):
    loop = taught()
    assert "scale" not in loop.tagger().card["steps"] and "scale" in loop.finish().card["steps"]
    loop.polish(60)
    assert [training.polish_until > time.monotonic() for training in seen] == [False, False, True]


def test_the_trial_hides_a_fifth_of_the_answers_and_the_last_run_has_them_all(taught, seen):
    done = taught().polish()
    assert [(len(training.answered()), len(training.sample(1e9))) for training in seen] == [(40, 90), (50, 100)]
    assert done.kept and f"{100 * done.after:.1f}" in done.summary and done.before > 0.8


def test_a_harmful_step_is_dropped(toy, taught):
    done = taught(factor=-1).polish()
    assert not done.kept and done.after < 0.5 < done.before and "did not help" in done.summary
    assert toy(30, seed=1).f1(done.tagger) > 0.9


@pytest.mark.parametrize("worse", range(9))
def test_the_verdict_is_that_of_a_sign_test(worse):
    usual = np.ones((50, 3), int)
    polished = usual - (np.arange(50) < worse)[:, None] * [1, 0, 0]
    significant = worse > 0 and binomtest(worse, worse, alternative="greater").pvalue < 0.05
    assert _is_behind(polished, usual, np.random.default_rng(0)) == significant


def test_polishing_leaves_the_rounds_alone(taught):
    polished, untouched = taught(), taught()
    polished.polish()
    assert polished.query(10) == untouched.query(10)


@pytest.mark.parametrize("how", ["event", "keyboard"])
def test_an_interruption_gives_a_whole_model_and_says_that_it_is_not_polished(toy, taught, how):
    stop = threading.Event()
    interrupt = {"event": lambda _: stop.set(), "keyboard": lambda _: signal.raise_signal(signal.SIGINT)}[how]
    done = taught(work=interrupt).polish(stop=stop)
    assert not done.kept and "stopped" in done.summary and toy(30, seed=1).f1(done.tagger) > 0.9
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_guesses_alone_can_be_polished_but_not_tested(toy, taught):
    done = taught(answers=0, guesses={"a": toy(100).spans}).polish()
    assert done.kept and done.before is None and "too few answers" in done.summary
    assert toy(30, seed=1).f1(done.tagger) > 0.9


def test_the_student_learns_from_the_polished_model(toy, taught, tmp_path):
    text = toy(30, seed=1)
    taught().tagger(fast=True, polish=True).save(tmp_path / "student")
    assert text.f1(alframe.load(tmp_path / "student")) > 0.9
    assert text.f1(taught(answers=4, factor=-1).polish(fast=True).tagger) < 0.3  # too few to test on


def test_refusals_name_their_cause(toy, taught):
    with pytest.raises(AlframeError, match="cannot be polished"):
        toy(5).loop().polish()
    with pytest.raises(AlframeError, match="nothing to polish"):
        taught(answers=0).polish()
    for minutes in (0, float("nan"), "ten", 1e9):
        with pytest.raises(AlframeError, match="Cannot polish for"):
            taught(answers=5).polish(minutes)
