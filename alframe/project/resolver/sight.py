"""Blindness. Shared text is hidden here, below every view, so that none of them can show or count it."""

from collections.abc import Mapping, Sequence
from copy import copy
from itertools import chain
from typing import Any

import numpy as np

from alframe.arrays import Bools, Ints, mix
from alframe.project.resolver.passages import joined
from alframe.project.resolver.standing import Standing
from alframe.text.statements import Source, Statement

SALT = 1  # so that the draw is not the audit's
MODEL_VIEWER = ""  # is no person: what the screen's model learns reaches everyone
SHARED_WITH_WHOLE = ("_layout", "_log", "_task", "_passages")


def is_shared(settings: Mapping[str, Any], lots: int | Ints) -> Bools:
    """Whether the documents or sentences with these lots go to several people."""
    return np.asarray(mix(settings["seed"], SALT, lots, SALT) / 2**63 < settings["overlap"])


class Sight(Standing):
    """What stands for one viewer: in a blind sentence, only what they said themselves. The model has the files too.

    Where sentences are dealt, it knows who has read each, and one that waits for a reader counts as skipped.
    """

    def __init__(self, whole: Standing, viewer: str, deals_sentences: bool) -> None:
        vars(self).update(
            {name: part if name in SHARED_WITH_WHOLE else copy(part) for name, part in vars(whole).items()}
        )
        self._whole, self._viewer, self._deals_sentences = whole, Source(viewer, "person"), deals_sentences
        self._blind: Bools = np.zeros(len(self.revisions), bool)
        self._hidden: dict[int, list[int]] = {}  # the ids of the entries that are hidden in each sentence
        self._followed, self.log = self._log.last, self._log

    def catch_up(self, blind: Bools) -> None:
        if self._followed == self._log.last and blind is self._blind:
            return
        revisions = self._whole.revisions
        changed = (revisions > self._followed) | ((blind != self._blind) & (revisions > 0))
        self._blind, self._followed = blind, self._log.last
        for passage in self._passages.around(np.flatnonzero(changed).tolist()):
            self._update(passage)
        self.log = self._log.without(set(chain.from_iterable(self._hidden.values())))

    def _is_hidden(self, sentence: int, said: Statement) -> bool:
        if said.source == self._viewer or (said.source.kind == "file" and self._viewer.name == MODEL_VIEWER):
            return False
        reached = self._layout.touching(self._layout.document_of(sentence), *said.extent)  # a span may run on
        return bool(self._blind[sentence : max(reached.stop, sentence + 1)].any())

    def _pieces(self, sentence: int) -> Sequence[Statement]:
        return [said for said in super()._pieces(sentence) if not self._is_hidden(sentence, said)]

    def _of_document(self, document: int) -> list[Statement]:
        return joined(self._layout.sentences(document), self._pieces)

    def _note_readers(self, sentence: int, said: Sequence[Statement]) -> None:
        pieces = super()._pieces(sentence)
        self._hidden.pop(sentence, None)
        if hidden := [piece.number for piece in pieces if self._is_hidden(sentence, piece)]:
            self._hidden[sentence] = hidden
        super()._note_readers(sentence, pieces if self._deals_sentences else said)
        if self._blind[sentence] and (readers := self.readers.get(sentence)) and self._viewer.name not in readers:
            self.skipped[self._layout.positions(sentence)] = True
