"""Who has what on their screen."""

from collections.abc import Callable
from typing import Generic, TypeVar

HOLD_SECONDS = 15 * 60  # then what is on an idle screen may go to someone else
T = TypeVar("T")


class Holds(Generic[T]):
    """Each person holds at most one thing, at a numbered place such as a sentence."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._held: dict[str, tuple[int, T, float]] = {}

    def hold(self, person: str, place: int, thing: T) -> None:
        self._held[person] = place, thing, self._clock() + HOLD_SECONDS

    def release(self, person: str) -> None:
        self._held.pop(person, None)

    def all(self) -> dict[str, tuple[int, T]]:
        now = self._clock()
        self._held = {person: held for person, held in self._held.items() if held[2] > now}
        return {person: held[:2] for person, held in self._held.items()}

    def holders(self, place: int) -> list[str]:
        return [person for person, (held, _) in self.all().items() if held == place]
