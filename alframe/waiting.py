"""What a terminal shows once work has taken a second. tqdm is imported late, so that `--help` stays quick."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
TICK = 0.5  # seconds


def counted(texts: Iterable[T], doing: str) -> Iterator[T]:
    """The same texts, with a count of those that have gone by."""
    from tqdm import tqdm

    yield from tqdm(texts, doing, unit=" texts", delay=1, leave=False, disable=None)


@contextmanager
def working(doing: str) -> Iterator[None]:
    """A running clock, for work that cannot say how far it has come."""
    from tqdm import tqdm

    done = threading.Event()
    with tqdm(desc=doing, bar_format="{desc} [{elapsed}]", delay=1, leave=False, disable=None) as clock:

        def tick() -> None:
            while not done.wait(TICK):
                clock.update()

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
