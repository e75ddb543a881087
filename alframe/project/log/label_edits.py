"""Changes to the labels. Each gives the rows to store; none touches the log, so each can be taken back."""

from collections.abc import Iterable, Mapping

from alframe.errors import AlframeError
from alframe.limits import MAX_DEFINITION_CHARS, MAX_LABELS, MAX_LISTED_WORDS
from alframe.project.log.labels import Label, LabelSet, are_synonyms, checked_name
from alframe.text.patterns import compile_pattern


def added(labels: LabelSet, names: Iterable[str]) -> list[Label]:
    new = [name for name in dict.fromkeys(map(_label_name, _listed(names))) if name not in labels.id_of]
    if len(labels.active) + len(new) > MAX_LABELS:
        raise AlframeError(f"A project may have {MAX_LABELS:,} labels at most. Merge or delete some.")
    return [Label(number, name) for number, name in enumerate(new, labels.newest + 1)]


def edited(
    labels: LabelSet,
    label: str,
    name: str | None,
    definition: str | None,
    words: Iterable[str] | None,
    patterns: Iterable[str] | None,
) -> Label:
    old = labels.named(label)
    new = old._replace(
        name=old.name if name is None else _label_name(name),
        definition=old.definition if definition is None else definition.strip(),
        words=old.words if words is None else list(dict.fromkeys(filter(None, map(str.strip, _listed(words))))),
        patterns=old.patterns if patterns is None else list(dict.fromkeys(_listed(patterns))),
    )
    if new.name != old.name and new.name in labels.id_of:
        raise AlframeError(f"There is a label {new.name!r} already. Merge the two, or choose another name.")
    if len(new.definition) > MAX_DEFINITION_CHARS:
        raise AlframeError(f"The definition is over the limit of {MAX_DEFINITION_CHARS:,} characters. Cut it.")
    if len(new.words) > MAX_LISTED_WORDS:
        raise AlframeError(f"The word list is over the limit of {MAX_LISTED_WORDS:,} entries. Cut it.")
    for pattern in new.patterns:
        compile_pattern(pattern)
    return new


def merged(labels: LabelSet, label: str, into: str, counts: Mapping[str, int]) -> list[Label]:
    source, target = labels.named(label), labels.named(into)
    if source == target:
        raise AlframeError(f"Cannot merge {label!r} into itself. Choose another label.")
    return [source._replace(merged_into=target.id, synonym=are_synonyms((label, into), (counts[label], counts[into])))]


def deleted(labels: LabelSet, name: str) -> list[Label]:
    label = labels.named(name)
    if len(labels.active) == 1:
        raise AlframeError(f"{name!r} is the only label. Rename it, or add another first.")
    return [label._replace(deleted=True)]


def unmerged(labels: LabelSet, name: str) -> list[Label]:
    label = labels.named(name, labels.merged, "merged label")
    if name in labels.id_of:
        raise AlframeError(f"Another label is now called {name!r}. Rename that one first.")
    return [label._replace(merged_into=None, synonym=False)]


def restored(labels: LabelSet, name: str) -> list[Label]:
    """If someone has added the name again meanwhile, the two become one label."""
    label = labels.named(name, labels.deleted, "deleted label")
    namesakes = [own._replace(merged_into=label.id, synonym=True) for own in labels.active if own.name == name]
    return [label._replace(deleted=False), *namesakes]


def _listed(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise AlframeError(f"{texts!r:.40} is one string, and would be taken letter by letter. Give a list of strings.")
    return texts


def _label_name(name: str) -> str:
    return checked_name(name, "a label")
