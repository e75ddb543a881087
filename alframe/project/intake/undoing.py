"""Taking an action back, so that it is as if it had never been done, and bringing it back."""

import uuid

from alframe.errors import AlframeError
from alframe.project.intake import relabelling, removing
from alframe.project.intake.answering import key_in_use, person_source
from alframe.project.log.entries import HISTORY, NOWHERE, Entry, LabelChange
from alframe.project.log.labels import Label
from alframe.project.state import State
from alframe.text.statements import Source, Statement


def take_back(project: State, person: str, number: int, key: str) -> Entry:
    """Anyone's action, which stays in the history."""
    with project.writing():
        if not project.log.with_key(key):
            target = project.log.entry(number)
            if project.log.undo_of(target):
                raise AlframeError("That has been taken back already. Reload the history.")
            _undo(project, person_source(person), target, key, HISTORY)
    entry = project.log.with_key(key)
    if not entry or (entry.kind, entry.replaces) != ("undo", number):
        raise key_in_use(key)
    return entry


def bring_back(project: State, person: str, number: int, key: str) -> None:
    with project.writing():
        if (fate := project.log.fate(number)) and fate.kind != "answer" and not project.log.with_key(key):
            _undo(project, person_source(person), fate, key)


def undo(project: State, person: str, key: str, number: int | None) -> list[Entry]:
    """The person's own action, by default their last, which then leaves the history. Gives its entries."""
    with project.writing():
        log, source = project.log, person_source(person)
        if repeated := log.with_key(key):
            if (repeated.kind, repeated.statement.source) != ("undo", source):
                raise key_in_use(key)
            return log.action_of(log.entry(repeated.replaces or 0))
        last = next(log.undoable(source.name), None) if number is None else log.entry(number)
        if last and not (last.is_given and last.statement.source == source):
            raise AlframeError("That is not an answer of yours, so you cannot undo it. Change it in the history.")
        if not last or log.undo_of(last):
            return []
        _undo(project, source, last, key)
    return log.action_of(last)


def undo_label_change(project: State, kind: LabelChange, label: Label) -> None:
    """A merge or a deletion. One that an earlier release made is in no action."""
    with project.acting():
        changes = relabelling.standing_changes(project, kind, label.id)
        for change in changes:
            _undo(project, Source(project.actor, "person"), change, uuid.uuid4().hex, HISTORY)
        if not changes:
            (relabelling.unmerge if kind == "merge" else relabelling.restore)(project, label)


def withdrawal(target: Entry) -> Entry:
    """By a source of guesses, or by another tool, of what it had said."""
    said = Statement(target.statement.source, [target.statement.extent])
    return Entry("withdraw", target.document, said, uuid.uuid4().hex, target.origin, target.focus, target.id)


def _undo(project: State, source: Source, target: Entry, key: str, origin: str = "") -> None:
    if target.kind == "erase" or (target.kind == "undo" and target.origin != HISTORY):
        raise AlframeError("That cannot be taken back.")
    # Only the taking back of something that was said about a text is what `undo` undoes next.
    entry = Entry(
        "undo", target.document if origin else NOWHERE, Statement(source, ()), key, origin, replaces=target.id
    )
    project.append([entry])
    for change in (change for change in project.log.affected_by(entry) if change.details):
        if change.kind == "add":
            removing.follow_additions(project)
        elif change.kind in ("remove", "restore"):
            removing.follow_removals(project, change.details["texts"])
        else:
            relabelling.follow(project, change)
