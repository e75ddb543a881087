"""What needs the extra `encoder`: the PyTorch runtime, and both runtimes against a plain call of transformers."""

import json

import numpy as np
import pytest

import alframe
from alframe import AlframeError, Corpus
from alframe.models.model_file import write_model
from alframe_plugins.encoder.network import open_network
from alframe_plugins.encoder.testing import tiny_encoder
from alframe_plugins.encoder.windows import cut_windows

torch = pytest.importorskip("torch", reason="needs the extra `encoder`")
transformers = pytest.importorskip("transformers", reason="needs the extra `encoder`")

WORDS = ["Mira", "rode", "to", "Zaporizhzhia", "and", "she", "stayed"]


def encoded(network, corpus, layers):
    windows = cut_windows(corpus, network.pieces(corpus.vocabulary), 100)
    found = {window.first: vectors for window, vectors in network.encode(windows, layers)}
    return np.vstack([found[first] for first in sorted(found)])


def error_against_transformers(model, runtime, layers):
    """The largest over the words, as a share of the vector's length."""
    ours = encoded(open_network(model, None, runtime), Corpus.from_tokens([WORDS]), layers)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model, add_prefix_space=True)
    given = tokenizer(WORDS, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(model)(**given, output_hidden_states=True).hidden_states
    pieces, owners = np.mean([states[layer][0].numpy() for layer in layers], axis=0), np.array(given.word_ids())
    theirs = np.array([pieces[owners == word].mean(axis=0) for word in range(len(WORDS))])
    return (np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)).max()


@pytest.mark.parametrize("runtime", ["onnx", "torch"])
def test_vectors_equal_those_of_a_plain_call(tmp_path, runtime):
    tiny_encoder(tmp_path)
    assert error_against_transformers(str(tmp_path), runtime, [2, 4]) < 0.02


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "layers"),
    [
        ("FacebookAI/roberta-base", [4, 7, 10, 11]),
        ("FacebookAI/xlm-roberta-base", [6, 9]),
        ("dslim/bert-base-NER", [6, 9]),  # which has a vocab.txt and no tokenizer.json
    ],
)
def test_pretrained_models_keep_their_vectors_in_8_bits(model, layers):
    assert error_against_transformers(model, "onnx", layers) < 0.12


def test_a_model_that_names_no_runtime_as_in_the_first_release_stays_on_pytorch(toy, tmp_path):
    pool = toy(20)
    loop = pool.loop(recipe="encoder", options=tiny_encoder(tmp_path / "encoder") | {"runtime": "torch"})
    pool.teach(loop, range(15))
    description, parts = loop.tagger().described()
    del parts["features-2"]["runtime"], description["features"][2]["options"]["runtime"]
    write_model(tmp_path / "model", description, parts)
    loaded = alframe.load(tmp_path / "model")
    assert loaded.features.parts[2][1].runtime == "torch"
    assert loaded.tag(pool.corpus) == loop.tagger().tag(pool.corpus)


def test_code_in_a_models_folder_is_never_run(toy, tmp_path):
    options = tiny_encoder(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(own))
    with pytest.raises(AlframeError, match="no code of its own"):
        toy(5).loop(recipe="encoder", options=options)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("family", "sizes"),
    [
        ("Longformer", {"hidden_size": 24, "num_hidden_layers": 2, "intermediate_size": 8, "attention_window": 64}),
        ("XLNet", {"d_model": 16, "n_layer": 2, "d_inner": 8}),
    ],
)
def test_a_model_whose_layers_pad_or_reorder_the_text_is_refused(tmp_path, family, sizes):
    tiny_encoder(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertTokenizer"}), encoding="utf-8")
    config = getattr(transformers, f"{family}Config")(vocab_size=200, **sizes)
    getattr(transformers, f"{family}Model")(config).save_pretrained(tmp_path)
    with pytest.raises(AlframeError, match="pad or reorder"):
        open_network(str(tmp_path), None, "torch")
