"""Prints the tables of docs/results.md that go by minutes.

    python tests/benchmarks/by_minutes.py CORPUS... [--strategy NAME...] [--recipe NAME] [--dev]

The answers, the two paces and the scorer are the independent ones in the shared folder. A strategy is not told the
pace, so one run serves both readers.
"""

import argparse
import tempfile

import harness  # noqa: F401 (puts the judge on the path)
import numpy as np
from clock import MINUTES, READERS
from corpora import load, tagger_score
from replay import answer

import alframe


def scores(case, loop, test, marks):
    """A row for each reader, with the score at each mark. Only the rounds on either side of a mark are scored."""
    points, answers = [], 0
    before = spent = np.zeros((len(READERS), 1))
    while True:
        batch = loop.query(max(10, answers // 20)) if spent.min() < max(marks) else []
        given = [answer(case, question) for question in batch]
        after = spent.copy()
        for question, (sentence, start, end, spans) in zip(batch, given, strict=True):
            work = end - start, len(case.pool.tokens[sentence]), spans, question.suggestion
            after[:, 0] += [pace.seconds(*work) / 60 for pace in READERS.values()]
        if not batch or ((before <= marks) & (marks <= after)).any():
            points.append((*spent[:, 0], tagger_score(case, loop.tagger(), test)))
        if not batch:
            *minutes, found = np.array(points).T
            return [np.interp(marks, spent, found) for spent in minutes]
        for each in given:
            loop.teach(*each)
        before, spent, answers = spent, after, answers + len(batch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--strategy", nargs="+", default=["minutes"])
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--minutes", nargs="+", type=float, default=MINUTES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--dev", action="store_true")
    asked = parser.parse_args()
    for name in asked.corpora:
        case = load(name, dev=asked.dev)
        pool, test = (alframe.Corpus.from_tokens(s.tokens, documents=s.documents) for s in (case.pool, case.test))
        with tempfile.TemporaryDirectory() as cache:
            for strategy in asked.strategy:
                settings = {"task": case.task, "recipe": asked.recipe, "strategy": strategy, "cache": cache}
                loops = (alframe.Loop(pool, case.labels, seed=seed, **settings) for seed in range(asked.seeds))
                means = np.mean([scores(case, loop, test, np.array(asked.minutes)) for loop in loops], axis=0)
                cells = (" / ".join(f"{score:.1f}" for score in row) for row in means)
                print(f"| {name} | `{strategy}` | {' | '.join(cells)} |", flush=True)
