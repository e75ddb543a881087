"""Holding on to more texts than fit in memory."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Generic, Self, TypeVar

from alframe.disk import cache_folder

T = TypeVar("T")
CHARACTERS_IN_MEMORY = 4_000_000


class Spool(Generic[T]):
    """Takes all the items at once, and then gives them as often as asked, one pass at a time.

    Only the latest stay in memory. The others wait in a file that has no name, and goes when this is closed.
    """

    def __init__(self, items: Iterable[T], characters: Callable[[T], int]) -> None:
        self._file: IO[bytes] | None = None
        self._parts, self._latest, waiting = 0, list[T](), 0
        self.characters = 0
        for item in items:
            self._latest.append(item)
            self.characters += (size := characters(item))
            if (waiting := waiting + size + 50) > CHARACTERS_IN_MEMORY:  # empty texts take room too
                # Not the system's temporary folder, which may itself be in memory.
                self._file = self._file or tempfile.TemporaryFile(dir=cache_folder("mapped"))  # noqa: SIM115
                pickle.dump(self._latest, self._file)
                self._parts, self._latest, waiting = self._parts + 1, [], 0

    def __iter__(self) -> Iterator[T]:
        if self._file:
            self._file.seek(0)
            for _ in range(self._parts):
                yield from pickle.load(self._file)
        yield from self._latest

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._file:
            self._file.close()
