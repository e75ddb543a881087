"""The sentences or documents that several people label, each blind to the others."""

from collections.abc import Iterator

import numpy as np

from alframe.arrays import Bools, Ints, mix
from alframe.project.project import Project
from alframe.project.resolver.standing import Standing

SALT = 1  # so that the draw is not the audit's


class Team:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._waiting: dict[int, set[str]] = {}  # shared sentences that lack a reader, with who has had each
        self._done: set[int] = set()  # shared sentences that have had all their readers
        self._for: tuple[Standing, int, int] | None = None
        self._heard = 0

    @property
    def readers(self) -> int:
        return int(self._project.settings["readers"])

    def shares(self, sentence: int) -> bool:
        project = self._project
        if not project.settings["overlap"]:
            return False
        if project.settings["whole_documents"]:
            return self.shares_document(project.layout.document_of(sentence))
        return bool(self._drawn(int(project.audit.lots[sentence]))[0])

    def shares_document(self, document: int) -> bool:
        return bool(self._project.settings["whole_documents"] and self._drawn(document)[0])

    def is_blind(self, sentence: int) -> bool:
        """Whether nobody may yet see what the others, or the model, make of it."""
        if not self.shares(sentence):
            return False
        if self._project.settings["whole_documents"]:
            return len(self._project.finishers(self._project.layout.document_of(sentence))) < self.readers
        return self.places_left(sentence) > 0

    def blind(self) -> Bools:
        """`is_blind` for every sentence of the pool."""
        project = self._project
        if project.settings["whole_documents"]:
            return np.repeat(self.blind_documents(), np.diff(project.pool.document_offsets))
        self._catch_up()
        blind = self._drawn(project.audit.lots)
        blind[list(self._done)] = False
        return blind

    def blind_documents(self) -> Bools:
        """Where whole documents are dealt: the shared ones that still lack a reader."""
        counts = self._project.finisher_counts()
        return self._drawn(np.arange(len(counts))) & (counts < self.readers)

    def places_left(self, sentence: int) -> int:
        return self.readers - len(self._readers_of(sentence))

    def wants(self, person: str, sentence: int) -> bool:
        """Whether a sentence that someone else has labelled still needs this person."""
        self._catch_up()
        return person not in self._waiting.get(sentence, [person])

    def waiting_for(self, person: str) -> Iterator[int]:
        self._catch_up()
        return (sentence for sentence, had in self._waiting.items() if person not in had)

    def _drawn(self, lots: int | Ints) -> Bools:
        settings = self._project.settings
        return np.asarray(mix(settings["seed"], SALT, lots, SALT) / 2**63 < settings["overlap"])

    def _readers_of(self, sentence: int) -> set[str]:
        start, end = self._project.layout.extent(sentence)
        whole = (
            entry for entry in self._project.standing.entries_at(sentence) if entry.start <= start < end <= entry.end
        )
        return {entry.person for entry in whole if entry.statement.source.kind == "person"}

    def _catch_up(self) -> None:
        project, standing = self._project, self._project.standing
        if self._for != (current := (standing, project.settings["revision"], len(project.texts.documents))):
            self._for, self._waiting, self._done, self._heard = current, {}, set(), 0
        if self._heard == project.log.last or not project.settings["overlap"]:
            return
        for sentence in (standing.revisions > self._heard).nonzero()[0].tolist():
            self._waiting.pop(sentence, None)
            self._done.discard(sentence)
            readers = self._readers_of(sentence) if self.shares(sentence) else set()
            if len(readers) >= self.readers:
                self._done.add(sentence)
            elif readers:
                self._waiting[sentence] = readers | {entry.person for entry in standing.entries_at(sentence, "skip")}
        self._heard = project.log.last
