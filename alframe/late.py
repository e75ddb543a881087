"""Things that are made only when they are first needed."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Late(Generic[T]):
    """A learning curve makes many taggers, and never needs some of their parts."""

    def __init__(self, make: Callable[[], T] | None, value: T | None = None) -> None:
        self._make, self._value = make, value

    def __call__(self) -> T:
        if make := self._make:
            self._value, self._make = make(), None  # which frees all that making it took
        assert self._value is not None
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        return Late, (None, self())
