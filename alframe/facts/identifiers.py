"""From a mention to the identifier of what it names, by the names that answers and word lists give."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from attrs import frozen

from alframe.arrays import Arrays, Floats, Ints, mix, offsets_of, owners, pack_strings, unpack_strings
from alframe.text.abbreviations import long_forms
from alframe.text.names import name_key
from alframe.text.spans import Span

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEAREST = 0.55  # a name that is less like any known one gets no identifier
BUCKETS = 2**20  # of trigrams
NAMES_AT_ONCE = 64


class Named(NamedTuple):
    label: str
    name: str
    identifier: str


class Link(NamedTuple):
    identifier: str
    confidence: float


@frozen(eq=False, slots=False)
class Names:
    """The known names of one label, each with its likeliest identifier."""

    keys: list[str]
    identifiers: list[str]
    shares: Floats  # of the answers about each name, those that gave this identifier

    def same(self, key: str) -> Link | None:
        place = self._places.get(key)
        return None if place is None else Link(self.identifiers[place], float(self.shares[place]))

    def nearest(self, keys: Sequence[str]) -> Iterator[Link | None]:
        """By the cosine of their trigrams of letters, of which a rare one counts for more."""
        weights, known = self._index
        for first in range(0, len(keys), NAMES_AT_ONCE):
            cosines = _weighed(_trigrams(keys[first : first + NAMES_AT_ONCE]), weights) @ known
            for place, cosine in zip(cosines.argmax(axis=1).tolist(), cosines.max(axis=1).toarray().flat, strict=True):
                confidence = float(self.shares[place] * min(cosine, 1) ** 2)
                yield Link(self.identifiers[place], confidence) if cosine >= NEAREST else None

    def save(self) -> Arrays:
        return {"keys": pack_strings(self.keys), "identifiers": pack_strings(self.identifiers), "shares": self.shares}

    @classmethod
    def restored(cls, arrays: Arrays) -> "Names":
        return cls(unpack_strings(arrays["keys"]), unpack_strings(arrays["identifiers"]), arrays["shares"])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self.keys)}

    @cached_property
    def _index(self) -> tuple[Floats, "csr_array"]:
        counts = _trigrams(self.keys)
        holders = np.bincount(counts.indices, minlength=BUCKETS)
        weights = np.log((len(self.keys) + 2) / (holders + 1), dtype=np.float32)
        return weights, _weighed(counts, weights).T.tocsr()


def names_by_label(answered: Iterable[Named], listed: Iterable[Named]) -> dict[str, Names]:
    """An answer about a name overrules the lists. Of equally common identifiers, the first in order is taken."""
    votes: dict[tuple[str, str], Counter[str]] = {}
    for group in (listed, answered):
        found = defaultdict[tuple[str, str], Counter[str]](Counter)
        for label, name, identifier in sorted(group):
            found[label, name_key(name)][identifier] += 1
        votes |= found
    rows = defaultdict(list)
    for (label, key), counts in sorted(votes.items()):
        ((identifier, count),) = counts.most_common(1)
        rows[label].append((key, identifier, count / counts.total()))
    columns = {label: list(zip(*some, strict=True)) for label, some in rows.items()}
    return {
        label: Names([*keys], [*ids], np.array(shares, np.float32)) for label, (keys, ids, shares) in columns.items()
    }


def linked(names: Mapping[str, Names], texts: Sequence[tuple[str, Sequence[Span]]]) -> list[dict[Span, Link]]:
    """For each text, the links of its spans. A short form that the text defines stands for its long form."""
    wanted: list[dict[Span, tuple[str, str]]] = []  # each span's key as it is meant, and as it is written
    for text, spans in texts:
        spans = [span for span in spans if span[2] in names]
        meanings = long_forms(text, spans) if spans else {}
        wanted.append({span: (name_key(meanings[span]), name_key(text[span[0] : span[1]])) for span in spans})
    unknown = defaultdict(set)
    for span, (meant, _) in (pair for keys in wanted for pair in keys.items()):
        if not names[span[2]].same(meant):
            unknown[span[2]].add(meant)
    near = {label: dict(zip(keys, names[label].nearest([*keys]), strict=True)) for label, keys in unknown.items()}

    def link(label: str, meant: str, written: str) -> Link | None:
        return names[label].same(meant) or near[label][meant] or names[label].same(written)

    return [{span: found for span, pair in keys.items() if (found := link(span[2], *pair))} for keys in wanted]


def _trigrams(keys: Sequence[str]) -> "csr_array":
    """A row for each name, with a 1 for each trigram that it has."""
    from scipy.sparse import csr_array

    letters = np.frombuffer("".join(f" {key} " for key in keys).encode("utf-32-le", "replace"), "<u4")
    rows: Ints = owners(offsets_of([len(key) + 2 for key in keys]))
    starts = np.flatnonzero(rows[:-2] == rows[2:])
    columns = mix(letters[starts], letters[starts + 1], letters[starts + 2]) % BUCKETS
    return csr_array((np.ones(len(starts), np.float32), (rows[starts], columns)), shape=(len(keys), BUCKETS)).sign()


def _weighed(counts: "csr_array", weights: Floats) -> "csr_array":
    """With rows of length 1."""
    counts.data *= weights[counts.indices]
    rows = owners(counts.indptr)
    counts.data /= np.sqrt(np.bincount(rows, counts.data**2))[rows]
    return counts
