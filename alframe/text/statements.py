"""Who said what about a text. Positions count characters, and ranges are half-open."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Self

from attrs import evolve, frozen


class Source(NamedTuple):
    """A person, a file of people's labels, or a guess: a model, a word list, a pattern or an LLM."""

    name: str = ""
    kind: Literal["person", "file", "guess"] = "file"

    @property
    def is_guess(self) -> bool:
        return self.kind == "guess"


MODEL = Source("alframe", "guess")


class _Triple(NamedTuple):
    start: int
    end: int
    label: str


class Mention(_Triple):
    """A labelled range of code points. It unpacks and compares as (start, end, label); the rest are attributes."""

    confidence: float | None = None  # the chance that it is exactly right
    source: Source | None = None
    identifier: str | None = None  # of the thing that it names
    label_id: int | None = None  # in a project, the label that it was given, whatever that has been merged into

    def __new__(
        cls,
        start: int,
        end: int,
        label: str,
        confidence: float | None = None,
        source: Source | None = None,
        identifier: str | None = None,
        label_id: int | None = None,
    ) -> Self:
        mention = tuple.__new__(cls, (start, end, label))
        if not (confidence is None and source is None and identifier is None and label_id is None):
            mention.confidence, mention.source = confidence, source
            mention.identifier, mention.label_id = identifier, label_id
        return mention

    def moved(self, start: int, end: int) -> "Mention":
        """The same mention at other offsets."""
        return Mention(start, end, self.label, self.confidence, self.source, self.identifier)

    def identified(self, identifier: str | None) -> "Mention":
        """The same mention with this identifier."""
        return Mention(*self, self.confidence, self.source, identifier, self.label_id)

    @property
    def is_guess(self) -> bool:
        return self.source is not None and self.source.is_guess


@frozen
class Statement:
    """A source looked at these ranges, for these labels, and found these spans, which may overlap.

    An edit is a statement that has `removed`. It overrules what its author had seen only where it adds or removes a
    span, and does not repeat the author's own. So it keeps its meaning when an earlier statement is taken back.
    """

    source: Source
    ranges: Sequence[tuple[int, int]]
    spans: Sequence[Mention] = ()
    labels: Collection[str] | None = None  # those that were looked for; None for all
    suggested: Sequence[Mention] = ()
    seconds: float = 0
    number: int = 0  # its place in a log
    seen: int | None = None  # its author had before them the earlier statements up to this number, and overrules them
    partly: Collection[str] = ()  # labels that it looked for, but that an old project merged with one that it did not
    label_ids: Collection[int] | None = None  # in a project, what was looked for before any later merge
    removed: Sequence[Mention] | None = None
    kept: Sequence[Mention] = ()  # spans that an edit left as they were. If one goes, its words are unknown.

    @property
    def extent(self) -> tuple[int, int]:
        """From the first character that it speaks of to the last."""
        places = [*self.ranges, *(span[:2] for span in self.spans)] or [(0, 0)]
        return min(place[0] for place in places), max(place[1] for place in places)

    def looks_for(self, label: str) -> bool:
        return self.labels is None or label in self.labels

    def only(self, labels: Collection[str]) -> "Statement":
        """The same statement as if these were the only labels."""
        sought = [label for label in labels if self.looks_for(label)]
        spans = [span for span in self.spans if span[2] in labels]
        return evolve(self, spans=spans, labels=None if len(sought) == len(labels) else frozenset(sought))
