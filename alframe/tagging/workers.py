"""Work with a tagger in other processes."""

import io
import time
from collections.abc import Callable, Generator, Iterable
from functools import cached_property
from typing import Any, TypeVar

from attrs import frozen

from alframe.framework.registry import Registry
from alframe.models.loading import load
from alframe.models.tagger import Tagger

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_ALONE = 1.0  # about what workers take to start: a job that ends sooner never pays for them


def in_workers(
    job: Callable[[Tagger, Item], Result],
    tagger: Tagger,
    items: Iterable[Item],
    jobs: int | None = None,
    scheduler: str | None = None,
    registry: Registry | None = None,
) -> Generator[Result, None, None]:
    """`job(tagger, item)` for each item, in order: here for a second, and then as `parallel_map` does it."""
    items, spent = iter(items), 0.0
    while not scheduler and (jobs == 1 or spent < SECONDS_ALONE or not tagger.can_save):
        if (item := next(items, None)) is None:
            return
        began = time.perf_counter()
        done = job(tagger, item)
        spent += time.perf_counter() - began
        yield done
    from alframe.parallel import parallel_map

    tagger.save(model := io.BytesIO())
    yield from parallel_map(_Worker(job, model.getvalue(), registry or Registry()), items, scheduler, jobs)


@frozen(eq=False, slots=False)
class _Worker:
    """Carries the model to another process as its file, which every plugin knows how to restore."""

    job: Callable[[Tagger, Any], Any]
    model: bytes
    registry: Registry

    @cached_property
    def tagger(self) -> Tagger:
        return load(io.BytesIO(self.model), self.registry)

    def __call__(self, item: Any) -> Any:
        return self.job(self.tagger, item)
