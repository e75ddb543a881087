import numpy as np
import pytest

from alframe import Corpus, Loop, PluginError
from alframe.learning.outlook import likely_gain, search_advice

RULES = ["margin", "support-vectors", "stable"]


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_waits_out_the_first_rounds_then_stops_on_an_easy_pool(toy, rule):
    pool = toy(700)
    loop = pool.loop(recipe={"extends": "default", "stopping": rule})
    while loop.stop_reason is None:
        pool.answer(loop, loop.query(30))
    assert 1000 <= loop.labels.known.sum() < len(pool.corpus.words) / 2
    assert toy(100, seed=1).f1(loop.tagger()) > 0.98
    assert "add more texts" in loop.stop_reason and "hardly seen" not in loop.stop_reason
    assert len(loop.query(5)) == 5


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("answers", ["noise", "nothing"])
def test_no_rule_stops_on_a_model_that_has_learned_nothing(toy, rule, answers):
    pool, rng = toy(700), np.random.default_rng(0)
    loop = pool.loop(recipe={"extends": "default", "stopping": rule})
    for sentence in range(200):
        spans = [(i, i + 1, "PER") for i in range(8) if answers == "noise" and rng.random() < 0.5]
        loop.teach(sentence, 0, 8, spans)
        assert sentence % 20 or loop.stop_reason is None


def test_a_learner_without_support_vectors_is_refused_at_the_start(toy):
    with pytest.raises(PluginError, match=r"'support-vectors' needs `support_vectors`.*'crf'"):
        toy(5).loop(recipe={"extends": "default", "stopping": "support-vectors"}, learner="crf")


def test_a_label_that_was_never_found_holds_the_advice_back(toy):
    pool = toy(300)
    loop = Loop(Corpus.from_tokens([*pool.tokens, ["Norcom", "fell"]]), ["PER", "LOC", "ORG"])
    assert search_advice(loop.labels) is None
    pool.teach(loop, range(280))
    assert loop.stop_reason is None and "example of ORG yet" in search_advice(loop.labels)
    loop.teach(300, 0, 2, [(0, 1, "ORG")])
    assert "hardly seen ORG (1)" in loop.stop_reason and search_advice(loop.labels) is None


def test_doubts_in_text_that_is_set_aside_do_not_count(toy):
    pool, rng = toy(250), np.random.default_rng(0)
    strange = [["".join(rng.choice(list("abcxyz"), 5)).title() for _ in range(10)] for _ in range(100)]
    loop = Loop(Corpus.from_tokens([*pool.tokens, *strange]), ["PER", "LOC"])
    pool.teach(loop, range(240))
    assert loop.stop_reason is None
    loop.set_aside((sentence, 0, 10) for sentence in range(250, 350))
    assert "doubt" in loop.stop_reason


def test_a_finished_pool_stops_however_small_and_whatever_it_lacks(toy):
    pool = toy(3)
    loop = Loop(pool.corpus, ["PER", "LOC", "ORG"])
    pool.teach(loop, range(3))
    assert loop.stop_reason == "Every word of the pool is labelled."


def test_the_likely_gain_shrinks_with_time_skill_and_the_pool():
    gain = likely_gain(0.7, 15, 0.01)
    assert 0 < gain.low < gain.value < gain.high < 0.3
    for other in (likely_gain(0.7, 60, 0.01), likely_gain(0.9, 15, 0.01), likely_gain(0.7, 15, 0.9)):
        assert other.value < gain.value
    assert likely_gain(0.7, 15, 1) == (0, 0, 0)
    assert likely_gain(0.7, 1, 0.01) is likely_gain(0, 15, 0.01) is None


def test_a_pool_with_few_spans_stops_too_but_later(toy):
    pool = toy(900)
    for number, words in enumerate(pool.tokens):
        pool.spans[number] = [span for span in pool.spans[number] if words[span[0]] == "Riga"]
    # These sentences repeat each other, so many words lie right on the SVM's margin of 1.
    loop = Loop(pool.corpus, ["LOC"], options={"margin.margin": 0.5})
    pool.teach(loop, range(300))
    assert loop.stop_reason is None
    pool.teach(loop, range(300, 520))
    assert loop.labels.span_counts().sum() < 100 and "doubt" in loop.stop_reason
