import numpy as np
import pytest

from alframe import Loop, PluginError

RULES = ["margin", "support-vectors", "stable"]


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_waits_out_the_first_rounds_then_stops_on_an_easy_pool(toy, rule):
    pool = toy(700)
    loop = Loop(pool.corpus, ["PER", "LOC", "ORG"], recipe={"extends": "default", "stopping": rule})
    while loop.stop_reason is None:
        pool.answer(loop, loop.query(30))
    assert 1000 <= loop.labels.known.sum() < len(pool.corpus.words) / 2
    assert toy(100, seed=1).f1(loop.tagger()) > 0.98
    assert "hardly seen ORG (0)" in loop.stop_reason and "PER" not in loop.stop_reason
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
