"""Tag schemes: how spans become a tag for each token, and back."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from attrs import frozen

from alframe.arrays import Ints, offsets_of, ranges
from alframe.errors import AlframeError, choices
from alframe.limits import MAX_LABELS
from alframe.text.spans import Spans

# For each scheme, the prefix of a span's only token, its first, a middle one and its last.
PREFIXES = {"bioes": ("S-", "B-", "I-", "E-"), "io": ("I-",) * 4, "plain": ("",) * 4}
ONLY, FIRST, MIDDLE, LAST = range(4)


@frozen(eq=False)
class Scheme:
    """The tags of a set of labels. Tag 0 is "outside", except in the scheme "plain", which has no such tag.

    Which tag may follow which is an automaton: a tag leaves one state and enters another.
    State 0 lies between spans, and state `k + 1` inside an unfinished span of label `k`.
    """

    name: str
    labels: tuple[str, ...]
    tags: tuple[str, ...]
    types: Ints  # for each tag, its place in `labels`; -1 for outside
    leaves: Ints
    enters: Ints
    by_place: Ints  # the tag for each label (row) at each place in a span (column)

    @classmethod
    def named(cls, name: str, labels: Sequence[str]) -> "Scheme":
        """The scheme "bioes", "io" or "plain" for these labels."""
        if name not in PREFIXES:
            raise AlframeError(f"There is no tag scheme {name!r}. {choices(name, PREFIXES)}")
        prefixes = list(dict.fromkeys(PREFIXES[name]))
        rows = [] if name == "plain" else [("O", -1, 0, 0)]
        first = len(rows) + len(prefixes) * np.arange(len(labels))
        for number, label in enumerate(labels):
            for prefix in prefixes:
                inside = number + 1 if name == "bioes" else 0
                leaves, enters = inside * (prefix in ("I-", "E-")), inside * (prefix in ("B-", "I-"))
                rows.append((prefix + label, number, leaves, enters))
        types, *states = np.array([row[1:] for row in rows], np.int32).T.copy()
        by_place = first[:, None] + np.array([prefixes.index(prefix) for prefix in PREFIXES[name]])
        return cls(name, tuple(labels), tuple(row[0] for row in rows), types, states[0], states[1], by_place)

    def __len__(self) -> int:
        return len(self.tags)

    @property
    def has_outside(self) -> bool:
        """Whether a token may be in no span."""
        return self.name != "plain"

    def tags_of(self, labels: Collection[str]) -> Ints:
        """The tags of these labels and "outside", which are those of a scheme with no other labels."""
        return np.flatnonzero(np.array([*(label in labels for label in self.labels), True])[self.types])

    def learnable(self, spans: Spans) -> Spans:
        """Those that it has tags for."""
        spans = spans.only(self.labels)
        return spans if self.has_outside else spans[spans.ends - spans.starts == 1]

    def encode(self, spans: Spans) -> tuple[Ints, Ints]:
        """The tokens inside these spans, whose types must be numbered as `labels`, and their tags."""
        lengths = spans.ends - spans.starts
        offsets = offsets_of(lengths)
        places = np.full(offsets[-1], MIDDLE)
        places[offsets[1:] - 1] = LAST
        places[offsets[:-1]] = np.where(lengths == 1, ONLY, FIRST)
        return ranges(spans.starts, spans.ends), self.by_place[np.repeat(spans.types, lengths), places]

    def spans(self, tags: Ints, sentence_offsets: Ints) -> Spans:
        """The spans of a valid sequence of tags."""
        types = self.types.take(tags)
        edges = np.ones(len(tags) + 1, bool)
        edges[1:-1] = tags[1:] != tags[:-1] if self.name == "io" else self.leaves.take(tags[1:]) == 0
        edges[sentence_offsets] = True
        starts = np.flatnonzero(edges[:-1] & (types >= 0))
        return Spans(starts, np.flatnonzero(edges[1:] & (types >= 0)) + 1, types[starts], self.labels)


def checked_labels(labels: Iterable[str]) -> list[str]:
    names = [] if isinstance(labels, str) else list(labels)
    if not names or not all(isinstance(name, str) and name for name in names):
        raise AlframeError(f"labels={labels!r} is not a list of names. Give at least one, as in labels=['protein'].")
    if len(names) > MAX_LABELS:
        raise AlframeError(f"There are {len(names):,} labels, over the limit of {MAX_LABELS:,}. Merge or drop some.")
    if len(set(names)) < len(names):
        raise AlframeError(f"The label {max(names, key=names.count)!r} is listed twice. List each once.")
    return names


def check_known(names: Iterable[str], labels: Collection[str]) -> None:
    for name in names:
        if name not in labels:
            raise AlframeError(f"There is no label {name!r}. {choices(str(name), labels)}")
