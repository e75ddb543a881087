"""A small experiment on the bundled sample."""

import os
from pathlib import Path

from alframe.simulation.datasets import load_dataset
from alframe.simulation.experiment import simulate
from alframe.simulation.runs import Run

SAMPLE = Path(__file__).with_name("sample")
STRATEGIES, WORDS, SEEDS = ("default", "random", "random-sentence"), 2_500, 3
CREDIT = "Articles from an imaginary newspaper, written by a language model and model-labelled. It is no benchmark."


def run_demo(out: str | os.PathLike[str] | None = None, jobs: int | None = None) -> list[Run]:
    dataset = load_dataset(SAMPLE / "pool.conll", SAMPLE / "test.conll", name="Bundled sample", credit=CREDIT)
    return simulate(dataset, out, strategies=STRATEGIES, budget=WORDS, seeds=SEEDS, jobs=jobs)
