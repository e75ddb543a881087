"""Fine-tuning a tiny network, and tagging with it on a plain install."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import alframe
from alframe import AlframeError, Corpus, Labels, Scheme
from alframe.models.saving import described
from alframe_plugins.encoder.onnx_network import OnnxNetwork
from alframe_plugins.encoder.testing import tiny_encoder

torch = pytest.importorskip("torch", reason="needs the extra `encoder`")


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    options = tiny_encoder(tmp_path_factory.mktemp("encoder"))
    return {"recipe": "encoder", "options": options | {"tuning.rate": 0.01, "tuning.layers": [2, 3]}}


@pytest.fixture(scope="module")
def done(toy, settings):
    pool = toy(80)
    loop = pool.loop(**settings)
    pool.teach(loop, range(40))
    return loop.polish()  # which ends long before its time, as the pool is small


def test_the_tuned_layers_alone_learn_to_tag_new_text(toy, done):
    text, (_, polisher) = toy(30, seed=1), done.tagger.polisher
    unknown = Labels.unknown(Scheme.named("bioes", ("PER", "LOC")), len(text.corpus.words))
    alone = alframe.decode(polisher.scores(text.corpus)[0], text.corpus.sentence_offsets, unknown).spans
    assert alframe.score(done.tagger.best(text.corpus), alone).f1 > 0.7
    assert done.kept and text.f1(done.tagger) > 0.9


def test_tagging_computes_what_training_did(toy, done):
    corpus, (_, polisher) = toy(5, seed=1).corpus, done.tagger.polisher
    reader = polisher._branch.reader
    trained = polisher._trainer.logits(reader.windows(reader.network(), corpus)).detach().cpu().numpy()
    assert np.abs(polisher._branch.logits(corpus) - trained).mean() < 0.03 * trained.std()


def test_the_file_holds_only_the_tuned_layers_and_tags_without_torch(toy, done, tmp_path):
    text = toy(10, seed=2)
    done.tagger.save(tmp_path / "model")
    assert {name.partition(".")[0] for name in described(done.tagger)[1]["polisher"]} == {"2", "3", "head", "reader"}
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


def test_the_frozen_layers_read_each_window_once_and_give_the_usual_vectors(toy, done, tmp_path, monkeypatch):
    monkeypatch.setenv("ALFRAME_CACHE", str(tmp_path))
    encoder, corpus = done.tagger.features.parts[-1][1], done.tagger.features.plain(toy(10, seed=3).corpus)
    if not isinstance(network := encoder.reader.network(), OnnxNetwork):
        pytest.skip("a GPU makes the frozen vectors here")
    usual, reads, states = encoder.transform(corpus)[0].table, [], network.states
    shutil.rmtree(tmp_path / "vectors")
    monkeypatch.setattr(network, "states", lambda window, depth: reads.append(window.first) or states(window, depth))
    done.tagger.best(corpus)
    assert (encoder.transform(corpus)[0].table == usual).all()
    assert sorted(reads) == [window.first for window in encoder.reader.windows(network, corpus)]


@pytest.mark.parametrize("task", ["pos", "nested"])
def test_other_tasks_are_polished(toy, settings, task, monkeypatch):
    monkeypatch.setattr("alframe_plugins.polish.tuning.LEAST_WORDS", 0)
    pool = toy(100)
    if task == "pos":
        pool.spans = [[(i, i + 1, "PER" if w.istitle() else "LOC") for i, w in enumerate(row)] for row in pool.tokens]
    else:
        pool.spans = [[*row, *((a, a + 1, "LOC") for a, b, _ in row if b - a > 1)] for row in pool.spans]
    loop = pool.loop(task=task, **settings)
    pool.teach(loop, range(30))
    tagger = loop.tagger(polish=True)
    assert tagger.polisher and pool.f1(tagger) > 0.9


def test_what_cannot_be_polished_is_refused_at_once(toy, settings, monkeypatch):
    pool = toy(10)
    loop = pool.loop(recipe="encoder", options=settings["options"] | {"tuning.layers": [3, 9]})
    pool.teach(loop, range(5))
    with pytest.raises(AlframeError, match="from 1 to 4"):
        loop.check_polish()
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AlframeError, match=r"\[encoder\]"):
        loop.check_polish()
