"""Copies of what people say in other tools, which follow their changes and deletions."""

import uuid
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from alframe.project.intake.importing import gist, in_our_terms
from alframe.project.intake.staging import join_texts, stage
from alframe.project.intake.undoing import withdrawal
from alframe.project.log import label_edits
from alframe.project.log.entries import Entry
from alframe.project.log.store import digest_of
from alframe.project.state import State
from alframe.text.documents import Document
from alframe.text.statements import Statement

OUTSIDE = "outside"  # their origin


class Outside(NamedTuple):
    """What a person said about a text in another tool."""

    document: Document
    statement: Statement
    settles: bool = False  # it is a curator's, and overrules the others


def mirrored(project: State, prefix: str) -> dict[str, Entry]:
    log = project.log
    return {name: entry for name, entry in log.mirrored.items() if name.startswith(prefix) and log.stands(entry.id)}


def mirror(
    project: State, answers: Mapping[str, Outside | None], texts: Sequence[Document], labels: Sequence[str]
) -> None:
    given = {name: answer for name, answer in answers.items() if answer}
    documents = [*(answer.document.saying([answer.statement]) for answer in given.values()), *texts]
    if new := [document for document in documents if project.number_of(document.text) is None]:
        stage(project, new)
    _add_labels(project, [*labels, *(span[2] for answer in given.values() for span in answer.statement.spans)])
    with project.writing():
        joined = join_texts(project, [digest_of(document.text) for document in documents], range(len(given)))
        numbers, names = dict(zip(given, joined, strict=False)), project.labels.current_names()
        project.places.bring_in(numbers.values())
        entries: list[Entry] = []
        # Curators come last, so that they overrule what arrives with them.
        for name in sorted(answers, key=lambda name: name in given and given[name].settles):
            old, entry = project.log.mirrored.get(name), None
            if numbers.get(name) in project.texts.removed:
                continue
            if answer := answers[name]:
                seen = project.log.last + len(entries) if answer.settles else None
                said = evolve(in_our_terms(answer.statement, names), seen=seen)
                entry = Entry("answer", numbers[name], said, uuid.uuid4().hex, OUTSIDE, mirrors=name)
            entries += _changes(project, old, entry)
        project.append(entries)
    project.refresh()


def _add_labels(project: State, names: Sequence[str]) -> None:
    """A label that was renamed in the other tool is new. One that was merged or deleted here stays so."""
    known = {label.name for label in project.labels.rows.values()}
    if new := [name for name in names if name not in known]:
        with project.changing():
            project.store.save_labels(label_edits.added(project.labels, new))


def _changes(project: State, old: Entry | None, new: Entry | None) -> list[Entry]:
    if old and new and old.document == new.document and _is_same(project, old.statement, new.statement):
        fate = project.log.fate(old.id)
        # One that somebody changed here stays changed, until it changes there too.
        return [new] if fate and fate.origin == OUTSIDE else []
    if not (old and project.log.stands(old.id)):
        return [new] if new else []
    if new and (new.document, new.statement.source) == (old.document, old.statement.source):
        return [evolve(new, replaces=old.id)]
    return [withdrawal(old), *filter(None, [new])]


def _is_same(project: State, old: Statement, new: Statement) -> bool:
    """An annotation that is sent again after a label was added has not been checked for that label."""
    if not project.task.spans:
        old = evolve(old, ranges=new.ranges)
    return gist(evolve(old, labels=None)) == gist(evolve(new, labels=None))
