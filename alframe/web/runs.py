"""The lists of places that people go through: a phrase's occurrences, likely slips and disputes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alframe.arrays import Bools, Ints, reduce_ranges
from alframe.project.labelling import Labelling
from alframe.project.views.search import Search
from alframe.text.corpus import Corpus
from alframe.text.documents import batches
from alframe.text.ranges import overlap
from alframe.text.resolver import Dispute
from alframe.text.spans import Span
from alframe.web.passages import Place, in_characters

FOUND_WORDS = 60_000  # of the documents with open places that a search has in the pool


class Hits:
    """Where a phrase occurs: in any case, unless it must be `exact`."""

    def __init__(self, labelling: Labelling, phrase: str, exact: bool = False) -> None:
        self._project = labelling.project
        starts, ends = labelling.search.find(phrase, exact)
        self.starts: Ints = starts  # in the pool's tokens
        self.ends: Ints = ends
        self.sentences: Ints = self._project.pool.sentence_of[starts]

    @classmethod
    def everywhere(cls, labelling: Labelling, phrase: str, exact: bool = False) -> "Hits":
        """If the pool has few open places, documents that have the phrase are brought in from the reserve first."""
        hits, project = cls(labelling, phrase, exact), labelling.project
        if not len(project.texts.reserve):
            return hits
        offsets = project.pool.sentence_offsets[project.pool.document_offsets]
        words = np.diff(offsets)[np.unique(offsets.searchsorted(hits.starts[hits.are_open()], "right") - 1)].sum()
        if words >= FOUND_WORDS / 2:
            return hits
        labelling.bring_in(_having(labelling, phrase, exact, FOUND_WORDS - words))
        return cls(labelling, phrase, exact)

    def __len__(self) -> int:
        return len(self.sentences)

    def tokens(self, index: int) -> tuple[int, int, int]:
        """A hit's sentence, and its start and end in that sentence's tokens."""
        sentence = int(self.sentences[index])
        origin = self._project.layout.positions(sentence).start
        return sentence, int(self.starts[index]) - origin, int(self.ends[index]) - origin

    def place(self, index: int) -> Place:
        return in_characters(self._project, *self.tokens(index))

    def are_open(self) -> Bools:
        """For each hit, whether some label is not known there and no span is in the way."""
        standing = self._project.standing
        taken: Bools = reduce_ranges(np.logical_or, standing.settled | standing.disputed, self.starts, self.ends)
        return ~taken

    def places(self, chosen: Bools) -> Iterator[Place]:
        return map(self.place, np.flatnonzero(chosen).tolist())


def _having(labelling: Labelling, phrase: str, exact: bool, words: int) -> Iterator[int]:
    """The first documents of the reserve that have a phrase, with about so many words."""
    numbers = labelling.in_reserve(phrase)
    for batch in batches(labelling.project.store.documents(numbers)):
        corpus = Corpus.from_documents(batch)
        offsets = corpus.sentence_offsets[corpus.document_offsets]
        for place in np.unique(offsets.searchsorted(Search(corpus).find(phrase, exact)[0], "right") - 1).tolist():
            yield int(numbers[place])
            if (words := words - (offsets[place + 1] - offsets[place])) <= 0:
                return
        numbers = numbers[len(batch) :]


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


def disputes(labelling: Labelling) -> list[tuple[Place, Dispute]]:
    layout, by_sentence = labelling.project.layout, labelling.project.standing.disputes
    return [
        (Place(layout.document_of(sentence), dispute.start, dispute.end), dispute)
        for sentence in sorted(by_sentence)
        for dispute in by_sentence[sentence]
    ]
