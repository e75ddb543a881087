"""The whole path on a plain install, with a tiny network."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import alframe
from alframe import AlframeError, Corpus, Registry
from alframe.progress import watching
from alframe_plugins.encoder.testing import tiny_encoder

WITHOUT_TORCH = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None;"


@pytest.fixture
def vectors(tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setenv("ALFRAME_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "vectors"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "encoder"


@pytest.fixture
def settings(folder):
    return {"recipe": "encoder", "options": tiny_encoder(folder)}


def taught(pool, settings):
    loop = pool.loop(**settings)
    pool.teach(loop, range(15))
    return loop


def scores(tagger, sentences, **more):
    return tagger.learner.scores(tagger.features.transform(Corpus.from_tokens(sentences, **more)))


def test_every_token_of_any_text_gets_a_vector(toy, settings):
    tagger = taught(toy(20), settings).tagger()
    odd = [["\u200b", "", "\ud800", "x" * 3000, "[SEP]", "🚲"], [], ["word"] * 1500]
    table = tagger.features.parts[-1][1].transform(Corpus.from_tokens(odd))[0].table
    np.testing.assert_allclose(np.linalg.norm(table, axis=1), np.ones(1506), atol=1e-3)


def test_scores_are_the_same_from_a_cold_warm_or_damaged_cache_and_in_any_company(toy, settings, vectors):
    tagger, text = taught(toy(20), settings).tagger(), toy(5, seed=1).tokens
    cold, warm = scores(tagger, text), scores(tagger, text)
    for path in vectors.iterdir():
        path.write_bytes(b"\0" * path.stat().st_size)
    repaired = scores(tagger, text)
    shutil.rmtree(vectors)
    company = scores(tagger, toy(40, seed=2).tokens + text, documents=np.arange(45) // 5)[-len(cold) :]
    assert (cold == warm).all() and (cold == repaired).all()
    np.testing.assert_allclose(company, cold, atol=1e-4)


def test_encoding_says_how_far_it_is_and_resumes_after_an_interruption(toy, settings, vectors, monkeypatch):
    monkeypatch.setattr("alframe.progress.PAUSE", 0)
    pool, first, second = toy(40), [], []

    def interrupt(progress):
        first.append(progress)
        if len(first) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watching(interrupt):
        pool.loop(**settings)
    with watching(second.append):
        pool.loop(**settings)
    assert first[-1].total == len(pool.corpus.words) > first[-1].done > 0
    assert second[-1].done == second[-1].total == first[-1].total - first[-1].done


def test_two_offline_processes_without_torch_share_a_cache_and_agree(toy, settings, vectors, tmp_path, monkeypatch):
    tagger, text = taught(toy(20), settings).tagger(), toy(30, seed=1)
    tagger.save(tmp_path / "model")
    assert text.f1(tagger) > 0.8
    shutil.rmtree(vectors)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = WITHOUT_TORCH + (
        "import alframe, json; corpus = alframe.Corpus.from_tokens(json.loads(sys.argv[2]));"
        "print(json.dumps(alframe.load(sys.argv[1]).tag(corpus)))"
    )
    command = [sys.executable, "-c", script, str(tmp_path / "model"), json.dumps(text.tokens)]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    found = [json.loads(run.communicate()[0]) for run in runs]
    assert found[0] == found[1] == tagger.tag(Corpus.from_tokens(text.tokens))


def test_other_or_missing_weights_are_refused_but_the_student_needs_none(toy, settings, folder, tmp_path):
    loop = taught(toy(60), settings)
    loop.tagger().save(tmp_path / "model")
    loop.tagger(fast=True).save(tmp_path / "student")
    tiny_encoder(folder, seed=1)
    with pytest.raises(AlframeError, match="other weights"):
        alframe.load(tmp_path / "model")
    shutil.rmtree(folder)
    with pytest.raises(AlframeError, match="does not exist"):
        alframe.load(tmp_path / "model")
    assert toy(30, seed=1).f1(alframe.load(tmp_path / "student")) > 0.8


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_file_that_is_cut_short_or_missing_is_explained(toy, settings, folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:50])
    with pytest.raises(AlframeError, match="could not be loaded"):
        toy(5).loop(**settings)
    (folder / name).unlink()
    with pytest.raises(AlframeError, match="has no"):
        toy(5).loop(**settings)


def test_layers_past_the_models_depth_are_refused(toy, settings):
    with pytest.raises(AlframeError, match="has 4 layers"):
        toy(5).loop(recipe="encoder", options=settings["options"] | {"encoder.layers": [5]})


def test_a_download_is_announced_and_without_a_connection_it_is_explained(toy, settings, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    assert "roberta-base (0.5 GB)" in Registry().create("features", "encoder").downloads()[0]
    assert not Registry().create("features", alframe.Spec("encoder", {"model": str(folder)})).downloads()
    with pytest.raises(alframe.OfflineError, match="could not be downloaded"):
        toy(5).loop(recipe="encoder")


def test_another_architecture_names_the_extra_that_it_needs(toy, settings, folder, monkeypatch):
    (folder / "config.json").write_text(json.dumps({"model_type": "deberta"}))
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AlframeError, match=r"\[encoder\]"):
        toy(5).loop(**settings)


def test_a_library_that_does_not_work_is_named_and_a_good_model_is_not_blamed(toy, settings, folder, monkeypatch):
    taught(toy(20), settings).tagger().save(folder.parent / "model")
    (folder / "README").touch()  # so that the network is loaded again
    monkeypatch.delitem(sys.modules, "alframe_plugins.encoder.onnx_network")
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(AlframeError, match=r"libraries that are installed.*tokenizers") as error:
        alframe.load(folder.parent / "model")
    assert not isinstance(error.value, alframe.OfflineError)


def test_an_erased_texts_vectors_go(toy, settings, vectors, folder):
    taught(pool := toy(20), settings)
    assert list(vectors.iterdir())
    Registry().create("features", "encoder").forget(pool.corpus.documents[:1], folder)
    assert not list(vectors.iterdir())
