"""A project's labels."""

from collections.abc import Sequence
from typing import NamedTuple

from alframe import AlframeError, choices
from alframe.limits import MAX_NAME_CHARS


class Label(NamedTuple):
    id: int
    name: str
    definition: str
    words: list[str]
    merged_into: int | None


class LabelSet:
    """The labels in use, in the order of adding, and what became of the merged ones."""

    def __init__(self, rows: Sequence[Label]) -> None:
        self.active = [label for label in rows if label.merged_into is None]
        self.ids = [label.id for label in self.active]
        self.names = [label.name for label in self.active]
        self.name_of = dict(zip(self.ids, self.names, strict=True))
        self.current = {label.id: label.merged_into or label.id for label in rows}
        self.newest = max(self.current, default=0)
        # An answer rules a label out only if it knew of all that were merged to make it: those up to this id.
        self.since = {target: part for part, target in self.current.items()}

    def named(self, name: str) -> Label:
        if name not in self.names:
            raise AlframeError(f"There is no label {name!r}. {choices(name, self.names)}")
        return self.active[self.names.index(name)]


def checked_name(name: str, what: str) -> str:
    name = name.strip()
    if not name or len(name) > MAX_NAME_CHARS or any(char < " " or "\ud800" <= char <= "\udfff" for char in name):
        raise AlframeError(f"{name[:40]!r} cannot name {what}. Give 1 to {MAX_NAME_CHARS} characters, on one line.")
    return name
