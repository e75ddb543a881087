"""What confidences add to `predict`, and what nesting adds to a round."""

import tempfile
from pathlib import Path

import numpy as np
from attrs import evolve
from bench_rounds import round_seconds
from corpus_tools import case, corpus_of, new_loop, play
from harness import Figure, best_time

import alframe
from alframe.tags.nesting import split_layers


def run():
    for name in ("conll2003", "conll2000"):
        rated = play(new_loop(name), 4_000).tagger()
        with tempfile.TemporaryDirectory() as folder:
            text, output = Path(folder, "text.txt"), Path(folder, "tagged.jsonl")
            text.write_text("\n".join(map(" ".join, case(name).pool.tokens)))
            jobs = [
                lambda tagger=tagger, text=text, output=output: alframe.predict(tagger, text, output, jobs=1)
                for tagger in (rated, evolve(rated, calibration=None))
            ]
            with_them, without = np.min([[best_time(job, 1) for job in jobs] for _ in range(4)], axis=0)
        yield Figure("`predict` with confidences", name, with_them / without, "times without", 1.3)
    for name in ("genia-nested", "litbank"):
        pool, labels = corpus_of(case(name).pool), case(name).labels
        outermost = evolve(pool, spans=split_layers(pool.spans)[0])
        nested, flat = (
            round_seconds(alframe.Loop(corpus, labels, task), 8_000)
            for corpus, task in ((pool, "nested"), (outermost, "ner"))
        )
        yield Figure("A nested round", name, nested / flat, "times a flat one", 3)
