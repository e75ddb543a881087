"""What guesses cost, over the time without: a round with two sources, and tagging with a list of 200,000 entries."""

import tempfile
from pathlib import Path

import numpy as np
from bench_rounds import round_seconds
from corpora import guesses
from corpus_tools import case, new_loop, play
from harness import Figure, timed

import alframe

ENTRIES = 200_000


def run():
    given = {name: guesses(name) for name in ("llm", "gazetteer")}
    for words in (2_000, 8_000):
        guided, plain = (round_seconds(new_loop("noisebench", guesses=some), words, 9) for some in (given, None))
        yield Figure(
            "A round with two sources of guesses", f"noisebench, {words:,} words", guided / plain, "times", 1.5
        )
    yield from _tagging()


def _tagging():
    found = case("conll2003")
    with tempfile.TemporaryDirectory() as name:
        folder, models = Path(name), []
        for number, words in enumerate((_long_list(found), None)):
            models.append(folder / f"{number}.alf")
            play(new_loop("noisebench", words=words), 4_000).tagger().save(models[-1])
        texts = alframe.Corpus.from_tokens(found.pool.tokens, documents=found.pool.documents)
        alframe.write((alframe.Document(text.text) for text in texts.documents), folder / "texts.jsonl")

        def seconds(model):
            return timed(lambda: alframe.predict(model, folder / "texts.jsonl", folder / "out.jsonl", jobs=1))[0]

        listed, plain = np.min([list(map(seconds, models)) for _ in range(3)], axis=0)  # in turn, as load varies
    yield Figure(f"`predict` with {ENTRIES:,} entries", f"{len(texts.words):,} words", listed / plain, "times", 2)


def _long_list(found):
    """The pool's names, and made-up ones of the same words, which share their beginnings as real entries do."""
    names = {
        " ".join(words[a:b])
        for words, spans in zip(found.pool.tokens, found.pool.spans, strict=True)
        for a, b, _ in spans
    }
    parts = sorted({word for name in names for word in name.split()})
    made_up = np.random.default_rng(0).choice(parts, (ENTRIES - len(names), 3)).tolist()
    return {"PER": [f"{name}\tQ{number}" for number, name in enumerate([*sorted(names), *map(" ".join, made_up)])]}
