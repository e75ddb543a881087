"""Which question about an attribute or a relation each person gets, and when it comes before one about spans."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
from attrs import frozen

from alframe.facts.items import Item, items_of
from alframe.project.dealing.holds import Holds
from alframe.project.intake.answering import DEALT
from alframe.project.log.entries import Entry
from alframe.project.state import State
from alframe.project.training.report import Report
from alframe.project.views.facts import in_characters, marked_in
from alframe.text.facts import Fact, carried
from alframe.text.resolver import standing_guesses
from alframe.text.statements import MODEL, Mention, Statement

SPANS, PAIRS = ("spans",), ("pairs",)  # kinds of question. Each attribute's kind is its name.
LATEST = 60  # of a person's answers, which show what each kind is worth
USUAL_SECONDS = 5  # as if each kind had had one correction in so long
Kind = str | tuple[str]


@frozen
class FactAsk:
    """Positions count the document's characters."""

    origin: str
    document: int
    item: Item
    suggestion: Sequence[Fact] | None = None  # empty for "unrelated"

    @property
    def kind(self) -> Kind:
        return self.item.attribute or PAIRS


class FactQuestions:
    """No two people hold the same item. There are questions about marked spans even before the model has any."""

    def __init__(self, project: State, clock: Callable[[], float]) -> None:
        self._project = project
        self.holds: Holds[FactAsk] = Holds(clock)

    def next(self, person: str, report: Report, may_wait: bool, only: str | None = None) -> FactAsk | None:
        """If it `may_wait`, there is none while questions about spans are worth more. `only` names one topic."""
        project, others = self._project, self.holds.all()
        _, held = others.pop(person, (0, None))
        taken = {(ask.document, ask.item) for _, ask in others.values() if self._is_open("", ask)}
        topics = [topic for topic in project.topics if only in (None, topic.name)]
        kinds: list[Kind] = list(dict.fromkeys(PAIRS if topic.is_relation else topic.name for topic in topics))

        def first(asks: Iterable[FactAsk], among: Sequence[Kind]) -> FactAsk | None:
            fitting = (ask for ask in asks if ask.kind in among and (ask.document, ask.item) not in taken)
            return next((ask for ask in fitting if ask.item.options(topics) and self._is_open(person, ask)), None)

        ask = first(filter(None, [held]), kinds)
        for kind in () if ask else self._by_need(person, [*[SPANS] * may_wait, *kinds]):
            if kind == SPANS or (ask := first(self._offered(person, report, kind), [kind])):
                break
        if ask:
            self.holds.hold(person, ask.document, ask)
        else:
            self.holds.release(person)
        return ask

    def _by_need(self, person: str, kinds: list[Kind]) -> list[Kind]:
        """Each kind's share of a person's time follows how many suggestions they have lately corrected in a second."""
        seconds, corrections = Counter[Kind](), Counter[Kind]()
        for entry in islice(self._dealt(person), LATEST):
            said, kind = entry.statement, _kind_of(entry)
            seconds[kind] += max(round(said.seconds), 1)
            corrections[kind] += entry.corrects or {*said.suggested} != {*said.spans, *said.kept}
        return sorted(kinds, key=lambda kind: seconds[kind] * (seconds[kind] + USUAL_SECONDS) / (corrections[kind] + 1))

    def _dealt(self, person: str) -> Iterator[Entry]:
        return (entry for entry in self._project.log.undoable(person) if entry.origin in DEALT)

    def _offered(self, person: str, report: Report, kind: Kind) -> Iterator[FactAsk]:
        project, every = self._project, self._project.settings["audit_every"]
        latest = [e.origin for e in islice(self._dealt(person), LATEST) if _kind_of(e) == kind][: max(every - 1, 0)]
        is_due = every > 0 and len(latest) == every - 1 and "audit" not in latest
        return chain(
            self._second_opinions(person) if project.settings["overlap"] else (),
            self._marked("audit", project.audit.sample(project.standing)) if is_due else (),
            self._from_model(report),
            self._starters(),
            self._marked("audit", project.audit.sample(project.standing)),
        )

    def _from_model(self, report: Report) -> Iterator[FactAsk]:
        layout = self._project.layout
        for question in (question for question in report.fact_questions if question.sentence < layout.size[0]):
            placed = in_characters(layout, question.sentence)
            item = Item(tuple(map(placed, question.item.spans)), question.item.attribute)
            suggestion = None if question.suggestion is None else list(carried(question.suggestion, placed))
            yield FactAsk("model", layout.document_of(question.sentence), item, suggestion)

    def _starters(self) -> Iterator[FactAsk]:
        project = self._project
        sentences = np.array([sentence for sentence, spans in project.standing.spans.items() if spans], np.int64)
        rng = np.random.default_rng([project.settings["seed"], project.log.last])
        return self._marked("starter", rng.permutation(sentences[~project.audit.held_out[sentences]]))

    def _marked(self, origin: str, sentences: Iterable[int]) -> Iterator[FactAsk]:
        project = self._project
        for sentence in map(int, sentences):
            for item in items_of(marked_in(project, sentence), project.topics):
                yield FactAsk(origin, project.layout.document_of(sentence), item)

    def _second_opinions(self, person: str) -> Iterator[FactAsk]:
        """In shared sentences, what others have been asked and this person has not."""
        project = self._project
        for entry in [entry for entry in project.log.current.values() if entry.document in project.layout]:
            if entry.kind == "fact" and entry.origin in DEALT and entry.person != person and entry.facts:
                sentence = project.layout.touching(entry.document, *entry.extent)[0]
                if project.texts.sentence_draws[sentence] < project.settings["overlap"]:
                    yield FactAsk("second-opinion", entry.document, Item.of(entry.facts[0]))

    def _is_open(self, person: str, ask: FactAsk) -> bool:
        project, item = self._project, ask.item
        known, place = project.facts[ask.document], (item.spans[0][0], max(span[1] for span in item.spans))
        if ask.origin == "second-opinion":
            asked = {claim.source.name for claim in known.claims if item in map(Item.of, claim.facts)}
            if person in asked or not 0 < len(asked) < project.settings["readers"]:
                return False
        elif item in known.set_aside or item.holding(project.topics, known.said) is not None:
            return False
        if project.blind[project.layout.touching(ask.document, *place)].any():
            return False
        stands = project.standing.at(ask.document, *place)
        new = [Mention(*span) for span in item.spans if span not in stands.spans]
        return len(standing_guesses([Statement(MODEL, (), new)], stands)[0]) == len(new)


def _kind_of(entry: Entry) -> Kind:
    return SPANS if entry.kind != "fact" else (entry.facts and Item.of(entry.facts[0]).attribute) or PAIRS
