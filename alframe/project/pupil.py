"""A Loop that is kept in step with a project's log."""

from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve

from alframe import Loop, Question, Spans
from alframe.arrays import Bools, Ints
from alframe.project.answers import Answer, Ledger, runs

if TYPE_CHECKING:
    from alframe.project.project import Project


class Pupil:
    """Learns from all answers but those in the sentences `held_out`. All positions count in the project's pool.

    With `part`, it knows only those sentences. Making one learns the pool's features, which can take long.
    """

    def __init__(self, project: "Project", recipe: object, held_out: Bools, part: Ints | None = None) -> None:
        self._held_out, self._labels = held_out, project.labels
        self._skips: list[Answer] = []
        self._pool = pool = project.pool
        self.sentences = np.arange(len(pool)) if part is None else part
        self._local = np.full(len(pool), -1)
        self._local[self.sentences] = np.arange(len(self.sentences))
        self.learned = 0  # the last entry of the log that it has heard
        self.loop = Loop(
            pool if len(self.sentences) == len(pool) else pool.select(self.sentences),
            self._labels.names,
            project.task_name,
            recipe,  # type: ignore[arg-type]
            seed=project.settings["seed"],
            registry=project.registry,
            cache=project.cache,
        )

    def catch_up(self, ledger: Ledger) -> None:
        self._skips = list(ledger.skips.values())
        for sentence in sorted({answer.sentence for answer in ledger.log[self.learned :]}):
            if self._local[sentence] >= 0 and not self._held_out[sentence]:
                self._teach(ledger, sentence)
        self.learned = ledger.last

    def ask(self, size: int, among: Ints | None = None) -> list[Question]:
        """Questions about the sentences `among` or all, but for those held out and what people have skipped."""
        lengths = np.diff(self._pool.sentence_offsets)
        exclude = [(sentence, 0, lengths[sentence]) for sentence in np.flatnonzero(self._held_out).tolist()]
        exclude += [(skip.sentence, skip.start, skip.end) for skip in self._skips]
        local = [
            (int(self._local[sentence]), start, end) for sentence, start, end in exclude if self._local[sentence] >= 0
        ]
        batch = self.loop.query(size, local, None if among is None else self._local[among])
        return [evolve(question, sentence=int(self.sentences[question.sentence])) for question in batch]

    def predict(self) -> Spans:
        """The spans that it was taught, and the model's elsewhere."""
        spans = self.loop.predict()
        starts = self._pool.positions(self.sentences)[spans.starts]
        return evolve(spans, starts=starts, ends=starts + spans.ends - spans.starts)

    def _teach(self, ledger: Ledger, sentence: int) -> None:
        """Teach a sentence afresh, so that no range cuts a span of an earlier answer."""
        labels, local = self._labels, int(self._local[sentence])
        looked = ledger.looked[ledger.tokens_of(sentence)]
        self.loop.forget(local, 0, len(looked))
        for start, end in runs(looked):
            if newest := looked[start]:
                spans = [
                    (*span[:2], labels.name_of[span[2]]) for span in ledger.spans[sentence] if start <= span[0] < end
                ]
                among = [labels.name_of[label] for label in labels.ids if labels.since[label] <= newest]
                if among:
                    self.loop.teach(local, start, end, spans, None if newest == labels.newest else among)
