"""Blindness. Shared text is hidden here, below every view, so that none of them can show or count it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from alframe.arrays import Bools, Floats, Ints, mix
from alframe.project.log.entries import NOWHERE, Entry, Log
from alframe.project.resolver.passages import joined
from alframe.project.resolver.standing import Standing
from alframe.text.statements import Source, Statement

SALT = 1  # so that the draw is not the audit's
GOLDEN = (5**0.5 - 1) / 2
MODEL_VIEWER = ""  # is no person: what the screen's model learns reaches everyone
BLANK = Entry("undo", NOWHERE, Statement(Source(), ()), "")


def draws(settings: Mapping[str, Any], lots: int | Ints) -> Floats:
    """From 0 to 1, for documents or sentences. Those below the project's overlap go to several people.

    Steps of the golden ratio give any run of them almost exactly that share, and each keeps its draw as more are added.
    """
    if not settings["even_draws"]:
        return np.asarray(mix(settings["seed"], SALT, lots, SALT) / 2**63)
    return np.asarray((mix(settings["seed"], SALT) / 2**63 + GOLDEN * np.asarray(lots)) % 1)


class SeenLog(Log):
    """The log as if the `hidden` answers and skips were not in it. It shares the whole one's indexes."""

    def __init__(self, whole: Log) -> None:
        vars(self).update(vars(whole))
        for name in ("entries", "current", "skips", "answers_by"):
            setattr(self, name, copy(getattr(whole, name)))
        self._whole = whole
        self.hidden: Counter[int] = Counter()  # in how many sentences each is

    @property
    def seconds_by(self) -> Mapping[str, float]:
        def seconds(person: str) -> float:
            return sum(entry.statement.seconds for entry in self._shown(self.by(person)))

        return {person: seconds(person) for person in self._seconds_by}

    def affected_by(self, entry: Entry) -> list[Entry]:
        return self._shown(self._whole.affected_by(entry))

    def follow(self, changed: Iterable[int]) -> None:
        """Takes in the new entries, and those whose fate or hiding may have changed."""
        whole = self._whole
        self.entries += whole.entries[self.last :]
        self.last_guess = whole.last_guess
        for entry in map(whole.entry, sorted(changed)):
            if not self.hidden[entry.id]:
                del self.hidden[entry.id]
            self.entries[entry.id - 1] = BLANK if entry.id in self.hidden else entry
            self._set_current(entry, entry.id in whole.current and entry.id not in self.hidden)


class Sight(Standing):
    """What stands for one viewer: in a blind sentence, only what they said themselves. The model has the files too.

    Where sentences are dealt, it knows who has read each, and one that waits for a reader counts as skipped.
    """

    def __init__(self, whole: Standing, viewer: str, deals_sentences: bool) -> None:
        vars(self).update({name: copy(part) for name, part in vars(whole).items()})
        self._layout, self._log, self._passages = whole._layout, whole._log, whole._passages
        self._whole, self._viewer, self._deals_sentences = whole, Source(viewer, "person"), deals_sentences
        self._blind: Bools = np.zeros(len(self.revisions), bool)
        self._hidden: dict[int, set[int]] = {}  # the ids of the entries that are hidden in each sentence
        self._followed, self.log = self._log.last, SeenLog(self._log)

    def catch_up(self, blind: Bools) -> None:
        if self._followed == self._log.last and blind is self._blind:
            return
        revisions = self._whole.revisions
        changed = (revisions > self._followed) | ((blind != self._blind) & (revisions > 0))
        self._blind, self._followed = blind, self._log.last
        numbers: set[int] = set()
        for passage in self._passages.around(np.flatnonzero(changed).tolist()):
            for sentence in passage:
                pieces = self._passages.pieces(sentence)
                numbers.update(said.number for said in pieces)
                self.log.hidden.subtract(self._hidden.pop(sentence, ()))
                self._hidden[sentence] = {said.number for said in pieces if self._is_hidden(sentence, said)}
                self.log.hidden.update(self._hidden[sentence])
            self._update(passage)
        self.log.follow(numbers)

    def _is_hidden(self, sentence: int, said: Statement) -> bool:
        if said.source == self._viewer or (said.source.kind == "file" and self._viewer.name == MODEL_VIEWER):
            return False
        reached = self._layout.touching(self._layout.document_of(sentence), *said.extent)  # a span may run on
        return bool(self._blind[sentence : max(reached.stop, sentence + 1)].any())

    def _pieces(self, sentence: int) -> Sequence[Statement]:
        pieces, hidden = self._passages.pieces(sentence), self._hidden.get(sentence)
        return [said for said in pieces if said.number not in hidden] if hidden else pieces

    def _of_document(self, document: int) -> list[Statement]:
        return joined(self._layout.sentences(document), self._pieces)

    def _note_readers(self, sentence: int, said: Sequence[Statement]) -> None:
        super()._note_readers(sentence, self._passages.pieces(sentence) if self._deals_sentences else said)
        if self._blind[sentence] and (readers := self.readers.get(sentence)) and self._viewer.name not in readers:
            self.skipped[self._layout.positions(sentence)] = True
