"""Answers questions from a corpus's own labels, and counts what a person would have spent."""

import numpy as np

from alframe import Corpus, Question, Span
from alframe.simulation.runs import Answered

CONTEXT = 3  # nobody can judge a word without reading this many on each side


class Oracle:
    def __init__(self, pool: Corpus) -> None:
        self._pool = pool
        self._charged = np.zeros(len(pool.words), bool)
        self.words = self.questions = self.corrections = 0

    def answer(self, question: Question, round_: int = 0) -> Answered:
        """The answer covers the question, its focus with the context, and the whole of any span that it would cut."""
        origin, limit = self._pool.sentence_offsets[question.sentence : question.sentence + 2].tolist()
        start = max(min(question.start, question.focus[0] - CONTEXT), 0)
        end = min(max(question.end, question.focus[1] + CONTEXT), limit - origin)
        gold = self._pool.spans.touching(origin + start, origin + end).triples(origin)
        if gold:
            start, end = min(start, gold[0][0]), max(end, gold[-1][1])

        charged = self._charged[origin:limit]
        suggested, wanted = (
            [s for s in spans if not charged[s[0] : s[1]].all()] for spans in (question.suggestion, gold)
        )
        words, corrections = int((~charged[start:end]).sum()), count_corrections(suggested, wanted)
        charged[start:end] = True
        self.words += words
        self.questions += 1
        self.corrections += corrections
        return Answered(
            round=round_,
            sentence=question.sentence,
            start=start,
            end=end,
            focus=list(question.focus),
            text=self._pool.tokens(question.sentence)[start:end],
            suggestion=[list(span) for span in question.suggestion],
            answer=[list(span) for span in gold],
            scores=question.scores,
            words=words,
            corrections=corrections,
        )


def count_corrections(suggested: list[Span], wanted: list[Span]) -> int:
    """The fewest edits between two ordered lists. An edit adds a span, deletes one, or mends one that overlaps."""
    right = set(suggested) & set(wanted)
    wrong, missed = ([span for span in spans if span not in right] for spans in (suggested, wanted))
    edits = 0
    while wrong and missed:
        last_wrong, last_missed = wrong[-1], missed[-1]
        if last_wrong[1] > last_missed[0]:
            wrong.pop()
        if last_missed[1] > last_wrong[0]:
            missed.pop()
        edits += 1
    return edits + len(wrong) + len(missed)
