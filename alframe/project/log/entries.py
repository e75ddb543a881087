"""The entries of the log, the actions that they make up, and which of them still stand."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from attrs import Factory, evolve, frozen

from alframe.errors import AlframeError
from alframe.text.facts import Fact
from alframe.text.ranges import Range, RangeIndex, intersect_ranges
from alframe.text.statements import Statement

TextChange = Literal["add", "remove", "restore", "erase"]
LabelChange = Literal["label", "rename", "merge", "delete"]
# An "undo" takes a whole action back. To "withdraw" an answer leaves gone what it had corrected.
Kind = Literal["answer", "skip", "fact", "finish", "reopen", "withdraw", "undo", TextChange, LabelChange]
SAYING = ("answer", "skip", "fact")  # the kinds that say something of a text
IMPORT = "import"  # the origin of what came in a file
HISTORY = "history"  # the origin of what was done from the history
NOWHERE = -1  # the document of an entry that is about none


@frozen
class Entry:
    """An answer is its statement. In the other kinds, the statement only says who acted, and where."""

    kind: Kind
    document: int
    statement: Statement
    key: str  # chosen by the sender, so that a repeated request is stored once
    origin: str = ""  # how the question came up
    focus: Range | None = None  # what the question was about
    replaces: int | None = None  # the entry that this changes, withdraws or undoes
    batch: str | None = None  # entries that share it are one action
    mirrors: str | None = None  # the name of another tool's annotation, of which this is a copy
    time: str = ""
    details: Mapping[str, Any] = Factory(dict)  # of a change to the labels or the texts
    deleted_labels: Collection[str] = ()  # whose spans it added or removed, and that its statement now lacks
    facts: Sequence[Fact] = ()  # of the kind "fact", whose statement covers their spans
    corrects: bool = False  # whether other facts were suggested

    @property
    def id(self) -> int:
        return self.statement.number

    @property
    def action(self) -> str:
        return self.batch or self.key

    @property
    def person(self) -> str:
        return self.statement.source.name

    @cached_property
    def extent(self) -> Range:
        """Kept, since it is asked for at each sentence of an answer that may have thousands."""
        return self.statement.extent

    @property
    def start(self) -> int:
        return self.extent[0]

    @property
    def end(self) -> int:
        return self.extent[1]

    @property
    def takes_back(self) -> bool:
        """The removal of a source of guesses is an action in its own right."""
        return self.kind == "undo" or (self.kind == "withdraw" and not self.statement.source.is_guess)

    @property
    def is_given(self) -> bool:
        """Whether a person said it here about a text, as opposed to a file or a guess."""
        return self.statement.source.kind == "person" and self.origin != IMPORT and self.document != NOWHERE


Heard = Callable[[Entry], bool] | None  # which entries count; by default, all


class Log:
    """The entries about `removed` documents keep their ids, keys and actions, and count for nothing else."""

    def __init__(self, removed: frozenset[int] = frozenset()) -> None:
        self._removed = removed
        self.entries: list[Entry] = []
        self.current: dict[int, Entry] = {}  # the answers and skips that people gave, and that stand
        self.skips: dict[int, Entry] = {}  # of those
        self.answers_by: Counter[str] = Counter()  # how many of those are each person's answers
        self.finishers: dict[int, set[str]] = {}  # the documents that are done, and by whom
        self.most_finishers: dict[int, int] = {}  # at any one time, however many have reopened it since
        self.mirrored: dict[str, Entry] = {}  # the newest copy of each outside annotation
        self.changes: list[Entry] = []  # to the labels and the texts
        self.people: set[str] = set()  # all who have answered: here, in a file or in another tool
        self.with_facts: set[int] = set()  # the documents that have had a fact or an identifier
        self.last_guess = 0  # the id of the newest entry that changed the guesses
        self.hidden: Collection[int] = ()
        self._seconds_by: dict[str, float] = defaultdict(float)
        self._actions: dict[str, list[Entry]] = {}
        self._deeds: dict[str, list[Entry]] = {}  # those that take nothing back, without the removed documents
        self._by_key: dict[str, Entry] = {}
        self._by_document: dict[int, list[Entry]] = defaultdict(list)
        self._by_person: dict[str, list[Entry]] = defaultdict(list)
        self._undos: dict[str, list[Entry]] = defaultdict(list)  # of each action
        self._successors: dict[int, list[Entry]] = defaultdict(list)  # that changed or withdrew each entry

    @property
    def last(self) -> int:
        """The id of the newest entry. Ids count from 1, without gaps."""
        return len(self.entries)

    @property
    def answers(self) -> int:
        return self.answers_by.total()

    @property
    def seconds_by(self) -> Mapping[str, float]:
        return self._seconds_by

    def entry(self, number: int) -> Entry:
        if not 0 < number <= self.last or number in self.hidden:
            raise AlframeError(f"There is no answer {number}. Choose one from the history.")
        return self.entries[number - 1]

    def with_key(self, key: str) -> Entry | None:
        entry = self._by_key.get(key)
        return None if entry and entry.id in self.hidden else entry

    def of_document(self, document: int) -> list[Entry]:
        return self._shown(self._by_document.get(document, []))

    def action_of(self, entry: Entry) -> list[Entry]:
        """The entries that were one action with this one, oldest first."""
        return self._shown(self._actions[entry.action])

    def is_all_shown(self, entry: Entry) -> bool:
        """Whether no part of its action is hidden."""
        return len(self.action_of(entry)) == len(self._actions[entry.action])

    def history(self) -> list[list[Entry]]:
        """The actions, newest first, without their entries about removed documents.

        Taking back is told with what was taken back, and what its author undid at once is left out.
        """
        deeds = self._deeds.copy()
        for action in self._undos.keys() & deeds.keys():
            if (undo := self.undo_of(deeds[action][0])) and undo.origin != HISTORY:
                del deeds[action]
        newest_first = reversed(deeds.values())
        return list(filter(None, map(self._shown, newest_first)) if self.hidden else newest_first)

    def only_confirms(self, entry: Entry) -> bool:
        """Whether it is the part of an answer about a fact that confirms one of its spans."""
        return entry.kind == "answer" and self._actions[entry.action][0].kind == "fact"

    def by(self, person: str) -> list[Entry]:
        """All that the person said about texts here, and took back, oldest first."""
        return self._by_person.get(person, [])

    def undoable(self, person: str) -> Iterator[Entry]:
        """What the person could undo, newest first."""
        done = (entry for entry in reversed(self.by(person)) if entry.kind != "undo" or entry.origin == HISTORY)
        return (entry for entry in done if entry.id not in self.hidden and not self.undo_of(entry))

    def undo_of(self, entry: Entry, heard: Heard = None) -> Entry | None:
        """The entry that took its action back, unless that was taken back in turn."""
        return self._in_force(undos, heard) if (undos := self._undos.get(entry.action)) else None

    def is_undone(self, number: int) -> bool:
        return bool(self.undo_of(self.entry(number)))

    def fate(self, number: int) -> Entry | None:
        """The entry that undid, withdrew or changed this one."""
        later = self._successors.get(number)
        return self.undo_of(self.entry(number)) or (self._in_force(later) if later else None)

    def stands(self, number: int) -> bool:
        entry = self.entry(number)
        return entry.kind in SAYING and entry.document not in self._removed and self.fate(number) is None

    def effect(self, statements: Iterable[Statement], heard: Heard = None) -> tuple[list[Statement], set[int]]:
        """What is left of these statements, or parts of them, and which of those are withdrawn."""
        left, withdrawn = [], set()
        for said in statements:
            entry = self.entries[said.number - 1]
            if entry.kind != "answer" or (heard and not heard(entry)) or self.undo_of(entry, heard):
                continue
            while later := self._in_force(self._successors.get(entry.id, ()), heard):
                if later.statement.removed is None:
                    withdrawn.add(said.number)
                    break
                said, entry = _within(said, later.statement), later  # an edit builds on it, but may narrow it
            left.append(said)
        return left, withdrawn

    def affected_by(self, entry: Entry) -> list[Entry]:
        """The earlier entries whose fate it bears on."""
        if entry.replaces is None:
            return []
        target = self.entries[entry.replaces - 1]
        if entry.kind != "undo":
            return [target]
        return [each for undone in self._actions[target.action] for each in (undone, *self.affected_by(undone))]

    def extend(self, entries: Iterable[Entry]) -> list[Entry]:
        """Returns the earlier entries whose fate this may have changed."""
        touched = []
        for entry in entries:
            self.entries.append(entry)
            self._by_key[entry.key] = entry
            self._actions.setdefault(entry.action, []).append(entry)
            earlier = self.affected_by(entry) if self._link(entry) else []
            if entry.document not in self._removed:
                self._index(entry)
            for changed in (*earlier, entry):
                if changed.statement.source.is_guess:
                    self.last_guess = entry.id
                elif changed.is_given and changed.document not in self._removed:
                    self._count(changed)
            touched += earlier
        return touched

    def _shown(self, entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.id not in self.hidden] if self.hidden else entries

    def _in_force(self, entries: Collection[Entry], heard: Heard = None) -> Entry | None:
        for entry in reversed(list(entries)):
            if (not heard or heard(entry)) and not self.undo_of(entry, heard):
                return entry
        return None

    def _link(self, entry: Entry) -> bool:
        """Notes it with the entry that it is about, and says whether that is news."""
        if entry.replaces is None:
            return False
        target = self.entry(entry.replaces)
        if entry.kind == "undo":
            undos = self._undos[target.action]
            if undos and undos[-1].action == entry.action:  # format 2 undid an action entry by entry
                return False
            undos.append(entry)
        # Someone else's answer is overruled by a change, and stays in its author's own version.
        elif entry.kind != "answer" or target.kind == "skip" or entry.statement.source == target.statement.source:
            self._successors[target.id].append(entry)
        return True

    def _index(self, entry: Entry) -> None:
        if not self._actions[entry.action][0].takes_back:
            self._deeds.setdefault(entry.action, []).append(entry)
        if entry.details:
            self.changes.append(entry)
        if entry.document == NOWHERE:
            return
        self._by_document[entry.document].append(entry)
        if entry.facts or any(span.identifier for span in entry.statement.spans):
            self.with_facts.add(entry.document)
        if entry.mirrors is not None:
            self.mirrored[entry.mirrors] = entry
        if entry.statement.source.kind == "person":
            self.people.add(entry.person)
        if entry.is_given:
            self._by_person[entry.person].append(entry)
            self._seconds_by[entry.person] += entry.statement.seconds

    def _count(self, entry: Entry) -> None:
        if entry.kind not in ("finish", "reopen"):
            self._set_current(entry, self.stands(entry.id))
            return
        people, most = set[str](), 0
        for step in self._by_document[entry.document]:
            if step.kind in ("finish", "reopen") and not self.undo_of(step):
                (people.add if step.kind == "finish" else people.discard)(step.person)
                most = max(most, len(people))
        self.finishers[entry.document], self.most_finishers[entry.document] = people, most
        if not people:
            del self.finishers[entry.document]

    def _set_current(self, entry: Entry, is_current: bool) -> None:
        if is_current != (entry.id in self.current):
            for listed in (self.current, self.skips) if entry.kind == "skip" else (self.current,):
                if is_current:
                    listed[entry.id] = entry
                else:
                    del listed[entry.id]
            if entry.kind != "skip" and not self.only_confirms(entry):
                self.answers_by[entry.person] += 1 if is_current else -1


def _within(said: Statement, change: Statement) -> Statement:
    read = RangeIndex(change.ranges)
    spans = [span for span in said.spans if read.holds(*span[:2])]
    return evolve(said, ranges=intersect_ranges(said.ranges, change.ranges), spans=spans)
