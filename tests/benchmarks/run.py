"""Runs the benchmarks, or those named, on one thread each, and prints a Markdown table.

python tests/benchmarks/run.py [NAME...]
"""

import importlib
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    every = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    print("| Job | Input | alframe | Peer | Times faster | Goal |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or every:
        for row in importlib.import_module(f"bench_{name}").run():
            print(row, flush=True)
