"""The encoder recipe against the default, and against the same model used plainly through transformers."""

import os
import tempfile
from unittest import mock

import torch
import transformers
from bench_rounds import round_seconds
from corpus_tools import case, new_loop
from harness import Figure, Ratio, timed

import alframe

MODEL = "FacebookAI/roberta-base"
STEPS, TIMED_STEPS, BATCH = 200, 5, 16


def run():
    torch.set_num_threads(1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL, add_prefix_space=True)
    for name in ("conll2003", "wnut17", "ud-ewt"):
        yield from _compare(name, lambda s: tokenizer(s, is_split_into_words=True, padding=True, return_tensors="pt"))


def _compare(name, batch_of):
    loop, pool = new_loop(name, recipe="encoder"), case(name).pool
    ours, about = round_seconds(loop, 8_000), f"{name}, pool of {len(loop.pool.words):,}"
    yield Figure("Encoder round over a default round", about, ours / round_seconds(new_loop(name), 8_000), "times", 2)

    model = transformers.AutoModelForTokenClassification.from_pretrained(MODEL, num_labels=9).train()
    optimiser = torch.optim.AdamW(model.parameters())

    def step(number):
        batch = batch_of(pool.tokens[number::97][:BATCH])
        model(**batch, labels=batch["input_ids"] % 9).loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    step(TIMED_STEPS)
    tuning = timed(lambda: [step(number) for number in range(TIMED_STEPS)])[0] * STEPS / TIMED_STEPS
    yield Ratio("Encoder round against fine-tuning", about, ours, tuning, 500)

    sentences, documents, plain = pool.tokens[:384], pool.documents[:384], model.base_model.eval()
    with torch.inference_mode():
        theirs = timed(lambda: [plain(**batch_of(sentences[i : i + 32])) for i in range(0, len(sentences), 32)])[0]
    encoder, corpus = loop.tagger().features.parts[-1][1], alframe.Corpus.from_tokens(sentences, documents=documents)
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, ALFRAME_CACHE=empty):
        ours = timed(lambda: encoder.transform(corpus))[0]
    yield Ratio("Encoding", f"{name}, {len(corpus.words):,} words", ours, theirs, 2)
