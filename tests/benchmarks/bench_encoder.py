"""The encoder recipe's rounds against those of the default, and against fine-tuning the same model."""

import torch
import transformers
from bench_rounds import round_seconds
from corpus_tools import case, new_loop
from harness import Figure, Ratio, timed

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
