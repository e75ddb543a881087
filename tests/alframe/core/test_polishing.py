"""The budget, the held-out answers and the verdict, with a polisher that only looks words up."""

import threading
from itertools import islice

import numpy as np
import pytest
from attrs import evolve
from scipy.stats import binomtest

import alframe
from alframe import AlframeError, Registry
from alframe.learning.polishing import _is_behind
from alframe.progress import watching

PLUGIN = '''
import numpy as np
from alframe import hookimpl

class Lookup:
    """Scores each word's usual tags, or with a negative `sign` any others."""

    def __init__(self, sign: float = 1):
        self.sign, self.lessons = sign, []

    def fit(self, lesson, steps, rng):
        self.lessons.append(lesson)
        self.words, self.table = lesson.text.vocabulary, np.zeros((len(lesson.text.vocabulary), 9))
        self.table[lesson.text.words[~lesson.hidden]] = self.sign * lesson.scores[0][~lesson.hidden]
        self.work(steps)

    def work(self, steps):
        next(steps, None)

    def scores(self, corpus, features):
        rows = dict(zip(self.words, self.table))
        return [np.array([rows.get(word, np.zeros(9)) for word in corpus.vocabulary])[corpus.words]]

@hookimpl
def alframe_register(register):
    register("polisher", "lookup", Lookup)
'''


@pytest.fixture
def registry(tmp_path):
    (tmp_path / "lookup.py").write_text(PLUGIN)
    return Registry([tmp_path / "lookup.py"])


@pytest.fixture
def taught(toy, registry):
    def loop(answers=50, sign=0.5, size=100, **recipe):
        pool, polisher = toy(size), {"name": "lookup", "sign": sign}
        loop = pool.loop(recipe={"extends": "default", "polisher": polisher, **recipe}, registry=registry)
        pool.teach(loop, range(answers))
        return loop

    return loop


@pytest.fixture
def work(registry, monkeypatch):
    """Sets what the polisher does with its steps."""
    return lambda function: monkeypatch.setattr(registry.entry("polisher", "lookup").factory, "work", function)


def test_the_first_lesson_hides_a_fifth_of_the_answers_and_the_second_has_them_all(taught):
    loop = taught()
    done = loop.polish()
    first, second = done.tagger.polisher[1].lessons
    assert len(np.unique(first.text.sentence_of[first.hidden])) == 10
    assert (first.answers[0].known == loop.labels.known & ~first.hidden).all()
    assert (second.answers[0].known == loop.labels.known).all() and not second.hidden.any()
    assert not np.allclose(first.scores[0], second.scores[0], atol=0.005)
    assert done.kept and f"{100 * done.after:.1f}" in done.summary and done.before > 0.8


def test_a_harmful_polisher_is_dropped(toy, taught):
    done = taught(sign=-3).polish()
    assert not done.kept and done.after < 0.5 < done.before and "did harm" in done.summary
    assert toy(30, seed=1).f1(done.tagger) > 0.9


@pytest.mark.parametrize("worse", range(9))
def test_the_verdict_is_that_of_a_sign_test(worse):
    usual = np.ones((50, 3), int)
    polished = usual - (np.arange(50) < worse)[:, None] * [1, 0, 0]
    significant = worse > 0 and binomtest(worse, worse, alternative="greater").pvalue < 0.05
    assert _is_behind(polished, usual, np.random.default_rng(0)) == significant


def test_a_polisher_that_is_merely_bolder_does_not_raise_the_confidences_as_much(toy, taught, registry, monkeypatch):
    def bold(self, corpus, features):
        return [2 * usual.learner.scores(features)]

    loop, text = taught(answers=4, size=300), toy(300).corpus
    usual = loop.tagger()
    monkeypatch.setattr(registry.entry("polisher", "lookup").factory, "scores", bold)
    polished = loop.polish().tagger
    unmoved = evolve(polished, calibration=usual.calibration)
    before, after, inflated = (tagger.predict(text).confidences.mean() for tagger in (usual, polished, unmoved))
    assert before < after < inflated - 0.01


def test_polishing_leaves_the_rounds_alone(taught):
    polished, untouched = taught(), taught()
    polished.polish()
    assert polished.query(10) == untouched.query(10)


def test_a_large_pool_is_sampled_but_keeps_every_answer(taught):
    loop = taught(size=400, round_words=1_000)
    lesson = loop.polish().tagger.polisher[1].lessons[1]
    assert len(lesson.text) < 200 and lesson.answers[0].known.sum() == loop.labels.known.sum()


def test_the_steps_end_with_the_budget_and_report_progress(taught, work):
    shares, heard = [], []
    work(lambda self, steps: shares.append(list(steps)))
    with watching(heard.append):
        taught().polish(0.005)
    assert shares[0][0] < shares[0][-1] < 1 and shares[0] == sorted(shares[0])
    assert heard[0].doing == "Polishing"


@pytest.mark.parametrize("how", ["event", "keyboard"])
@pytest.mark.parametrize("soon", [True, False])
def test_an_interruption_keeps_what_was_learned_unless_that_is_too_little(toy, taught, work, monkeypatch, how, soon):
    stop = threading.Event()

    def interrupted(self, steps):
        list(islice(steps, 3))
        if how == "keyboard":
            raise KeyboardInterrupt
        stop.set()
        assert not list(steps)

    work(interrupted)
    if not soon:
        monkeypatch.setattr("alframe.learning.polishing.LEAST_SECONDS", 0)
    done = taught().polish(stop=stop)
    assert done.kept != soon and ("stopped" in done.summary) == soon
    assert toy(30, seed=1).f1(done.tagger) > 0.9


def test_guesses_alone_can_be_polished_but_not_tested(toy, registry):
    pool = toy(100)
    loop = pool.loop(recipe={"extends": "default", "polisher": "lookup"}, registry=registry, guesses={"a": pool.spans})
    done = loop.polish()
    assert done.kept and done.before is None and "too few answers" in done.summary
    assert toy(30, seed=1).f1(done.tagger) > 0.9


def test_the_student_learns_from_the_polished_model(toy, taught, tmp_path):
    text = toy(30, seed=1)
    taught(student="default").tagger(fast=True, polish=True).save(tmp_path / "student")
    assert text.f1(alframe.load(tmp_path / "student")) > 0.9
    assert text.f1(taught(answers=4, sign=-3, student="default").polish(fast=True).tagger) < 0.3  # too few to test on


def test_refusals_name_their_cause(toy, taught):
    with pytest.raises(AlframeError, match="cannot be polished"):
        toy(5).loop().polish()
    with pytest.raises(AlframeError, match="nothing to polish"):
        taught(answers=0).polish()
    for minutes in (0, float("nan"), "ten", 1e9):
        with pytest.raises(AlframeError, match="Cannot polish for"):
            taught(answers=5, size=5).polish(minutes)
