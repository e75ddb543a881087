"""The entries of the log, and which of them still stand."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Literal

from attrs import frozen

from alframe.errors import AlframeError
from alframe.text.ranges import Range
from alframe.text.statements import Statement

Kind = Literal["answer", "skip", "withdraw", "undo"]
IMPORT = "import"  # the origin of what came in a file
_ID = attrgetter("id")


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
    batch: str | None = None  # entries that share it are undone together
    mirrors: str | None = None  # the name of another tool's annotation, of which this is a copy
    time: str = ""

    @property
    def id(self) -> int:
        return self.statement.number

    @property
    def person(self) -> str:
        return self.statement.source.name

    @property
    def start(self) -> int:
        return self.statement.extent[0]

    @property
    def end(self) -> int:
        return self.statement.extent[1]

    @property
    def is_given(self) -> bool:
        """Whether a person gave it to this project, as opposed to a file or a guess."""
        return self.statement.source.kind == "person" and self.origin != IMPORT


class History:
    """Some of people's entries, kept in order so that a page of them needs no pass over the log."""

    def __init__(self) -> None:
        self._by_person: dict[str, list[Entry]] = defaultdict(list)

    def newest_first(self, person: str = "") -> list[Entry]:
        """One person's, or by default everyone's."""
        return self._by_person.get(person, [])[::-1]

    def update(self, entry: Entry, belongs: bool) -> None:
        for own in (self._by_person[name] for name in {"", entry.person}):
            place = bisect_left(own, entry.id, key=_ID) if own and entry.id <= own[-1].id else len(own)
            is_there = place < len(own) and own[place] is entry
            own[place : place + is_there] = [entry] if belongs else []


class Log:
    """The entries about `removed` documents keep their ids and keys, and count for nothing else."""

    def __init__(self, removed: frozenset[int] = frozenset()) -> None:
        self._removed = removed
        self.entries: list[Entry] = []
        self.current: dict[int, Entry] = {}  # the answers and skips that people gave, and that stand
        self.skips: dict[int, Entry] = {}  # of those
        self.current_history = History()  # the same as `current`
        self.history = History()  # people's answers and skips from anywhere, changed ones too, unless they were undone
        self.answers_by: Counter[str] = Counter()  # how many of those are each person's answers
        self.seconds_by: dict[str, float] = defaultdict(float)
        self.mirrored: dict[str, Entry] = {}  # the newest copy of each outside annotation
        self.people: set[str] = set()  # all who have answered: here, in a file or in another tool
        self.last_guess = 0  # the id of the newest entry that gave or withdrew a guess
        self._by_key: dict[str, Entry] = {}
        self._by_document: dict[int, list[Entry]] = defaultdict(list)
        self._by_person: dict[str, list[Entry]] = defaultdict(list)
        self._undone: dict[int, Entry] = {}
        self._retired: dict[int, list[Entry]] = defaultdict(list)

    @property
    def last(self) -> int:
        """The id of the newest entry. Ids count from 1, without gaps."""
        return len(self.entries)

    @property
    def answers(self) -> int:
        return len(self.current) - len(self.skips)

    def entry(self, number: int) -> Entry:
        if not 0 < number <= self.last:
            raise AlframeError(f"There is no answer {number}. Choose one from the history.")
        return self.entries[number - 1]

    def with_key(self, key: str) -> Entry | None:
        return self._by_key.get(key)

    def of_document(self, document: int) -> list[Entry]:
        return self._by_document.get(document, [])

    def by(self, person: str) -> list[Entry]:
        """All that the person did in this project, oldest first."""
        return self._by_person.get(person, [])

    def own(self, person: str) -> Iterator[Entry]:
        """What the person could undo, newest first."""
        return (entry for entry in reversed(self.by(person)) if entry.kind != "undo" and not self.is_undone(entry.id))

    def is_undone(self, number: int) -> bool:
        return number in self._undone

    def fate(self, number: int) -> Entry | None:
        """The entry that undid, withdrew or replaced this one."""
        later = (entry for entry in reversed(self._retired.get(number, ())) if not self.is_undone(entry.id))
        return self._undone.get(number) or next(later, None)

    def stands(self, number: int) -> bool:
        entry = self.entry(number)
        return entry.kind in ("answer", "skip") and entry.document not in self._removed and self.fate(number) is None

    def extend(self, entries: Iterable[Entry]) -> list[Entry]:
        """Returns the earlier entries whose fate this may have changed."""
        touched = []
        for entry in entries:
            self.entries.append(entry)
            self._by_key[entry.key] = entry
            if entry.document in self._removed:
                continue
            self._by_document[entry.document].append(entry)
            if entry.mirrors is not None:
                self.mirrored[entry.mirrors] = entry
            if entry.statement.source.is_guess:
                self.last_guess = entry.id
            elif entry.statement.source.kind == "person":
                self.people.add(entry.person)
            if entry.is_given:
                self._by_person[entry.person].append(entry)
                self.seconds_by[entry.person] += entry.statement.seconds
            earlier = self._apply(entry)
            for changed in (*earlier, entry):
                self._count(changed)
            touched += earlier
        return touched

    def _apply(self, entry: Entry) -> list[Entry]:
        if entry.replaces is None:
            return []
        target = self.entry(entry.replaces)
        if entry.kind == "undo":
            self._undone[target.id] = entry
            return [target] if target.replaces is None else [target, self.entry(target.replaces)]
        # Someone else's answer is overruled by a change, and stays in its author's own version.
        if entry.kind != "answer" or target.kind == "skip" or entry.statement.source == target.statement.source:
            self._retired[target.id].append(entry)
        return [target]

    def _count(self, entry: Entry) -> None:
        if entry.statement.source.kind != "person" or entry.kind not in ("answer", "skip"):
            return
        if self.current.pop(entry.id, None) and not self.skips.pop(entry.id, None):
            self.answers_by[entry.person] -= 1
        if entry.is_given and self.stands(entry.id):
            self.current[entry.id] = entry
            if entry.kind == "skip":
                self.skips[entry.id] = entry
            else:
                self.answers_by[entry.person] += 1
        self.current_history.update(entry, entry.id in self.current)
        self.history.update(entry, not self.is_undone(entry.id))
