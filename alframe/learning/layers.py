"""What has been taught, as labels for each flat layer of spans."""

from collections.abc import Collection

from alframe.arrays import Bools
from alframe.tags.labels import Labels
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.spans import Spans


class Layers:
    """A flat task has one layer. A nested one has those of `split_layers`, as deep as the answers go."""

    def __init__(self, scheme: Scheme, size: int, nested: bool) -> None:
        self._nested = nested
        self._all = [Labels.unknown(scheme, size) for _ in range(3 if nested else 1)]  # a nested task's last is empty

    @property
    def outermost(self) -> Labels:
        return self._all[0]

    @property
    def labels(self) -> list[Labels]:
        return [layer for number, layer in enumerate(self._all) if number < 2 or layer.span_counts().any()]

    def answer(self, tokens: slice | Bools, spans: Spans, among: Collection[str] | None = None) -> None:
        """In a flat task, the longest of overlapping spans stays."""
        parts = split_layers(spans) if self._nested else [spans if spans.is_flat else split_layers(spans)[0]]
        self._all += [self._all[-1].copy() for _ in range(len(parts) + self._nested - len(self._all))]
        for number, layer in enumerate(self._all):
            layer.answer(tokens, parts[number] if number < len(parts) else spans[:0], among)

    def forget(self, start: int, end: int) -> None:
        """Make a range unknown, with the rest of any span that it cuts in any layer."""
        before = None
        while before != (start, end):
            before = start, end
            for layer in self._all:
                start, end = layer.forget(start, end)
