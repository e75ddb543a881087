"""The bar, what is said to be left, and what `evaluate` finds left."""

import json

import numpy as np
import pytest
from scipy.stats import binomtest

import alframe
from alframe.redaction import estimates
from alframe.redaction.estimates import BARS, Estimate, Share


def names(levels, passages=None, spellings=None):
    each = np.arange(len(levels))
    passages, spellings = (each if given is None else given for given in (passages, spellings))
    return estimates.Tested(np.array(levels, float), np.full(len(levels), "PER"), passages, spellings).counts(BARS)


def record(every, random=()):
    return {
        "bars": BARS,
        "lost": [0] * len(BARS),
        "all": names(every),
        "random": names(random),
        "labels": {"PER": names(random)},
    }


@pytest.mark.parametrize(("left", "count"), [(0, 30), (3, 200), (12, 12)])
def test_names_drawn_alone_get_the_exact_interval(left, count):
    share = Share.of(names([0] * left + [1] * (count - left)), 0)
    assert (share.low, share.high) == pytest.approx(binomtest(left, count).proportion_ci())


def test_the_bound_holds_where_misses_come_together():
    rng, passages = np.random.default_rng(0), np.arange(400) // 8
    chances = rng.beta(0.3, 5.7, (300, 50))[:, passages]  # a twentieth on average
    highs = [Share.of(names(rng.random(400) > row, passages), 0).high for row in chances]
    assert np.mean(np.array(highs) < 0.05) < 0.07
    assert Share.of(names([1] * 100, spellings=np.arange(100) // 5), 0).high == pytest.approx(1 - 0.025 ** (1 / 20))


def test_the_bar_falls_until_the_held_out_names_meet_the_aim():
    held = record([1] * 95 + [0.03, 0.004, 0.004, 0.0015, 0])
    assert [Estimate.of(held, aim).bar for aim in (0.9, 0.98, 0.99, 0.999)] == [0.2, 0.003, 0.001, 0.0005]
    costly = Estimate.of(held | {"lost": [float(bar < 0.02) for bar in BARS]})
    assert (costly.bar, costly.is_within_reach) == (0.02, False)
    assert "cannot reach" in " ".join(Estimate.of(held, 0.999).lines())
    with pytest.raises(alframe.AlframeError, match="between 0 and 1"):
        Estimate.of(held, 98)


def test_few_passages_widen_the_interval():
    levels = ([0] + [1] * 9) * 20
    few, many = (Share.of(names(levels, np.arange(200) // size), 0) for size in (100, 10))
    assert few.value == many.value and few.high > 2 * many.high


def test_chosen_answers_give_no_figure(toy, tagger):
    text = toy(60)
    text.teach(loop := text.loop(), range(60))
    assert alframe.Redactor(loop.tagger()).estimate.left is None
    assert alframe.Redactor(loop.tagger(audit=range(30))).estimate.left.names == sum(map(len, text.spans[:30]))
    assert not any(name in json.dumps(tagger.card) for name in (*toy.PEOPLE, *toy.PLACES))


def test_evaluate_counts_the_names_that_the_copies_still_have(tagger):
    texts = "yesterday Lena rode to Riga by train .", "it rained all week , and Anton Berg went out ."
    spans = [(10, 14, "LOC"), (23, 27, "LOC")], [(10, 18, "LOC"), (21, 35, "PER")]
    documents = [alframe.Document(text, marked, [(0, len(text))]) for text, marked in zip(texts, spans, strict=True)]
    assert alframe.Redactor(tagger)(texts[1]) == "it rained all week , and [PER] went out ."
    leaks = alframe.evaluate(tagger, documents).leaks
    assert (leaks.left.value, leaks.labels["LOC"].value, leaks.labels["PER"].value) == (2 / 4, 1 / 3, 1)
    assert leaks.removed == 4 / 7
    assert [(leak.document, leak.text) for leak in leaks.examples] == [(2, "all week"), (2, "and Anton Berg")]
    assert json.loads(json.dumps(alframe.evaluate(tagger, documents).as_dict()))["leaks"]["left"]["names"] == 4
