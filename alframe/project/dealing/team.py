"""The sentences or documents that several people label, each blind to the others."""

from collections.abc import Iterator

import numpy as np

from alframe.arrays import Bools, Ints, mix
from alframe.project.project import Project

SALT = 1  # so that the draw is not the audit's


class Team:
    """It keeps nothing of its own: all follows from the settings, the answers and who has finished what."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @property
    def readers(self) -> int:
        return int(self._project.settings["readers"])

    def shares_document(self, document: int) -> bool:
        return bool(self._project.settings["whole_documents"] and self._drawn(document)[0])

    def is_blind(self, sentence: int) -> bool:
        """Whether nobody may yet see what the others, or the model, make of it."""
        project = self._project
        if not project.settings["overlap"]:
            return False
        if project.settings["whole_documents"]:
            document = project.layout.document_of(sentence)
            return self.shares_document(document) and len(project.finishers(document)) < self.readers
        return bool(self._drawn(int(project.audit.lots[sentence]))[0]) and self.places_left(sentence) > 0

    def blind(self) -> Bools:
        """`is_blind` for every sentence of the pool."""
        project = self._project
        if not project.settings["overlap"]:
            return np.zeros(project.layout.size[0], bool)
        if project.settings["whole_documents"]:
            return np.repeat(self.blind_documents(), np.diff(project.pool.document_offsets))
        return self._drawn(project.audit.lots) & (project.standing.reader_counts < self.readers)

    def blind_documents(self) -> Bools:
        """Where whole documents are dealt: the shared ones that still lack a reader."""
        counts = self._project.finisher_counts()
        return self._drawn(np.arange(len(counts))) & (counts < self.readers)

    def waiting(self) -> Ints:
        """The shared sentences that someone has labelled, and that lack a reader."""
        return np.flatnonzero(self.blind() & (self._project.standing.reader_counts > 0))

    def waiting_for(self, person: str) -> Iterator[int]:
        readers = self._project.standing.readers
        others = (sentence for sentence in self.waiting().tolist() if person not in readers[sentence])
        return (sentence for sentence in others if self.wants(person, sentence))

    def wants(self, person: str, sentence: int) -> bool:
        """Whether a sentence that someone else has labelled still needs this person."""
        standing = self._project.standing
        readers = standing.readers.get(sentence)
        if not readers or person in readers or not self.is_blind(sentence):
            return False
        return all(entry.person != person for entry in standing.entries_at(sentence, "skip"))

    def places_left(self, sentence: int) -> int:
        return self.readers - int(self._project.standing.reader_counts[sentence])

    def _drawn(self, lots: int | Ints) -> Bools:
        settings = self._project.settings
        return np.asarray(mix(settings["seed"], SALT, lots, SALT) / 2**63 < settings["overlap"])
