"""Which question each person gets next."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from attrs import evolve, frozen

from alframe.project.dealing.holds import Holds
from alframe.project.dealing.starters import Starters
from alframe.project.dealing.team import Team
from alframe.project.log.entries import Entry
from alframe.project.project import Project
from alframe.project.training.report import Report
from alframe.project.views.exports import unfinished_sentences
from alframe.project.views.search import folded
from alframe.text.ranges import Range
from alframe.text.statements import Mention

FIRST_AUDIT = 10  # answers come before it
PADDING = 3  # words on each side of one that is asked about
LATEST_ENTRIES = 200


@frozen
class Ask:
    """A range of a sentence to ask about, in the characters of its document."""

    origin: str
    document: int
    sentence: int
    start: int
    end: int
    focus: Range
    scores: dict[str, float] | None = None
    suggestion: Sequence[Mention] = ()
    blind: bool = False


class Questions:
    """No two people hold the same sentence, unless it is shared. There is a question even before the model has one."""

    def __init__(self, project: Project, clock: Callable[[], float]) -> None:
        self._project, self.team, self.starters = project, Team(project), Starters(project)
        self.holds: Holds[Ask | None] = Holds(clock)

    def next(self, person: str, report: Report, run: str | None = None) -> Ask | None:
        """The question that the person holds, or a new one."""
        others = self.holds.all()
        _, held = others.pop(person, (0, None))
        taken = Counter(sentence for sentence, _ in others.values())
        if run == "finish":
            asks = chain([held] if held and held.origin == run else (), self._unfinished())
        else:
            asks = chain(
                self._audits() if run == "audit" and not (held and held.origin == run) else (),
                [held] if held else (),
                (self._whole("second-opinion", sentence) for sentence in self.team.waiting_for(person)),
                self._audits() if self._audit_is_due(person) else (),
                self._from_model(person, report),
                self._starter(taken),
                self._audits(),
                self._starter(taken, last_resort=True),
            )
        ask = next((ask for ask in asks if self._is_open(person, ask, taken[ask.sentence])), None)
        if ask is None:
            self.holds.release(person)
            return None
        if self.team.is_blind(ask.sentence):
            ask = evolve(self._whole(ask.origin, ask.sentence), blind=True)
        self.holds.hold(person, ask.sentence, ask)
        return ask

    def ask_again(self, entry: Entry) -> None:
        """Make an undone answer its author's next question."""
        focus = entry.focus or (entry.start, entry.end)
        for sentence in self._project.layout.touching(entry.document, *focus)[:1]:
            ask = Ask(entry.origin, entry.document, sentence, entry.start, entry.end, focus)
            self.holds.hold(entry.person, sentence, ask)

    def _is_open(self, person: str, ask: Ask, holders: int) -> bool:
        if ask.origin == "second-opinion":
            return self.team.wants(person, ask.sentence) and holders < self.team.places_left(ask.sentence)
        layout, standing = self._project.layout, self._project.standing
        focus = slice(*layout.flat(ask.document, *ask.focus))
        is_answered = standing.settled[focus] | standing.disputed[focus]
        if ask.origin == "finish":
            skips = standing.entries_at(ask.sentence, "skip")
            return not (holders or is_answered.all() or any(entry.origin == ask.origin for entry in skips))
        return not (holders or is_answered.all() or standing.skipped[focus].any())

    def _audit_is_due(self, person: str) -> bool:
        every, log = self._project.settings["audit_every"], self._project.log
        answers = (entry for entry in log.undoable(person) if entry.kind != "fact" and not log.only_confirms(entry))
        recent = [entry.origin for entry in islice(answers, max(every, FIRST_AUDIT))]
        return every > 0 and len(recent) >= FIRST_AUDIT and "audit" not in recent[: every - 1]

    def _audits(self) -> Iterator[Ask]:
        for sentence in self._project.audit.waiting(self._project.standing).tolist():
            yield self._whole("audit", sentence)

    def _unfinished(self) -> Iterator[Ask]:
        for sentence in unfinished_sentences(self._project).tolist():
            yield self._whole("finish", sentence)

    def _from_model(self, person: str, report: Report) -> Iterator[Ask]:
        """The model's questions, with last those on a word that was skipped, or is being answered elsewhere."""
        log, layout = self._project.log, self._project.layout
        unheard = log.entries[max(report.learned or 0, log.last - LATEST_ENTRIES) :]
        latest = chain(unheard, islice(reversed(log.skips.values()), LATEST_ENTRIES))
        stale = {self._words(entry.document, entry.focus) for entry in latest if entry.focus}
        stale.update(self._words(ask.document, ask.focus) for _, ask in self.holds.all().values() if ask)
        later = []
        for question in report.questions_for(person):
            if (sentence := question.sentence) >= layout.size[0]:
                continue
            spans = [Mention(*layout.characters(sentence, *span[:2]), span[2]) for span in question.suggestion]
            place, focus = (layout.characters(sentence, *at) for at in ((question.start, question.end), question.focus))
            ask = Ask("model", layout.document_of(sentence), sentence, *place, focus, question.scores or None, spans)
            if self._words(ask.document, focus) in stale:
                later.append(ask)
            else:
                yield ask
        yield from later

    def _starter(self, taken: Counter[int], last_resort: bool = False) -> Iterator[Ask]:
        if (token := self.starters.draw(taken, last_resort)) is not None:
            layout, sentence = self._project.layout, int(self._project.pool.sentence_of[token])
            tokens = layout.positions(sentence)
            word, length = token - tokens.start, tokens.stop - tokens.start
            place = layout.characters(sentence, max(word - PADDING, 0), min(word + 1 + PADDING, length))
            focus = layout.characters(sentence, word, word + 1)
            listed = self.starters.guesses().get("words")
            origin = "word-list" if listed and token in listed.spans.starts else "starter"
            yield Ask(origin, layout.document_of(sentence), sentence, *place, focus)

    def _whole(self, origin: str, sentence: int) -> Ask:
        extent = self._project.layout.extent(sentence)
        return Ask(origin, self._project.layout.document_of(sentence), sentence, *extent, extent)

    def _words(self, document: int, focus: Range) -> str:
        documents = self._project.texts.documents
        return folded(documents[document].text[slice(*focus)]) if document < len(documents) else ""
