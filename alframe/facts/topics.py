"""The attributes and relations that a project or a model has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from alframe.errors import AlframeError
from alframe.limits import MAX_NAME_CHARS, MAX_TOPICS, MAX_VALUES
from alframe.text.facts import IDENTIFIER, Fact
from alframe.text.notes import logger


class Topic(NamedTuple):
    """An attribute with its values, or a relation, which has none."""

    name: str
    values: tuple[str, ...] = ()
    labels: tuple[
        tuple[str, ...], ...
    ] = ()  # each (label,) or (head, tail) that it is for; for an attribute, () is all

    @property
    def is_relation(self) -> bool:
        return not self.values

    @property
    def kind(self) -> str:
        return "relation" if self.is_relation else "attribute"

    def is_for(self, labels: tuple[str, ...]) -> bool:
        """Whether it can be said of a span, or of a head and a tail, with these labels."""
        return labels in self.labels if self.labels or self.is_relation else len(labels) == 1

    def in_words(self) -> str:
        if self.is_relation:
            return ", ".join(f"from {head} to {tail}" for head, tail in self.labels)
        return f"{' or '.join(self.values)}, for {', '.join(label for (label,) in self.labels) or 'every label'}"

    def relabelled(self, names: Mapping[Any, Any]) -> "Topic | None":
        """The same for what these labels have become. None if it was only for labels that are gone."""
        kept = (tuple(names[label] for label in group) for group in self.labels if names.keys() >= set(group))
        labels = tuple(dict.fromkeys(kept))
        return self._replace(labels=labels) if labels or not self.labels else None

    @classmethod
    def from_json(cls, row: Sequence) -> "Topic":
        name, values, labels = row
        return cls(name, tuple(values), tuple(map(tuple, labels)))


def attribute(text: str) -> Topic:
    """From "negation=affirmed,negated" or, for some labels only, "negation:disease,symptom=affirmed,negated"."""
    (name, _, labels), values = text.partition("=")[0].partition(":"), _items(text.partition("=")[2])
    if not name.strip() or len(values) < 2:
        raise AlframeError(f"{text!r} is not an attribute. Give its name and values, as in negation=affirmed,negated.")
    return Topic(name.strip(), values, tuple((label,) for label in _items(labels)))


def relation(text: str) -> Topic:
    """From "causes=drug,disease"."""
    name, labels = text.partition("=")[0].strip(), tuple(label.strip() for label in text.partition("=")[2].split(","))
    if not (name and len(labels) == 2 and all(labels)):
        raise AlframeError(f"{text!r} is not a relation. Give its name and two labels, as in causes=drug,disease.")
    return Topic(name, (), (labels,))


def topics_of(facts: Iterable[Fact]) -> list[Topic]:
    """Those that the facts use, each for the labels that it is used with. Free text is no attribute."""
    values, labels = defaultdict[tuple[str, bool], set[str]](set), defaultdict(set)
    for fact in facts:
        if fact.value and fact.name != IDENTIFIER:
            key = fact.name, fact.value is True
            values[key].update([fact.value] if isinstance(fact.value, str) else ())
            labels[key].add(tuple(span[2] for span in fact.spans))
    for name, _ in (free := [key for key in labels if len(values[key]) > MAX_VALUES]):
        logger.warning(f"The attribute {name!r} is not learned: it has over {MAX_VALUES} different values.")
    used = sorted(labels.keys() - free)
    return joined(Topic(key[0], tuple(sorted(values[key])), tuple(sorted(labels[key]))) for key in used)


def joined(topics: Iterable[Topic]) -> list[Topic]:
    """One topic for each name, with all the values and labels that it is given."""
    found: dict[str, Topic] = {}
    for topic in topics:
        old = found.setdefault(topic.name, topic)
        if old.is_relation != topic.is_relation:
            raise AlframeError(f"{topic.name!r} names both an attribute and a relation. Rename one.")
        labels = chain(old.labels, topic.labels) if old.labels and topic.labels else ()
        found[topic.name] = Topic(topic.name, _distinct(old.values + topic.values), tuple(dict.fromkeys(labels)))
    if len(found) > MAX_TOPICS:
        raise AlframeError(
            f"There are {len(found)} attributes and relations, over the limit of {MAX_TOPICS}. Drop some."
        )
    for topic in found.values():
        _check(topic)
    return list(found.values())


def _check(topic: Topic) -> None:
    if topic.name == IDENTIFIER:
        raise AlframeError(f"Every span can have an {IDENTIFIER} already. Give the attribute or relation another name.")
    if len(topic.values) > MAX_VALUES:
        raise AlframeError(
            f"The attribute {topic.name!r} has {len(topic.values):,} values, over the limit of {MAX_VALUES}. "
            "An attribute is a choice among a few: merge some, or take it out."
        )
    for name in (topic.name, *topic.values):
        if not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable()):
            raise AlframeError(f"{name[:40]!r} cannot be a name or a value. Give 1 to {MAX_NAME_CHARS} characters.")


def _items(text: str) -> tuple[str, ...]:
    return _distinct(filter(None, map(str.strip, text.split(","))))


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
