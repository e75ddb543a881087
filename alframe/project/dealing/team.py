"""The sentences or documents that several people label, each blind to the others."""

from collections.abc import Iterator

from alframe.arrays import mix
from alframe.project.project import Project
from alframe.project.resolver.standing import Standing

SALT = 1  # so that the draw is not the audit's


class Team:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._waiting: dict[int, set[str]] = {}  # shared sentences that lack a reader, with who has had each
        self._for: tuple[Standing, int] | None = None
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
        return self._is_drawn(int(project.audit.lots[sentence]))

    def shares_document(self, document: int) -> bool:
        return self._project.settings["whole_documents"] and self._is_drawn(document)

    def is_blind(self, sentence: int) -> bool:
        """Whether nobody may yet see what the others, or the model, make of it."""
        if not self.shares(sentence):
            return False
        if self._project.settings["whole_documents"]:
            return len(self._project.finishers(self._project.layout.document_of(sentence))) < self.readers
        return self.places_left(sentence) > 0

    def places_left(self, sentence: int) -> int:
        return self.readers - len(self._readers_of(sentence))

    def wants(self, person: str, sentence: int) -> bool:
        """Whether a sentence that someone else has labelled still needs this person."""
        self._catch_up()
        return person not in self._waiting.get(sentence, [person])

    def waiting_for(self, person: str) -> Iterator[int]:
        self._catch_up()
        return (sentence for sentence, had in self._waiting.items() if person not in had)

    def _is_drawn(self, lot: int) -> bool:
        settings = self._project.settings
        return bool(mix(settings["seed"], SALT, lot, SALT)[0] / 2**63 < settings["overlap"])

    def _readers_of(self, sentence: int) -> set[str]:
        start, end = self._project.layout.extent(sentence)
        whole = (
            entry for entry in self._project.standing.entries_at(sentence) if entry.start <= start < end <= entry.end
        )
        return {entry.person for entry in whole if entry.statement.source.kind == "person"}

    def _catch_up(self) -> None:
        project, standing = self._project, self._project.standing
        if self._for != (standing, project.settings["revision"]):
            self._for, self._waiting, self._heard = (standing, project.settings["revision"]), {}, 0
        if self._heard == project.log.last or not project.settings["overlap"]:
            return
        for sentence in (standing.revisions > self._heard).nonzero()[0].tolist():
            self._waiting.pop(sentence, None)
            if self.shares(sentence) and 0 < len(readers := self._readers_of(sentence)) < self.readers:
                self._waiting[sentence] = readers | {entry.person for entry in standing.entries_at(sentence, "skip")}
        self._heard = project.log.last
