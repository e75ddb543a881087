from collections.abc import Callable

from alframe.arrays import Ints

def split_chunks(text: str, known: dict[str, tuple[int, ...]], split: Callable[[str], tuple[int, ...]]) -> Ints: ...
