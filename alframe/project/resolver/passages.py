"""The log's entries cut up by sentence, so that a new one has only its own sentences resolved again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from attrs import evolve

from alframe.project.layout import Layout
from alframe.project.log.entries import Entry
from alframe.text.statements import Statement


class Passages:
    """A passage is a sentence, or several that a span runs across. What stands in it depends on nothing outside it."""

    def __init__(self) -> None:
        self._pieces: dict[int, list[Statement]] = defaultdict(list)
        self._joined: set[int] = set()  # sentences in the same passage as the one before them

    def add(self, entry: Entry, layout: Layout) -> None:
        said = entry.statement
        sentences = layout.touching(entry.document, *entry.extent)
        if len(sentences) == 1:
            self._pieces[sentences[0]].append(said)
            return
        parts: dict[int, dict[str, Any]] = defaultdict(lambda: {name: [] for name in _lists(said)})
        for start, end in said.ranges:
            for sentence in layout.touching(entry.document, start, end):
                first, last = layout.share(sentence)
                parts[sentence]["ranges"].append((max(start, first), min(end, last)))
        for name in _lists(said)[1:]:
            for span in getattr(said, name):
                if crossed := layout.touching(entry.document, span.start, span.end):
                    parts[max(crossed[0], sentences[0])][name].append(span)
                    self._joined.update(crossed[1:])
        for sentence, lists in parts.items():
            self._pieces[sentence].append(evolve(said, **lists))

    def around(self, sentences: Iterable[int]) -> Iterator[range]:
        """The passages that have these sentences, in order."""
        last = 0
        for first in sorted(sentences):
            if first >= last:
                last = first + 1
                while first in self._joined:
                    first -= 1
                while last in self._joined:
                    last += 1
                yield range(first, last)

    def pieces(self, sentence: int) -> Sequence[Statement]:
        """What each entry says of one sentence, oldest first."""
        return self._pieces.get(sentence, ())


def joined(sentences: Iterable[int], pieces: Callable[[int], Iterable[Statement]]) -> list[Statement]:
    """What each entry says of these sentences, oldest first."""
    by_entry: dict[int, list[Statement]] = defaultdict(list)
    for sentence in sentences:
        for piece in pieces(sentence):
            by_entry[piece.number].append(piece)
    return [_whole(by_entry[number]) for number in sorted(by_entry)]


def _whole(pieces: list[Statement]) -> Statement:
    if len(pieces) == 1:
        return pieces[0]
    lists: dict[str, Any] = {
        name: [part for piece in pieces for part in getattr(piece, name)] for name in _lists(pieces[0])
    }
    return evolve(pieces[0], **lists)


def _lists(said: Statement) -> tuple[str, ...]:
    """The fields that are cut up."""
    return ("ranges", "spans") if said.removed is None else ("ranges", "spans", "removed", "kept")
