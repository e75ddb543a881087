"""The demo as a user meets it, what a simulation adds to the loop's own time, and what more cores give."""

import subprocess
import sys
import tempfile
from functools import partial

from harness import SHARED, Figure, timed

from alframe.simulation import load_dataset, simulate


def run():
    with tempfile.TemporaryDirectory() as folder:
        demo = [sys.executable, "-m", "alframe", "demo", "--out", folder]
        seconds, _ = timed(partial(subprocess.run, demo, check=True, capture_output=True))
    yield Figure("`alframe demo`, start-up included", "bundled sample", seconds, "s", limit=30)

    corpus = SHARED / "corpora/ncbi-disease"
    dataset = load_dataset(corpus / "train.tsv.gz", corpus / "dev.tsv.gz")
    grid, name = partial(simulate, dataset, budget=8_000, seeds=2, full=False), "ncbi-disease, 4 runs to 8,000 words"
    alone, runs = timed(partial(grid, jobs=1))
    yield Figure("`simulate` over the time of its rounds", name, alone / sum(run.seconds for run in runs), "times")
    yield Figure("`simulate` on one core over all cores", name, alone / timed(grid)[0], "times")
