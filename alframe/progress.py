"""Long work says how far it has come: on a terminal, and to whoever is watching, such as a project's screen."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Protocol

PAUSE = 0.5  # seconds between two reports to a watcher
UNITS = (3600, "hour"), (60, "minute"), (1, "second")


class Progress(NamedTuple):
    doing: str  # as in "Encoding"
    done: int
    total: int  # 0 while it is not known
    unit: str  # in the plural, as in "words" or "bytes"
    seconds_left: float | None


class Report(Protocol):
    """What `reporting` gives the work to call."""

    def __call__(self, done: int, total: int | None = None) -> None:
        """Say how much is done in all, and the total if that has changed."""


_watcher: ContextVar[Callable[[Progress], object]] = ContextVar("watcher")


@contextmanager
def watching(watcher: Callable[[Progress], object]) -> Iterator[None]:
    """Hear of the work that this thread starts inside the block. The calls may come from other threads."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def reporting(doing: str, total: int, unit: str) -> Iterator[Report]:
    """A function for the work to call as it goes. A terminal shows a bar once the work has taken a second."""
    from tqdm import tqdm

    watcher, started, told = _watcher.get(None), time.monotonic(), -float("inf")
    shown = "B" if unit == "bytes" else f" {unit}"
    with tqdm(desc=doing, total=total, unit=shown, unit_scale=total != 1, delay=1, leave=False, disable=None) as bar:

        def report(done: int, total: int | None = None) -> None:
            nonlocal told
            bar.total = bar.total if total is None else total
            bar.update(done - bar.n)
            now = time.monotonic()
            if watcher and (now - told >= PAUSE or done == bar.total):
                left = (now - started) * (bar.total - done) / done if 0 < done <= bar.total else None
                told = now
                watcher(Progress(doing, done, bar.total, unit, left))

        if total:
            report(0)
        yield report


def in_words(seconds: float) -> str:
    """A rough length of time, as in "about 3 minutes"."""
    count, unit = next((round(seconds / size), unit) for size, unit in UNITS if seconds >= 1.5 * size or size == 1)
    return f"about {max(count, 1)} {unit}{'s' * (count > 1)}"
