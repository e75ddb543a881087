"""What a question costs the person who answers it."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np
from attrs import frozen

from alframe.arrays import Floats, Ints
from alframe.text.spans import Span


@frozen(eq=False)
class Work:
    """What some questions ask of a person, with a value for each. Before an answer, the last two are expectations."""

    asked: Ints  # words in the range
    rest: Ints  # other words of its sentence
    spans: Floats | Ints  # in the answer
    corrections: Floats | Ints  # to the suggestion

    @classmethod
    def of(cls, answers: Iterable[tuple[int, int, Sequence[Span], Sequence[Span]]]) -> "Work":
        """From each answer's words in the range, words in the sentence, suggested spans and given spans."""
        rows = [
            (asked, length - asked, len(given), count_corrections(suggested, given))
            for asked, length, suggested, given in answers
        ]
        return cls(*np.array(rows, np.int64).reshape(-1, 4).T)


class Cost(Protocol):
    """Says how long questions take a person, so that a strategy can weigh them and a simulation can count minutes."""

    def seconds(self, work: Work) -> Floats:
        """How long each question takes: a finite number above 0."""

    def fitted(self, work: Work, seconds: Floats) -> "Cost":
        """The cost for one who took so long over these answers, oldest first. Some hold a break; 0 is untimed."""


def count_corrections(suggested: Iterable[Span], wanted: Iterable[Span]) -> int:
    """The edits from one set of spans to another. An edit adds a span, deletes one, or mends one that overlaps."""
    offered, given = set(suggested), set(wanted)
    wrong, missed = sorted(offered - given), sorted(given - offered)
    for start, end, _ in missed:
        if mended := next((span for span in wrong if span[0] < end and span[1] > start), None):
            wrong.remove(mended)
    return len(missed) + len(wrong)
