"""The whole path, on a small real model."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import alframe
from alframe import AlframeError, Corpus, Loop

torch = pytest.importorskip("torch", reason="needs the extra `encoder`")
transformers = pytest.importorskip("transformers", reason="needs the extra `encoder`")
from alframe_plugins.encoder.network import Network, open_network  # noqa: E402
from alframe_plugins.encoder.windows import cut_windows  # noqa: E402

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def settings(model=SMALL):
    return {"recipe": "encoder", "options": {"encoder.model": str(model), "layers": [2, 3]}}


@pytest.fixture
def vectors(tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setenv("ALFRAME_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "vectors"


@pytest.fixture
def folder(tmp_path):
    from huggingface_hub import snapshot_download

    revision = open_network(SMALL, None).revision
    files = snapshot_download(SMALL, revision=revision, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    return shutil.copytree(files, tmp_path / "encoder")


def taught(pool, **more):
    loop = pool.loop(**(settings() | more))
    pool.teach(loop, range(15))
    return loop


def scores(tagger, sentences, **more):
    return tagger.learner.scores(tagger.features.transform(Corpus.from_tokens(sentences, **more)))


def test_vectors_equal_those_of_a_plain_call():
    sentences = [["Mira", "rode", "to", "Zaporizhzhia", "."], ["She", "stayed"]]
    corpus, network = Corpus.from_tokens(sentences), open_network(SMALL, None)
    ((_, ours),) = network.encode(cut_windows(corpus, network.pieces(corpus.vocabulary), 100), [2, 4])
    given = transformers.AutoTokenizer.from_pretrained(SMALL)(
        sentences[0] + sentences[1], is_split_into_words=True, return_tensors="pt"
    )
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(SMALL)(**given, output_hidden_states=True).hidden_states
    pieces, owners = (states[2][0] + states[4][0]).numpy() / 2, np.array(given.word_ids())
    theirs = np.array([pieces[owners == word].mean(axis=0) for word in range(7)])
    assert (np.linalg.norm(ours - theirs, axis=1) < 0.03 * np.linalg.norm(theirs, axis=1)).all()


def test_every_token_of_any_text_gets_a_vector(toy):
    tagger = taught(toy(20)).tagger()
    odd = [["\u200b", "", "\ud800", "x" * 3000, "[SEP]", "🚲"], [], ["word"] * 1500]
    table = tagger.features.parts[-1][1].transform(Corpus.from_tokens(odd))[0].table
    np.testing.assert_allclose(np.linalg.norm(table, axis=1), np.ones(1506), atol=1e-3)


def test_scores_are_the_same_from_a_cold_a_warm_and_a_damaged_cache_and_in_any_company(toy, vectors):
    tagger, text = taught(toy(20)).tagger(), toy(5, seed=1).tokens
    cold, warm = scores(tagger, text), scores(tagger, text)
    for path in vectors.iterdir():
        path.write_bytes(b"\0" * path.stat().st_size)
    repaired = scores(tagger, text)
    shutil.rmtree(vectors)
    company = scores(tagger, toy(40, seed=2).tokens + text, documents=np.arange(45) // 5)[-len(cold) :]
    assert (cold == warm).all() and (cold == repaired).all()
    np.testing.assert_allclose(company, cold, atol=1e-4)


def test_an_interrupted_encoding_resumes(toy, vectors, monkeypatch):
    encode, done = Network.encode, []

    def interrupted_once(self, windows, layers):
        for window, found in encode(self, windows, layers):
            done.append(window.first)
            yield window, found
            if len(done) == 3:
                raise KeyboardInterrupt

    monkeypatch.setattr(Network, "encode", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        toy(40).loop(**settings())
    toy(40).loop(**settings())
    assert len(done) == len(set(done)) == 8


def test_two_offline_processes_share_a_cache_and_agree_with_the_saved_model(toy, vectors, tmp_path, monkeypatch):
    tagger, text = taught(toy(20)).tagger(), toy(30, seed=1)
    tagger.save(tmp_path / "model")
    assert toy(30, seed=1).f1(tagger) > 0.9
    shutil.rmtree(vectors)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = (
        "import alframe, json, sys; corpus = alframe.Corpus.from_tokens(json.loads(sys.argv[2]));"
        "print(json.dumps(alframe.load(sys.argv[1]).tag(corpus)))"
    )
    command = [sys.executable, "-c", script, str(tmp_path / "model"), json.dumps(text.tokens)]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    found = [json.loads(run.communicate()[0]) for run in runs]
    assert found[0] == found[1] == tagger.tag(Corpus.from_tokens(text.tokens))


def test_other_weights_or_a_missing_extra_are_refused_but_the_student_needs_neither(toy, folder, tmp_path, monkeypatch):
    loop = taught(toy(60), **settings(folder))
    loop.tagger().save(tmp_path / "model")
    loop.tagger(fast=True).save(tmp_path / "student")
    weights = (folder / "model.safetensors").read_bytes()
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").write_bytes(weights[:-4] + b"\0\0\0\0")
    with pytest.raises(AlframeError, match="other weights"):
        alframe.load(tmp_path / "model")
    shutil.rmtree(folder)
    with pytest.raises(AlframeError, match="does not exist"):
        alframe.load(tmp_path / "model")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AlframeError, match=r"\[encoder\]"):
        alframe.load(tmp_path / "model")
    assert toy(30, seed=1).f1(alframe.load(tmp_path / "student")) > 0.9


def test_code_in_a_models_folder_is_never_run(toy, folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(own))
    with pytest.raises(AlframeError, match="no code of its own"):
        toy(5).loop(**settings(folder))
    assert not (folder / "ran").exists()


def test_layers_past_the_models_depth_are_refused():
    with pytest.raises(AlframeError, match="has 6 layers"):
        Loop(Corpus.from_tokens([["a"]]), ["X"], recipe="encoder", options={"encoder.model": SMALL})
