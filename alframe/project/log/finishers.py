"""Who has marked each document as done."""

import numpy as np

from alframe.arrays import Ints
from alframe.project.log.store import Store

KIND = "finished"  # of note. One is emptied and never deleted, so that its change is among the newest notes.


class Finishers:
    """A copy of those notes in memory, which reads only the new ones."""

    def __init__(self) -> None:
        self.people: dict[int, set[str]] = {}  # for the documents that have any
        self.counts: Ints = np.zeros(0, np.int64)  # of those people, for every document
        self._read = 0

    def catch_up(self, store: Store) -> None:
        notes = store.notes_since(KIND, self._read)
        if added := store.count_documents() - len(self.counts):
            self.counts = np.pad(self.counts, (0, added))
        for place, key, people in notes:
            self._read, self.counts[int(key)], self.people[int(key)] = place, len(people), set(people)
            if not people:
                del self.people[int(key)]
