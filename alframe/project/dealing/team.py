"""Who is still to read the sentences or documents that several people label."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from alframe.arrays import Ints
from alframe.project.resolver.sight import draws
from alframe.project.state import State

NAMED = 3  # documents


class Team:
    """It keeps nothing: all follows from the settings, the answers and who has finished what."""

    def __init__(self, project: State) -> None:
        self._project = project

    @property
    def readers(self) -> int:
        return int(self._project.settings["readers"])

    def shares_document(self, document: int) -> bool:
        settings = self._project.settings
        return bool(settings["whole_documents"] and draws(settings, document)[0] < settings["overlap"])

    def is_blind(self, sentence: int) -> bool:
        return bool(self._project.blind[sentence])

    def waiting(self) -> Ints:
        """The shared sentences that someone has labelled, and that lack a reader."""
        return np.flatnonzero(self._project.blind & (self._project.standing.reader_counts > 0))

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

    def unfinished(self) -> list[str]:
        """In words, who has finished the shared text that lacks a reader, and who has yet to."""
        project = self._project
        if project.settings["whole_documents"]:
            unit, readers = "document", project.log.finishers
            blind = np.flatnonzero(project.blind_documents() & project.have_words())
        else:
            unit, readers, blind = "sentence", project.standing.readers, np.flatnonzero(project.blind)
        groups = defaultdict(list)
        for number in blind.tolist():
            groups[tuple(sorted(readers.get(number, ())))].append(number)
        lines = []
        for done, numbers in sorted(groups.items(), reverse=True):
            what = f"{len(numbers):,} shared {unit}{'s' * (len(numbers) != 1)}"
            if done and unit == "document":
                names = [*map(project.shown_name, numbers[:NAMED]), *["…"] * (len(numbers) > NAMED)]
                what += f" ({', '.join(names)})"
            others, left = sorted(project.log.people.difference(done)), self.readers - len(done)
            who = " and ".join(others) if len(others) == left else f"{left} more reader{'s' * (left > 1)}"
            finished = f"{' and '.join(done)} finished {what}; waiting for {who}."
            lines.append(finished if done else f"Nobody has finished {what}.")
        skips = (project.standing.entries_at(sentence, "skip") for sentence in self.waiting().tolist())
        for person, count in Counter(entry.person for entries in skips for entry in entries).items():
            lines.append(f"{person} skipped {count:,} of them. To be asked again, take the skip back in History.")
        return lines
