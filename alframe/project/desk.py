"""Where people work on a project: questions out, answers in."""

from itertools import pairwise

from attrs import evolve

from alframe import AlframeError
from alframe.project.answers import Answer
from alframe.project.cards import Ask, Json, card
from alframe.project.dealer import Dealer
from alframe.project.matching import Search
from alframe.project.project import Project
from alframe.project.trainer import Trainer

DEALT = ("model", "starter", "word-list", "audit")
SOURCES = (*DEALT, "search", "review", "browse", "history")
LONGEST_ANSWER_SECONDS = 120  # more is a break, and does not count as work


class Desk:
    """It runs a trainer until it is closed. Its user keeps threads apart."""

    def __init__(self, project: Project) -> None:
        self.project, self.trainer, self._dealer = project, Trainer(project), Dealer(project)
        self._search: Search | None = None

    def close(self) -> None:
        self.trainer.close()

    def refresh(self) -> None:
        self.project.refresh()
        self.trainer.follow()

    @property
    def search(self) -> Search:
        if not self._search or self._search.pool is not self.project.pool:
            self._search = Search(self.project.pool)
        return self._search

    def next(self, person: str, audit: bool = False) -> Json | None:
        """The person's question, which stays theirs until they answer it. None when nothing is left for them."""
        ask = self._dealer.next(person, self.trainer.report, audit)
        return self._card(ask) if ask else None

    def answer(self, answer: Answer) -> None:
        """Returns once the answer is on the disk."""
        self._check(answer)
        seconds = min(max(answer.seconds, 0), LONGEST_ANSWER_SECONDS)
        self._record(answer._replace(seconds=seconds, spans=answer.spans if answer.kind == "label" else ()))
        self._dealer.release(answer.person, answer.sentence)

    def undo(self, person: str, key: str) -> Json | None:
        """Take back the person's last answer, and ask it again as they had filled it in."""
        ledger = self.project.ledger
        if repeated := self.project.store.answer_id(key):
            last = self.entry(ledger.log[repeated - 1].replaces or 0)
        elif own := next(ledger.own(person), None):
            last = own
            self._record(last._replace(key=key, kind="undo", replaces=last.id, seconds=0, spans=()))
        else:
            return None
        ask = Ask.again(last, last.source, last.replaces)
        shown = self._card(self._dealer.hold(person, ask) if ask.source in DEALT else ask)
        if last.kind == "skip":
            return shown
        current = self.project.labels.current
        kept = [span for span in shown["spans"] if span[1] <= last.start or last.end <= span[0]]
        spans = sorted([*kept, *((start, end, current[label]) for start, end, label in last.spans)])
        return shown | {"spans": spans, "start": last.start, "end": last.end}

    def entry(self, number: int) -> Answer:
        if not 0 < number <= self.project.ledger.last:
            raise AlframeError(f"There is no answer {number}. Choose one from the history.")
        return self.project.ledger.log[number - 1]

    def revise(self, number: int) -> Json:
        """An earlier answer, to change."""
        return self._card(Ask.again(self.entry(number), "history", number))

    def open(self, source: str, sentence: int, start: int, end: int, label: int | None = None) -> Json:
        """A place that the person chose, with `label` suggested there unless it is part of a longer guess."""
        self._check_range(sentence, start, end)
        ask = Ask.around(self.project, source, sentence, start, end)
        shown = self._card(ask)
        if label is None or any(s <= start and end <= e and e - s > end - start for s, e, _ in shown["spans"]):
            return shown
        marked = [(start, end, label)] if self.project.task.spans else [(i, i + 1, label) for i in range(start, end)]
        return self._card(evolve(ask, suggestion=marked))

    def _card(self, ask: Ask) -> Json:
        return card(self.project, self.trainer.report, ask, self._dealer.listed(ask.sentence))

    def _record(self, answer: Answer) -> None:
        self.project.record(answer)
        self.trainer.follow()

    def _check_range(self, sentence: int, start: int, end: int) -> None:
        pool = self.project.pool
        if not (0 <= sentence < len(pool) and 0 <= start < end <= len(pool.tokens(sentence))):
            raise AlframeError(f"The pool has no words {start}-{end} in sentence {sentence}. Reload the page.")

    def _check(self, answer: Answer) -> None:
        """The log cannot be mended, so nothing goes in that a model could not learn from."""
        project, spans = self.project, sorted(answer.spans)
        self._check_range(answer.sentence, answer.start, answer.end)
        faults = {
            "is neither a label nor a skip": answer.kind not in ("label", "skip"),
            "has an unknown source": answer.source not in SOURCES,
            "leaves out the words that were asked": not answer.start
            <= answer.focus_start
            < answer.focus_end
            <= answer.end,
            "is newer than the project": not (
                0 <= answer.seen <= project.ledger.last and answer.newest_label in project.labels.current
            ),
            "has an unknown label": any(label not in project.labels.current for _, _, label in spans),
            "has a span outside its range": any(not answer.start <= s < e <= answer.end for s, e, _ in spans),
            "has spans that overlap": any(other[0] < one[1] for one, other in pairwise(spans)),
            "changes an answer to another sentence": answer.replaces is not None
            and self.entry(answer.replaces).sentence != answer.sentence,
        }
        if not project.task.spans and answer.kind == "label":
            faults["gives one tag to several words"] = any(end - start > 1 for start, end, _ in spans)
            tagged = {start for start, _, _ in spans}
            faults["leaves a word that was asked without a tag"] = not tagged.issuperset(
                range(max(answer.focus_start, answer.start), min(answer.focus_end, answer.end))
            )
        for fault, holds in faults.items():
            if holds:
                raise AlframeError(f"The answer {fault}. Correct it, or reload the page.")
