"""Encoding speed against plain transformers and PyTorch's float32, on two cores, and its memory."""

import os
import subprocess
import sys
import tempfile
from unittest import mock

import torch
import transformers
from corpus_tools import case
from harness import Figure, Ratio, timed

import alframe
from alframe_plugins.encoder.files import model_folder
from alframe_plugins.encoder.network import open_network
from alframe_plugins.encoder.torch_network import TorchNetwork
from alframe_plugins.encoder.windows import cut_windows

MODEL, LAYERS, SENTENCES = "FacebookAI/roberta-base", [4, 7, 10, 11], 192
PEAK = """
import re, sys, alframe
alframe.Loop(alframe.Corpus.from_tokens([line.split() for line in sys.stdin]), ["X"], recipe="encoder")
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def run():
    torch.set_num_threads(1)
    pool = case("conll2003").pool
    sentences = pool.tokens[:SENTENCES]
    corpus = alframe.Corpus.from_tokens(sentences, documents=pool.documents[:SENTENCES])
    about = f"conll2003, {len(corpus.words):,} words"

    def seconds(network, threads=1):
        windows = cut_windows(corpus, network.pieces(corpus.vocabulary), 190)
        list(network.encode(windows[:1], LAYERS))  # which builds the layers
        with mock.patch.dict(os.environ, OMP_NUM_THREADS=str(threads)):
            return timed(lambda: list(network.encode(windows, LAYERS)))[0]

    ours = seconds(light := open_network(MODEL, None, "onnx"))
    yield Figure("Encoding on one core", about, len(corpus.words) / ours, "words a second")
    yield Ratio("Encoding against plain transformers", about, ours, _plain_seconds(sentences), 9)
    with mock.patch("alframe_plugins.encoder.torch_network.best_device", lambda: ("cpu", "float32")):
        yield Ratio("Encoding against float32", about, ours, seconds(TorchNetwork(MODEL, model_folder(MODEL, None))), 4)
    yield Ratio("Encoding on two cores against one", about, seconds(light, 2), ours, 1.7)
    with tempfile.TemporaryDirectory() as empty:
        text, settings = "\n".join(map(" ".join, sentences)), os.environ | {"ALFRAME_CACHE": empty}
        peak = subprocess.check_output([sys.executable, "-c", PEAK], input=text, text=True, env=settings)
    yield Figure("Encoder's peak memory", about, int(peak) / 1e6, "GB", 1.5)


def _plain_seconds(sentences):
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL, add_prefix_space=True)
    model = transformers.AutoModel.from_pretrained(MODEL).eval()

    def read(batch):
        return model(**tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt"))

    with torch.inference_mode():
        read(sentences[:1])
        return timed(lambda: [read(sentences[i : i + 32]) for i in range(0, len(sentences), 32)])[0]
