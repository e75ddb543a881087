"""What the benchmarks share. Each `bench_*.py` has a `run()` that yields rows."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("ALFRAME_SHARED", Path(__file__).parents[3] / "shared"))
sys.path.append(str(SHARED / "judge"))  # its corpus loader, its oracle and the CRFsuite peer


@dataclass
class Ratio:
    """Seconds for the same work, by us and by a peer."""

    job: str
    input: str
    ours: float
    peer: float
    goal: float

    def __str__(self):
        ratio = self.peer / self.ours
        verdict = "met" if ratio >= self.goal else "missed"
        times = f"{self.ours:.3g} s | {self.peer:.3g} s"
        return f"| {self.job} | {self.input} | {times} | {ratio:.3g} | {self.goal:g}: {verdict} |"


@dataclass
class Figure:
    """A measure with an upper limit, or with none."""

    job: str
    input: str
    value: float
    unit: str
    limit: float | None = None

    def __str__(self):
        goal = (
            "" if self.limit is None else f"at most {self.limit:g}: {'met' if self.value <= self.limit else 'missed'}"
        )
        return f"| {self.job} | {self.input} | {self.value:.3g} {self.unit} | | | {goal} |"


def timed(work):
    """The seconds that `work()` takes, and its result."""
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def best_time(work, repeats=3):
    return min(timed(work)[0] for _ in range(repeats))
