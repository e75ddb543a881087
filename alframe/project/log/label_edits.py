"""Changes to the labels. Each gives the rows to store; none rewrites an answer, so each can be taken back."""

from collections.abc import Iterable
from typing import Any

from alframe.errors import AlframeError
from alframe.limits import MAX_DEFINITION_CHARS, MAX_LABELS, MAX_LISTED_WORDS
from alframe.project.log.labels import Label, LabelSet, Merged, checked_name
from alframe.text.patterns import compile_pattern


def added(labels: LabelSet, names: Iterable[str]) -> list[Label]:
    new = [name for name in dict.fromkeys(map(_label_name, _listed(names))) if name not in labels.id_of]
    if len(labels.active) + len(new) > MAX_LABELS:
        raise AlframeError(f"A project may have {MAX_LABELS:,} labels at most. Merge or delete some.")
    return [Label(number, name) for number, name in enumerate(new, labels.newest + 1)]


def edited(
    labels: LabelSet,
    old: Label,
    name: str | None = None,
    definition: str | None = None,
    words: Iterable[str] | None = None,
    patterns: Iterable[str] | None = None,
) -> list[Label]:
    """The label, and then those that were merged into it, whose words and patterns are edited with its own."""
    family = labels.family(old)
    family[0] = new = old._replace(
        name=old.name if name is None else _label_name(name),
        definition=old.definition if definition is None else definition.strip(),
    )
    if new.name != old.name and new.name in labels.id_of and old in labels.active:
        raise AlframeError(f"There is a label {new.name!r} already. Merge the two, or choose another name.")
    if len(new.definition) > MAX_DEFINITION_CHARS:
        raise AlframeError(f"The definition is over the limit of {MAX_DEFINITION_CHARS:,} characters. Cut it.")
    if words is not None:
        family = _with_entries(family, "words", filter(None, map(str.strip, _listed(words))))
        if len(family[0].words) > MAX_LISTED_WORDS:
            raise AlframeError(f"The word list is over the limit of {MAX_LISTED_WORDS:,} entries. Cut it.")
    if patterns is not None:
        family = _with_entries(family, "patterns", _listed(patterns))
        for pattern in family[0].patterns:
            compile_pattern(pattern)
    return family


def merged(labels: LabelSet, label: Label, into: Label, recheck: bool) -> list[Label]:
    if into in labels.family(label):
        raise AlframeError(f"Cannot merge {label.name!r} into itself. Choose another label.")
    return [label._replace(merged_into=into.id, merged=Merged.UNKNOWN if recheck else Merged.CHECKED)]


def deleted(labels: LabelSet, label: Label) -> list[Label]:
    if labels.active == [label]:
        raise AlframeError(f"{label.name!r} is the only label. Rename it, or add another first.")
    return [label._replace(deleted=True)]


def unmerged(labels: LabelSet, label: Label) -> list[Label]:
    return _brought_back(labels, label._replace(merged_into=None, merged=Merged.UNKNOWN))


def restored(labels: LabelSet, label: Label) -> list[Label]:
    return _brought_back(labels, label._replace(deleted=False))


def _brought_back(labels: LabelSet, label: Label) -> list[Label]:
    """If someone has added the name again meanwhile, the two become one label."""
    is_in_use = label.merged_into is None and not label.deleted
    namesakes = [other for other in labels.active if is_in_use and other.name == label.name and other.id != label.id]
    return [label, *(other._replace(merged_into=label.id, merged=Merged.CHECKED) for other in namesakes)]


def _with_entries(family: list[Label], field: str, entries: Iterable[str]) -> list[Label]:
    """An entry stays with the label that had it, and a new one goes to the first."""
    wanted = dict.fromkeys(entries)
    others = {entry for part in family[1:] for entry in getattr(part, field)}.difference(getattr(family[0], field))
    lists = [[entry for entry in wanted if entry not in others]]
    lists += [[entry for entry in getattr(part, field) if entry in wanted] for part in family[1:]]
    changes: list[dict[str, Any]] = [{field: kept} for kept in lists]
    return [part._replace(**change) for part, change in zip(family, changes, strict=True)]


def _listed(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise AlframeError(f"{texts!r:.40} is one string, and would be taken letter by letter. Give a list of strings.")
    return texts


def _label_name(name: str) -> str:
    return checked_name(name, "a label")
