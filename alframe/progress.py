"""Long work says how far it has come: on a terminal, and to whoever is watching, such as a project's screen."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Protocol

PAUSE = 0.5  # seconds between two reports to a watcher
LONG, TRIAL = 30, 2  # seconds: work that will take so long says so, once it has run for a trial
UNITS = (3600, "hour"), (60, "minute"), (1, "second")

logger = logging.getLogger(__name__)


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
_is_quiet = ContextVar("is_quiet", default=False)


@contextmanager
def watching(watcher: Callable[[Progress], object]) -> Iterator[None]:
    """Hear of the work that this thread starts inside the block. The calls may come from other threads."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def quietly() -> Iterator[None]:
    """The work in this block reports nothing, since it is a part of work that does."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


@contextmanager
def reporting(doing: str, total: int, unit: str, disk: float | None = None) -> Iterator[Report]:
    """A function for the work to call as it goes. A terminal shows a bar once the work has taken a second.

    Long work that gives the bytes of `disk` which it needs also logs how long it will take.
    """
    from tqdm import tqdm

    if _is_quiet.get():
        yield lambda done, total=None: None
        return
    watcher, told = _watcher.get(None), -float("inf")
    started, first = 0.0, 0  # the pace counts from the first step's end, since that step bears the cost of starting
    shown = "B" if unit == "bytes" else f" {unit}"
    with tqdm(desc=doing, total=total, unit=shown, unit_scale=total != 1, delay=1, leave=False, disable=None) as bar:

        def report(done: int, total: int | None = None) -> None:
            nonlocal told, disk, started, first
            bar.total = bar.total if total is None else total
            bar.update(done - bar.n)
            now = time.monotonic()
            if not first:
                started, first = now, done
            left = (now - started) * (bar.total - done) / (done - first) if first < done <= bar.total else None
            if disk is not None and now - started > TRIAL and left and left > LONG:
                bar.clear()
                logger.warning(forecast(doing, bar.total, unit, left, disk))
                disk = None
            if watcher and (now - told >= PAUSE or done == bar.total):
                told = now
                watcher(Progress(doing, done, bar.total, unit, left))

        if total:
            report(0)
        yield report


def in_words(seconds: float) -> str:
    """A rough length of time, as in "about 3 minutes"."""
    count, unit = next((round(seconds / size), unit) for size, unit in UNITS if seconds >= 1.5 * size or size == 1)
    return f"about {max(count, 1)} {unit}{'s' * (count > 1)}"


def forecast(doing: str, total: float, unit: str, seconds: float, disk: float) -> str:
    """What long work says at its start. `disk` is in bytes."""
    room = f"{disk / 1e9:,.1f} GB" if disk >= 1e9 else f"{max(disk / 1e6, 1):.0f} MB"
    needs = in_words(seconds) + f" and {room} of disk" * bool(disk)
    return f"{doing} will take {needs}, for some {float(f'{total:.2g}'):,.0f} {unit}."
