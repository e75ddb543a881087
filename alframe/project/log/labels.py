"""A project's labels. The log has their ids and everything else their names; here the two meet."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from alframe.errors import AlframeError, choices
from alframe.limits import MAX_NAME_CHARS


class Merged(IntEnum):
    """What a merge says of words that were checked for only one of the two labels."""

    CHECKED = 2
    UNKNOWN = 3
    # The merges of formats 1 and 2 also let an answer about the one label overrule the other's spans.
    OLD_CHECKED = 1
    OLD_UNKNOWN = 0

    @property
    def is_checked(self) -> bool:
        return self in (Merged.CHECKED, Merged.OLD_CHECKED)


class Label(NamedTuple):
    id: int
    name: str
    definition: str = ""
    words: Sequence[str] = ()
    patterns: Sequence[str] = ()
    merged_into: int | None = None
    merged: Merged = Merged.UNKNOWN
    deleted: bool = False


class LabelSet:
    """The labels in use, in the order of adding, and what became of the others."""

    def __init__(self, rows: Sequence[Label], former_names: Mapping[str, int] | None = None) -> None:
        self._former_names = former_names or {}
        self.rows = {label.id: label for label in rows}
        self.active = [label for label in rows if label.merged_into is None and not label.deleted]
        self.merged = [label for label in rows if label.merged_into is not None and not label.deleted]
        self.deleted = [label for label in rows if label.deleted]
        self.ids = [label.id for label in self.active]
        self.names = [label.name for label in self.active]
        self.id_of = dict(zip(self.names, self.ids, strict=True))
        self.newest = max(self.rows, default=0)
        self._parts: dict[int | None, list[Label]] = defaultdict(list)
        for label in self.merged:
            self._parts[label.merged_into].append(label)
        self.name_of = {part.id: label.name for label in self.active for part in self.family(label)}

    @property
    def meaning(self) -> list[list[object]]:
        """All that decides what the log's ids stand for."""
        return [[row.id, row.name, row.merged_into, row.merged, row.deleted] for row in self.rows.values()]

    def named(self, name: str | int, among: Sequence[Label] | None = None, what: str = "label") -> Label:
        """The label in use with this name or id, or the newest such one `among` others."""
        among = self.active if among is None else among
        if found := [label for label in among if name in (label.name, label.id)]:
            return found[-1]
        if isinstance(name, int):
            raise AlframeError(f"That {what} has been changed meanwhile. Look at the labels as they are now.")
        raise AlframeError(f"There is no {what} {name!r}. {choices(name, [label.name for label in among])}")

    def words(self, name: str) -> list[str]:
        """A label's word list, with those of the labels that were merged into it."""
        return list(dict.fromkeys(word for part in self.family(self.named(name)) for word in part.words))

    def patterns(self, name: str) -> list[str]:
        return list(dict.fromkeys(pattern for part in self.family(self.named(name)) for pattern in part.patterns))

    def ids_for(self, names: Iterable[str] | None) -> list[int]:
        """The ids that looking for these labels covers; by default, for all."""
        wanted = None if names is None else {self.id_of.get(name) or self.named(name).id for name in names}
        return sorted(part for part, name in self.name_of.items() if wanted is None or self.id_of[name] in wanted)

    def names_for(self, ids: Collection[int]) -> frozenset[str] | None:
        """The labels that were looked for by someone who looked for these ids; None if that is all of them."""
        names = frozenset(label.name for label in self.active if self._is_covered(label, ids))
        return None if len(names) == len(self.active) else names

    def judged_by(self, ids: frozenset[int]) -> tuple[frozenset[int], frozenset[str]]:
        """A statement's `label_ids` and `partly`, if it looked for these ids."""
        old = {self.name_of.get(label.id) for label in self.merged if label.merged < Merged.CHECKED}
        touched = {self.name_of[part] for part in ids if part in self.name_of}.intersection(old)
        partly = frozenset(name for name in touched if not self._is_covered(self.named(name), ids))
        return ids.union(part for part, name in self.name_of.items() if name in touched), partly

    def up_to(self, newest: int) -> frozenset[str] | None:
        """The labels that were looked for by someone who knew of none later than this id."""
        return self.names_for(range(newest + 1))

    def current_names(self, theirs: Collection[str] = ()) -> dict[str, str]:
        """What each name stands for now: itself, or the label that it was renamed to or merged into.

        One of `theirs`, the names in some files, may differ from ours in case, unless they have our spelling too.
        """
        earlier = {**self._former_names, **{label.name: label.id for label in self.merged}}
        names = {name: self.name_of[number] for name, number in earlier.items() if number in self.name_of}
        names |= {name: name for name in self.names}
        by_case = {name.casefold(): name for name in self.names if name not in theirs}
        return {name: by_case[name.casefold()] for name in theirs if name.casefold() in by_case} | names

    def family(self, label: Label) -> list[Label]:
        """A label, and all that were merged into it."""
        family = [label]
        for member in family:
            family += self._parts.get(member.id, ())
        return family

    def _is_covered(self, label: Label, ids: Collection[int]) -> bool:
        parts = self._parts.get(label.id, ())
        named = label.id in ids or any(self._is_covered(part, ids) for part in parts if part.merged.is_checked)
        return named and all(self._is_covered(part, ids) for part in parts if not part.merged.is_checked)


def checked_name(name: str, what: str) -> str:
    if not isinstance(name, str):
        raise AlframeError(f"{name!r:.40} cannot name {what}. Give a string.")
    name = name.strip()
    if not name or len(name) > MAX_NAME_CHARS or any(char < " " or "\ud800" <= char <= "\udfff" for char in name):
        raise AlframeError(f"{name[:40]!r} cannot name {what}. Give 1 to {MAX_NAME_CHARS} characters, on one line.")
    return name
