"""Answers questions from a corpus's own labels, and counts what a person would have spent."""

import numpy as np

from alframe import Corpus, Cost, Question, Work, widened
from alframe.framework.costs import count_corrections
from alframe.simulation.runs import Answered

CONTEXT = 3  # nobody can judge a word without reading this many on each side


class Oracle:
    def __init__(self, pool: Corpus, pace: Cost) -> None:
        self._pool, self._pace = pool, pace
        self._charged = np.zeros(len(pool.words), bool)
        self.words = self.questions = self.corrections = 0
        self.minutes = 0.0

    def answer(self, question: Question, round_: int = 0) -> Answered:
        """The answer covers the question, its focus with the context, and the whole of any span that it would cut."""
        origin, limit = self._pool.sentence_offsets[question.sentence : question.sentence + 2].tolist()
        start = max(min(question.start, question.focus[0] - CONTEXT), 0)
        end = min(max(question.end, question.focus[1] + CONTEXT), limit - origin)
        spans = self._pool.spans.touching(origin, limit).triples(origin)
        start, end = widened(start, end, spans)
        gold = [span for span in spans if start <= span[0] and span[1] <= end]

        charged = self._charged[origin:limit]
        suggested = [span for span in question.suggestion if not charged[span[0] : span[1]].all()]
        wanted = [span for span in gold if not charged[span[0] : span[1]].all()]
        words, corrections = int((~charged[start:end]).sum()), count_corrections(suggested, wanted)
        # A person takes as long over words that an earlier question showed.
        seconds = float(self._pace.seconds(Work.of([(end - start, limit - origin, question.suggestion, gold)]))[0])
        charged[start:end] = True
        self.minutes += seconds / 60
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
            seconds=round(seconds, 3),
        )
