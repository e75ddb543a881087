"""Training small networks over a tiny encoder, and tagging with them on a plain install."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import alframe
from alframe import AlframeError, Corpus, Labels, Scheme
from alframe_plugins.encoder.testing import tiny_encoder
from alframe_plugins.polish.network import logits
from alframe_plugins.polish.stretches import EDGE, OUTSIDE, Stretches

torch = pytest.importorskip("torch", reason="needs the extra `encoder`")


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    options = tiny_encoder(tmp_path_factory.mktemp("encoder"))
    return {
        "recipe": "encoder",
        "options": options | {"lstm.networks": 2, "lstm.words": 20_000, "lstm.width": 16, "lstm.rate": 0.02},
    }


@pytest.fixture(scope="module")
def done(toy, settings):
    pool = toy(80)
    loop = pool.loop(**settings)
    pool.teach(loop, range(40))
    return loop.polish()  # which ends long before its time


def own_scores(tagger, corpus):
    return tagger.polisher[1].scores(corpus, tagger.features.transform(corpus))[0]


def test_the_networks_alone_learn_to_tag_new_text(toy, done):
    text = toy(30, seed=1)
    unknown = Labels.unknown(Scheme.named("bioes", ("PER", "LOC")), len(text.corpus.words))
    alone = alframe.decode(own_scores(done.tagger, text.corpus), text.corpus.sentence_offsets, unknown).spans
    assert alframe.score(done.tagger.best(text.corpus), alone).f1 > 0.8
    assert done.kept and text.f1(done.tagger) > 0.9
    assert len(done.tagger.polisher[1].save()["first.bias"]) == 2


def test_numpy_computes_what_pytorch_does():
    from alframe_plugins.polish.trainer import Trainer

    rng = np.random.default_rng(0)
    trainer, vectors = Trainer(rng.random(6, np.float32), 4, 5, 0.3, rng), rng.standard_normal((3, 7, 6), np.float32)
    np.testing.assert_allclose(logits(trainer.weights(), vectors), trainer.logits(vectors).detach().cpu(), atol=1e-3)


def test_stretches_cover_each_token_once_and_never_leave_its_document():
    offsets = np.array([0, 1, 1, 25, 49, 150])
    places = Stretches([], offsets).covering()
    middles = places[:, EDGE:-EDGE]
    assert middles[middles != OUTSIDE].tolist() == list(range(150))
    assert all(len(set(offsets.searchsorted(row[row != OUTSIDE], "right"))) == 1 for row in places)


def test_a_documents_scores_do_not_depend_on_its_company(toy, done):
    text = toy(5, seed=1).tokens
    alone = own_scores(done.tagger, Corpus.from_tokens(text))
    among = own_scores(done.tagger, Corpus.from_tokens(toy(10, seed=2).tokens + text, documents=np.arange(15) // 5))
    np.testing.assert_allclose(among[-len(alone) :], alone, atol=1e-3)


def test_the_saved_model_gives_the_same_confidences_without_torch(toy, done, tmp_path):
    text = toy(10, seed=2)
    done.tagger.save(tmp_path / "model")
    script = (
        "import sys; sys.modules['torch'] = None; import alframe, json;"
        "spans = alframe.load(sys.argv[1]).spans(alframe.Corpus.from_tokens(json.loads(sys.argv[2])));"
        "print(json.dumps([span.confidence for row in spans for span in row]))"
    )
    found = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model", json.dumps(text.tokens)])
    for tagger in (done.tagger, pickle.loads(pickle.dumps(done.tagger))):
        confidences = tagger.predict(Corpus.from_tokens(text.tokens)).confidences
        assert len(confidences) > 5
        np.testing.assert_allclose(json.loads(found), confidences, atol=0.02)


@pytest.mark.parametrize("task", ["pos", "nested"])
def test_other_tasks_are_polished(toy, settings, task):
    pool = toy(60)
    if task == "pos":
        pool.spans = [[(i, i + 1, "PER" if w.istitle() else "LOC") for i, w in enumerate(row)] for row in pool.tokens]
    else:
        pool.spans = [[*row, *((a, a + 1, "LOC") for a, b, _ in row if b - a > 1)] for row in pool.spans]
    loop = pool.loop(task=task, **settings)
    pool.teach(loop, range(30))
    tagger = loop.tagger(polish=True)
    assert tagger.polisher and pool.f1(tagger) > 0.9


def test_a_missing_extra_is_named_at_once(toy, settings, monkeypatch):
    pool = toy(10)
    loop = pool.loop(**settings)
    pool.teach(loop, range(5))
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AlframeError, match=r"\[encoder\]"):
        loop.polish()
