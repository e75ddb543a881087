"""Changes to the labels as actions: each is logged, and can be taken back."""

from collections.abc import Iterable

from alframe.project.log import label_edits
from alframe.project.log.entries import Entry, LabelChange
from alframe.project.log.labels import Label
from alframe.project.state import State


def add_labels(project: State, names: Iterable[str]) -> list[str]:
    with project.acting():
        new = label_edits.added(project.labels, names)
        for label in new if project.labels.rows else ():  # the first ones are part of making the project
            project.log_change("label", label=label.id)
        _save(project, new)
    return [label.name for label in new]


def edit_label(
    project: State,
    label: str | int,
    name: str | None,
    definition: str | None,
    words: Iterable[str] | None,
    patterns: Iterable[str] | None,
) -> None:
    with project.acting():
        old = project.labels.named(label)
        family = label_edits.edited(project.labels, old, name, definition, words, patterns)
        if family[0].name != old.name:  # files that are added later may still use the old name
            project.store.set(former_names=project.settings["former_names"] | {old.name: old.id})
            project.log_change("rename", label=old.id, old=old.name, new=family[0].name)
        if (words, patterns) != (None, None):
            project.count_change("lists")
        _save(project, family)


def merge_labels(project: State, label: str | int, into: str | int, recheck: bool) -> None:
    with project.acting():
        source, target = project.labels.named(label), project.labels.named(into)
        _save(project, label_edits.merged(project.labels, source, target, recheck))
        project.log_change("merge", label=source.id, into=target.id, recheck=recheck)


def delete_label(project: State, name: str | int) -> None:
    with project.acting():
        label = project.labels.named(name)
        _save(project, label_edits.deleted(project.labels, label))
        project.log_change("delete", label=label.id)


def standing_changes(project: State, kind: LabelChange, label: int) -> list[Entry]:
    changes = (entry for entry in project.log.changes if entry.kind == kind and entry.details["label"] == label)
    return [entry for entry in changes if not project.log.undo_of(entry)]


def is_unadded(project: State, label: Label) -> bool:
    """Whether its adding was taken back."""
    additions = (entry for entry in project.log.changes if entry.kind == "label" and entry.details["label"] == label.id)
    return any(map(project.log.undo_of, additions))


def retired(project: State) -> list[Label]:
    """The merged and the deleted labels that can be brought back as such. Two of one name have become one."""
    labels = project.labels
    merged = [label for label in labels.merged if label.name != labels.rows[label.merged_into or 0].name]
    return merged + [label for label in labels.deleted if not is_unadded(project, label)]


def follow(project: State, change: Entry) -> None:
    """Brings the labels in line with a change that was taken back, or brought back. Only while `writing`."""
    labels, label = project.labels, project.labels.rows[change.details["label"]]
    if change.kind == "rename":
        first = next(e for e in project.log.changes if e.kind == "rename" and e.details["label"] == label.id)
        names = [first.details["old"], *(e.details["new"] for e in standing_changes(project, "rename", label.id))]
        project.store.set(former_names=project.settings["former_names"] | {label.name: label.id})
        _save(project, label_edits.edited(labels, label, names[-1]))
    elif change.kind == "merge" and (merges := standing_changes(project, "merge", label.id)):
        into, recheck = labels.rows[merges[-1].details["into"]], merges[-1].details["recheck"]
        _save(project, label_edits.merged(labels, label, into, recheck))
    elif change.kind == "merge":
        unmerge(project, label)
    elif standing_changes(project, "delete", label.id) or is_unadded(project, label):
        _save(project, label_edits.deleted(labels, label))
    else:
        restore(project, label)


def unmerge(project: State, label: Label) -> None:
    _save(project, label_edits.unmerged(project.labels, label))


def restore(project: State, label: Label) -> None:
    _save(project, label_edits.restored(project.labels, label))


def _save(project: State, labels: list[Label]) -> None:
    with project.changing():
        project.store.save_labels(labels)
