"""The lists of places that people go through: a phrase's occurrences, likely slips and disputes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alframe.arrays import Bools, Ints, reduce_ranges
from alframe.project.labelling import Labelling
from alframe.text.ranges import overlap
from alframe.text.resolver import Dispute
from alframe.text.spans import Span
from alframe.text.statements import Source
from alframe.web.passages import Place, in_characters
from alframe.web.visibility import visible


class Hits:
    """Where a phrase occurs: in any case, unless it must be `exact`."""

    def __init__(self, labelling: Labelling, phrase: str, exact: bool = False) -> None:
        self._labelling, self._project, pool = labelling, labelling.project, labelling.project.pool
        starts, ends = labelling.search.find(phrase)
        if exact:
            wanted = "".join(phrase.split()).removesuffix("*")
            runs = (pool.words[start:end] for start, end in zip(starts, ends, strict=True))
            kept = np.fromiter(
                ("".join(pool.vocabulary[word] for word in run).startswith(wanted) for run in runs), bool
            )
            starts, ends = starts[kept], ends[kept]
        self.starts: Ints = starts  # in the pool's tokens
        self.ends: Ints = ends
        self.sentences: Ints = pool.sentence_of[starts]

    def __len__(self) -> int:
        return len(self.sentences)

    def tokens(self, index: int) -> tuple[int, int, int]:
        """A hit's sentence, and its start and end in that sentence's tokens."""
        sentence = int(self.sentences[index])
        origin = self._project.layout.positions(sentence).start
        return sentence, int(self.starts[index]) - origin, int(self.ends[index]) - origin

    def place(self, index: int) -> Place:
        return in_characters(self._project, *self.tokens(index))

    def open_to(self, person: str) -> Bools:
        """For each hit, whether some label is not known there and no span is in the way, as far as the person sees."""
        standing = self._project.standing
        taken: Bools = reduce_ranges(np.logical_or, standing.settled | standing.disputed, self.starts, self.ends)
        for index in np.flatnonzero(taken & self._labelling.blind[self.sentences]).tolist():
            seen = visible(self._labelling, person, place := self.place(index))
            taken[index] = any(overlap(part, place.bounds) for part in (*seen.spans, *seen.known))
        return ~taken

    def places(self, chosen: Bools) -> Iterator[Place]:
        return map(self.place, np.flatnonzero(chosen).tolist())


class Doubted(NamedTuple):
    place: Place
    chance: float  # that the answer is a slip
    model: list[Span]  # what a model that was not taught it finds there


def slips(labelling: Labelling) -> list[Doubted]:
    project = labelling.project
    return [
        Doubted(
            in_characters(project, slip.sentence, slip.start, slip.end),
            slip.chance,
            [
                (*project.layout.characters(slip.sentence, start, end), label)
                for start, end, label in slip.spans
                if overlap((start, end), (slip.start, slip.end))
            ],
        )
        for slip in labelling.slips()
    ]


def disputes(labelling: Labelling, person: str) -> list[tuple[Place, Dispute]]:
    """But for those in text that the person may yet be given to label blind."""
    layout, by_sentence = labelling.project.layout, labelling.project.standing.disputes
    found = (
        (Place(layout.document_of(sentence), dispute.start, dispute.end), dispute)
        for sentence in sorted(by_sentence)
        for dispute in by_sentence[sentence]
    )
    own = Source(person, "person")
    return [
        (place, dispute)
        for place, dispute in found
        if own in dispute.versions or not labelling.is_blind(person, *place)
    ]
