"""Tagging over HTTP and inside spaCy, against a spaCy `ner` model that was trained on the same labels.

The client and the server share one core. spaCy is called directly, and so pays nothing for HTTP.
"""

import os
import random
import tempfile
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import spacy
from corpus_tools import case
from harness import Figure, Ratio, best_time, timed
from serving_tools import CORPUS, SENTENCES, Client, save_model, served
from spacy.training import Example

EPOCHS, BATCH, SINGLES = 10, 500, 300


def run():
    found = case(CORPUS)
    texts, gold = zip(*map(as_text, found.test.tokens, found.test.spans), strict=True)
    about = f"{CORPUS} test, {sum(map(len, found.test.tokens)):,} words"
    peer = spacy_ner(map(as_text, found.pool.tokens[:SENTENCES], found.pool.spans))
    with tempfile.TemporaryDirectory() as folder, one_core():
        save_model(model := Path(folder, "model.alf"))
        ours = spacy.blank("en")
        ours.add_pipe("alframe", config={"model": str(model)})
        entities(peer, texts[:BATCH])
        peer_seconds, peer_found = timed(lambda: entities(peer, texts))
        with served(model) as (_, port):
            client = Client(port)
            batched = best_time(lambda: [client.tag(texts[at : at + BATCH]) for at in range(0, len(texts), BATCH)])
            single = best_time(lambda: [client.tag([text]) for text in texts[:SINGLES]])
        yield Ratio(f"HTTP, {BATCH} sentences a request, against spaCy's ner", about, batched, peer_seconds, 10)
        yield Ratio("Inside nlp.pipe", about, best_time(lambda: entities(ours, texts)), peer_seconds, 5)
        peer_single = best_time(lambda: [peer(text).ents for text in texts[:SINGLES]])
        yield Ratio("HTTP, a single sentence", f"mean of {SINGLES}", single / SINGLES, peer_single / SINGLES, 1)
        alone = best_time(lambda: [ours(text).ents for text in texts[:SINGLES]])
        yield Ratio("nlp(text), a single sentence", f"mean of {SINGLES}", alone / SINGLES, peer_single / SINGLES, 1)
        for name, spans in ("alframe", entities(ours, texts)), ("spaCy's ner", peer_found):
            yield Figure(f"{name}, trained on {SENTENCES:,} sentences", about, f1(gold, spans), "F1")


def as_text(tokens, spans):
    starts = [0, *accumulate(len(token) + 1 for token in tokens)]
    return " ".join(tokens), [(starts[start], starts[end] - 1, label) for start, end, label in spans]


def spacy_ner(labelled):
    """spaCy's default model for a CPU."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = [Example.from_dict(nlp.make_doc(text), {"entities": spans}) for text, spans in labelled]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(EPOCHS):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 16):
            nlp.update(batch, sgd=optimizer, drop=0.1)
    return nlp


def entities(nlp, texts):
    return [[(span.start_char, span.end_char, span.label_) for span in doc.ents] for doc in nlp.pipe(texts)]


def f1(gold, found):
    right = sum(len(set(one) & set(other)) for one, other in zip(gold, found, strict=True))
    return 200 * right / (sum(map(len, gold)) + sum(map(len, found)))


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
