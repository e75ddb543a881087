import pytest

from alframe.simulation import Point, Run, load_dataset, simulate
from alframe.simulation.demo import SAMPLE
from alframe.simulation.runs import CorpusFacts, Method


@pytest.fixture(scope="session")
def sample():
    return load_dataset(SAMPLE / "pool.conll", SAMPLE / "test.conll", pool_words=1500)


@pytest.fixture(scope="session")
def quick(sample):
    """`simulate` on a small scale, in this process."""
    small = {"strategies": ["default"], "budget": 250, "initial": 3, "seeds": 1, "full": False, "jobs": 1}
    return lambda out=None, dataset=sample, **settings: simulate(dataset, out, **small | settings)


@pytest.fixture(scope="session")
def made_up():
    """A run through given (words, score) points, at a question for 5 words and a correction for 10."""

    def run(strategy, curve, seed=0, corpus="news", learner="svm", budget=300, **results):
        sizes = dict.fromkeys(("pool_words", "pool_sentences", "test_words", "test_sentences"), 1000)
        counts = {"shared_sentences": 0, "unlabelled_sentences": 0, "pool_hash": corpus, "test_hash": "", "credit": ""}
        table = {"features": [], "learner": learner, "scheme": "io", "stopping": {"name": "rule"}, "strategy": strategy}
        names = {"recipe": "default", "learner": learner, "strategy": strategy, "help": ""}
        return Run(
            corpus=CorpusFacts(name=corpus, task="ner", metric="F1", labels=["X"], **sizes, **counts),
            method=Method(**names, options={}, batch=None, initial=1, table=table, code={}),
            seed=seed,
            budget=budget,
            curve=[Point(i, n, n // 5, n // 10, score, score, score) for i, (n, score) in enumerate(curve)],
            **results,
        )

    return run
