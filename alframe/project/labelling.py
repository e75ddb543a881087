"""People at work on a project: questions out, answers in, and a model that follows."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache

import numpy as np
from attrs import evolve

from alframe.arrays import Ints
from alframe.learning.slips import Slip
from alframe.project.dealing.documents import Documents
from alframe.project.dealing.facts import FactAsk, FactQuestions
from alframe.project.dealing.questions import Ask, Questions
from alframe.project.dealing.suggesting import in_characters, uncontradicted
from alframe.project.intake.answering import DEALT, Answer
from alframe.project.log.entries import Entry
from alframe.project.project import Project
from alframe.project.resolver.sight import MODEL_VIEWER
from alframe.project.training.report import Report
from alframe.project.training.rounds import SLIPS
from alframe.project.training.trainer import Trainer
from alframe.project.views.search import Search, Sieve
from alframe.text.ranges import overlap
from alframe.text.spans import widened
from alframe.text.statements import MODEL, Mention, Source

SHORT_WAIT = 0.25  # seconds, in which a small project is read
SEARCHES = 8  # of the reserve, whose results are kept


class Labelling:
    """It runs the model's process until it is closed. Its user keeps threads apart."""

    def __init__(self, project: Project, clock: Callable[[], float] = time.monotonic) -> None:
        self.project, self._clock = project, clock
        with project.seen_by(MODEL_VIEWER):
            self.model = Trainer(project)
        self._reader = ThreadPoolExecutor(1)
        self._reading: Future[Project] | None = None
        self._search: Search | None = None
        self._sifted = lru_cache(SEARCHES)(lambda phrase, _: Sieve(phrase).among(project.places.reserve("text")))
        self._start_dealing()

    def close(self) -> None:
        self.model.close()
        self._reader.shutdown(cancel_futures=True)

    @property
    def report(self) -> Report:
        return self.model.report

    @property
    def search(self) -> Search:
        if not self._search or self._search.pool is not self.project.pool:
            self._search = Search(self.project.pool)
        return self._search

    def in_reserve(self, phrase: str) -> Ints:
        """The documents outside the pool that have a phrase, in any case."""
        project = self.project
        if not (phrase and len(project.texts.reserve)):
            return np.empty(0, np.int64)
        found: Ints = self._sifted(phrase, (project.settings["splits"], len(project.texts.documents)))
        return found[np.isin(found, project.layout.numbers, invert=True)]

    def bring_in(self, documents: Iterable[int]) -> None:
        self.project.bring_in(documents)
        self.model.follow()

    def read_at(self, document: int, position: int) -> None:
        """A slow recipe reads on from where a person does."""
        for sentence in self.project.layout.touching(document, position, position + 1)[:1]:
            self.model.read_on_from(sentence)

    def refresh(self) -> None:
        """Take in what has changed. Many added texts are read in the background, so that no answer waits for them."""
        project = self.project
        if project.unread_texts and not self._reading:
            self._reading = self._reader.submit(_read_again, project)
            wait([self._reading], SHORT_WAIT)
        if self._reading and self._reading.done():
            reading, self._reading = self._reading, None
            if len(reading.result().layout.numbers) >= len(project.layout.numbers):  # or a request has read further
                project.take_over(reading.result())
        project.refresh(texts=False)
        if self._splits != project.settings["splits"]:
            self._start_dealing()
        self.model.follow()

    def next(self, person: str, run: str | None = None) -> Ask | None:
        """The person's question, which stays theirs until they answer it. None when nothing is left for them.

        The run "audit" gives audit sentences first, and "finish" only those that are labelled in part.
        """
        if not (ask := self._questions.next(person, self.report, run)):
            return None
        place = ask.document, ask.start, ask.end
        with self.project.seen_by(person):
            known = self.project.standing.at(*place)
        start, end = widened(ask.start, ask.end, [*known.spans, *self.suggestions(person, *place)])
        return evolve(ask, start=start, end=end)

    def next_fact(self, person: str, may_wait: bool = False, only: str | None = None) -> FactAsk | None:
        """As `next`, about an attribute or a relation, or `only` about the one of that name.

        If it `may_wait`, there is none while the person holds a question about spans, or one is worth more.
        """
        if not self.project.topics or (may_wait and self._questions.holds.all().get(person, (0, None))[1]):
            return None
        with self.project.seen_by(person):
            return self._facts.next(person, self.report, may_wait, only)

    def next_document(self, person: str) -> int | None:
        return self._documents.next(person)

    def hold(self, person: str, sentence: int) -> None:
        """Keep others from a sentence that the person chose."""
        if person not in self._questions.holds.holders(sentence):
            self._questions.holds.hold(person, sentence, None)

    def holder(self, sentence: int) -> str | None:
        return next(iter(self._questions.holds.holders(sentence)), None)

    def release(self, person: str) -> None:
        self._questions.holds.release(person)

    def suggestions(self, person: str, document: int, start: int, end: int) -> list[Mention]:
        """The guessed spans of the sentences that a range touches, but for those that go against an answer.

        People lean towards what they are shown. So there are none in a blind sentence, nor in one of the audit.
        """
        project, predicted = self.project, self.report.predicted
        sentences, layout = project.layout.touching(document, start, end), project.layout
        shown = [each for each in sentences if not (project.audit.held_out[each] or project.blind[each])]
        if not shown:
            return []
        offered = {MODEL: [] if predicted is None else list(in_characters(layout, predicted, shown))}
        _, ask = self._questions.holds.all().get(person, (0, None))
        if ask and ask.suggestion and ask.sentence in shown:  # these may be newer than the tagged pool
            beyond = [span for span in offered[MODEL] if not overlap(span, (ask.start, ask.end))]
            offered[MODEL] = [*(span for span in ask.suggestion if span.label in project.labels.id_of), *beyond]
        if predicted is None:
            for name, guesses in self._questions.starters.guesses().items():
                offered.setdefault(Source(name, "guess"), []).extend(in_characters(layout, guesses.spans, shown))
        return uncontradicted(project, sentences, offered)

    def answer(self, *answers: Answer) -> list[Entry]:
        """Returns once the answers are on the disk."""
        entries, holds = self.project.answer(*answers), self._questions.holds
        for entry in entries:
            sentence, _ = holds.all().get(entry.person, (-1, None))
            if sentence in self.project.layout.touching(entry.document, entry.start, entry.end):
                holds.release(entry.person)
            if entry.origin == "document":
                self._documents.holds.hold(entry.person, entry.document, None)
        self.model.follow()
        return entries

    def undo(self, person: str, key: str, number: int | None = None) -> list[Entry]:
        """A question that is undone is the person's next."""
        undone = self.project.undo(person, key, number)
        if len(undone) == 1 and undone[0].origin in DEALT and undone[0].kind in ("answer", "skip"):
            self._questions.ask_again(undone[0])
        self.model.follow()
        return undone

    def slips(self) -> list[Slip]:
        """The answers that are likeliest to be wrong, but for those that someone has checked since."""
        layout, standing, report = self.project.layout, self.project.standing, self.report

        def is_open(slip: Slip) -> bool:
            if slip.sentence >= layout.size[0] or self.project.blind[slip.sentence]:
                return False
            place, entries = layout.characters(*slip[:3]), standing.entries_at(slip.sentence)
            there = [entry for entry in entries if overlap((entry.start, entry.end), place)]
            if not there or there[-1].id > report.studied[SLIPS]:
                return False
            for entry in reversed(there):
                if entry.origin == "review" and entry.replaces is None:
                    return False
                if any(overlap(span, place) for span in (*entry.statement.spans, *(entry.statement.removed or ()))):
                    break
            return True

        return list(filter(is_open, report.slips))

    def _start_dealing(self) -> None:
        self._splits, self._questions = self.project.settings["splits"], Questions(self.project, self._clock)
        self._facts = FactQuestions(self.project, self._clock)
        self._documents = Documents(self.project, self._questions.team, self._clock)


def _read_again(project: Project) -> Project:
    with Project.open(project.folder, project.registry) as other:
        other.audit.waiting(other.standing)  # works out all that a request needs
        return other
