"""Which question each person gets next."""

import time
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from alframe.project.answers import IMPORT, Marked
from alframe.project.cards import Ask, by_id
from alframe.project.matching import WordLists, folded
from alframe.project.project import Project
from alframe.project.rounds import Report

HOLD_SECONDS = 15 * 60  # then a question on an idle screen may go to someone else
FIRST_AUDIT = 10  # answers come before it
LISTED_SPANS = 15  # a label's word list makes suggestions until the label has this many spans
LISTED_SEARCH_WORDS = 20_000


class Dealer:
    """No two people hold the same sentence. There is always a question, even if the model has given none yet."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._held: dict[str, tuple[Ask, float]] = {}
        self._revision = None

    def hold(self, person: str, ask: Ask) -> Ask:
        self._held[person] = ask, time.monotonic() + HOLD_SECONDS
        return ask

    def release(self, person: str, sentence: int) -> None:
        if person in self._held and self._held[person][0].sentence == sentence:
            del self._held[person]

    def next(self, person: str, report: Report, audit: bool = False) -> Ask | None:
        """The question that the person holds, or a new one. With `audit`, an audit sentence while there is one."""
        now = time.monotonic()
        self._held = {name: held for name, held in self._held.items() if held[1] > now}
        own, _ = self._held.pop(person, (None, 0))
        taken = {ask.sentence for ask, _ in self._held.values()}
        asks = chain(
            self._audits() if audit and not (own and own.source == "audit") else (),
            [own] if own else (),
            self._audits() if self._audit_is_due(person) else (),
            self._from_word_lists(),
            self._from_model(report),
            self._starters(taken),
            self._audits(),
            self._starters(taken, last_resort=True),
        )
        ask = next((ask for ask in asks if ask.sentence not in taken and self._is_open(ask)), None)
        return ask and self.hold(person, ask)

    def listed(self, sentence: int) -> list[Marked]:
        """What the word lists find in a sentence, for the labels that the model has yet to learn."""
        self._read_word_lists()
        found = self._word_lists.matches(self._project.pool.tokens(sentence))
        return [span for span in found if self._project.ledger.counts[span[2]] < LISTED_SPANS]

    def _is_open(self, ask: Ask) -> bool:
        ledger = self._project.ledger
        tokens, focus = ledger.tokens_of(ask.sentence), slice(*ask.focus)
        is_settled = (ledger.looked[tokens][focus] >= self._project.labels.newest).all()
        return not (is_settled or ledger.skipped[tokens][focus].any())

    def _audit_is_due(self, person: str) -> bool:
        every = self._project.settings["audit_every"]
        recent = [answer.source for answer in islice(self._project.ledger.own(person), max(every, FIRST_AUDIT))]
        return every > 0 and len(recent) >= FIRST_AUDIT and "audit" not in recent[: every - 1]

    def _audits(self) -> Iterator[Ask]:
        project = self._project
        for sentence in project.audit.waiting(project.ledger).tolist():
            length = len(project.pool.tokens(sentence))
            yield Ask("audit", sentence, 0, length, (0, length))

    def _from_model(self, report: Report) -> Iterator[Ask]:
        """The model's questions, with last those on a word that was skipped, or is being answered elsewhere."""
        ledger = self._project.ledger
        unheard = [a for a in ledger.log[report.learned or 0 :] if a.source != IMPORT]
        answers = [*unheard, *ledger.skips.values()]
        stale = {self._words(a.sentence, (a.focus_start, a.focus_end)) for a in answers}
        stale |= {self._words(ask.sentence, ask.focus) for ask, _ in self._held.values()}
        for q in sorted(report.questions, key=lambda q: self._words(q.sentence, q.focus) in stale):
            yield Ask(
                "model", q.sentence, q.start, q.end, (q.focus[0], q.focus[1]), by_id(q.suggestion), q.scores or None
            )

    def _from_word_lists(self) -> Iterator[Ask]:
        self._read_word_lists()
        for sentence, (start, end, label) in self._listed_asks:
            if self._project.ledger.counts[label] < LISTED_SPANS:
                yield Ask.around(self._project, "word-list", sentence, start, end)

    def _starters(self, taken: set[int], last_resort: bool = False) -> Iterator[Ask]:
        """A word drawn at random. Copies and audit sentences are for the last resort."""
        project = self._project
        pool, ledger, audit = project.pool, project.ledger, project.audit
        free = np.ones(len(pool), bool) if last_resort else ~audit.held_out & (audit.original == np.arange(len(pool)))
        free[list(taken)] = False
        tokens = np.flatnonzero(free[pool.sentence_of] & ~ledger.settled & ~ledger.skipped)
        if len(tokens):
            token = np.random.default_rng([project.settings["seed"], ledger.last]).choice(tokens)
            sentence = int(pool.sentence_of[token])
            place = int(token - pool.sentence_offsets[sentence])
            yield Ask.around(project, "starter", sentence, place, place + 1)

    def _read_word_lists(self) -> None:
        """Find a few different entries of each list in the pool, once for each state of the settings."""
        project = self._project
        if self._revision == project.settings["revision"]:
            return
        self._revision, self._word_lists = project.settings["revision"], WordLists(project.labels.active)
        self._listed_asks: list[tuple[int, Marked]] = []
        if not self._word_lists:
            return
        sentences = np.random.default_rng(project.settings["seed"]).permutation(np.flatnonzero(~project.audit.held_out))
        within = np.cumsum(np.diff(project.pool.sentence_offsets)[sentences]) <= LISTED_SEARCH_WORDS
        found: dict[str, tuple[int, Marked]] = {}
        for sentence in sentences[within].tolist():
            for span in self._word_lists.matches(project.pool.tokens(sentence)):
                found.setdefault(self._words(sentence, span[:2]), (sentence, span))
        counts: Counter[int] = Counter()
        for sentence, span in found.values():
            counts[span[2]] += 1
            if counts[span[2]] <= LISTED_SPANS:
                self._listed_asks.append((sentence, span))

    def _words(self, sentence: int, focus: tuple[int, int]) -> str:
        return folded("".join(self._project.pool.tokens(sentence)[focus[0] : focus[1]]))
