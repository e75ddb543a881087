"""The 8-bit network of a plain install, against BERT written out in NumPy."""

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from alframe import Corpus
from alframe_plugins.encoder.int8_layer import rounded_rows
from alframe_plugins.encoder.network import open_network
from alframe_plugins.encoder.testing import tiny_encoder
from alframe_plugins.encoder.windows import cut_windows

OPENING, CLOSING, A, FOLLOWING_B = 2, 3, 5, 100  # the tiny encoder's numbers for [CLS], [SEP], a and ##b


def encoded(folder, corpus):
    network = open_network(str(folder), None, "onnx")
    windows = cut_windows(corpus, network.pieces(corpus.vocabulary), 100)
    return np.vstack([vectors for _, vectors in network.encode(windows, [4])])


def plain_bert(weights, pieces):
    def dense(states, name):
        return states @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normed(states, name):
        states = (states - states.mean(1, keepdims=True)) / states.std(1, keepdims=True)
        return states * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": pieces, "position": range(len(pieces)), "token_type": [0]}
    states = normed(sum(weights[f"embeddings.{kind}_embeddings.weight"][at] for kind, at in rows.items()), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(4)):
        parts = (np.hsplit(dense(states, f"{layer}.attention.self.{part}"), 2) for part in ("query", "key", "value"))
        heads = np.hstack([softmax(q @ k.T / np.sqrt(q.shape[1]), axis=1) @ v for q, k, v in zip(*parts, strict=True)])
        states = normed(states + dense(heads, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(states, f"{layer}.intermediate.dense")
        states = normed(states + dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return states


def test_vectors_are_those_of_bert(tmp_path):
    tiny_encoder(tmp_path)
    states = plain_bert(load_file(tmp_path / "model.safetensors"), [OPENING, A, FOLLOWING_B, A, CLOSING])
    expected = np.array([states[1:3].mean(axis=0), states[3]])
    errors = encoded(tmp_path, Corpus.from_tokens([["ab", "a"]])) - expected
    assert (np.linalg.norm(errors, axis=1) < 0.02 * np.linalg.norm(expected, axis=1)).all()


def test_no_two_neighbouring_products_overflow_16_bits():
    matrix = np.random.default_rng(0).uniform(-1, 1, (50, 64))
    integers, steps = rounded_rows(matrix)
    assert 255 * np.abs(integers.astype(int).reshape(50, -1, 2).sum(axis=2)).max() < 2**15
    assert np.abs(integers * steps[:, None] - matrix).max() < 1 / 127


def test_threads_change_no_vector(toy, tmp_path, monkeypatch):
    tiny_encoder(tmp_path)
    found = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(encoded(tmp_path, toy(40).corpus))
    assert (found[0] == found[1]).all()
