from collections.abc import Sequence

from alframe.arrays import Ints

def number_words(sentences: list[Sequence[str]]) -> tuple[list[str], Ints, Ints]: ...
def name_spans(
    starts: Ints, ends: Ints, types: Ints, first_names: list[str], later_names: list[str], offsets: Ints
) -> list[list[str]]: ...
