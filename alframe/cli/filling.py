"""What `init` and `add` share: their options, and putting what they are given into a project."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import alframe
from alframe.cli.files import reading_options
from alframe.cli.guess_options import GivenGuesses, guess_options, pairs
from alframe.cli.options import labels_option
from alframe.waiting import counted

if TYPE_CHECKING:
    from alframe import Document
    from alframe.project import Added, Project

project_argument = click.argument("folder", metavar="PROJECT", type=click.Path(path_type=Path))
_OPTIONS = (
    click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path)),
    labels_option,
    click.option(
        "--define",
        "definitions",
        multiple=True,
        metavar="LABEL=TEXT",
        callback=pairs,
        help="What a label means, for the screen to show. May be repeated.",
    ),
    click.option(
        "--attribute",
        "attributes",
        multiple=True,
        metavar="NAME=VALUES",
        help="A choice for each span, as in negation=affirmed,negated, or for some labels, as in dose:drug=low,high.",
    ),
    click.option(
        "--relation",
        "relations",
        multiple=True,
        metavar="NAME=HEAD,TAIL",
        help="A relation from spans of one label to those of another, as in causes=drug,disease.",
    ),
    guess_options,
    click.option("--by", "person", metavar="NAME", help="The person who gave the files' labels."),
    click.option("--complete", is_flag=True, help="The files were checked for every label, even those they never use."),
    click.option(
        "--overlap",
        type=click.FloatRange(0, 1),
        metavar="SHARE",
        help="Give this share of the sentences or documents, such as 0.1, to several people, blind.",
    ),
    click.option("--readers", type=click.IntRange(2), metavar="N", help="How many people share each.  [default: 2]"),
    click.option(
        "--whole-documents/--questions",
        default=None,
        help="Hand out whole documents in turn, or the model's questions.  [default: questions]",
    ),
    click.option("--strategy", metavar="NAME", help="How questions are chosen, or a TOML file.  [default: minutes]"),
    reading_options,
)


class Filling(NamedTuple):
    files: tuple[Path, ...]
    labels: list[str]
    definitions: list[tuple[str, str]]
    topics: list["alframe.Topic"]
    guesses: GivenGuesses
    person: str | None
    complete: bool
    team: dict[str, Any]
    strategy: str | None
    reading: dict[str, Any]

    def __bool__(self) -> bool:
        return any((self.files, self.labels, self.definitions, self.topics, self.guesses, self.team, self.strategy))

    def labels_for(self, documents: Iterable["Document"]) -> list[str]:
        """For a project that has none: the labels that were named, or else those of the files, lists and patterns."""
        found = {span[2] for document in documents for said in document.said() for span in said.spans}
        related = (label for topic in self.topics for group in topic.labels for label in group)
        return self.labels or sorted({*found, *self.guesses.labels} or {*related})

    def with_guesses(
        self, documents: list["Document"], labels: list[str], task: str, registry: "alframe.Registry"
    ) -> list["Document"]:
        """The documents with what the files of guesses say about them, and then those files' other texts."""
        from alframe.files.guess_files import read_guesses

        files, mapping, encoding = self.guesses.files, self.guesses.mapping, self.reading["encoding"]
        if not files:
            return documents
        return read_guesses(files, documents, task, labels or None, mapping, encoding=encoding, registry=registry)

    def change_settings(self, project: "Project") -> Iterator[str]:
        words = self.guesses.words
        with project.changing():
            project.add_labels(self.labels)
            project.add_topics(self.topics)
            for label, text in self.definitions:
                project.edit_label(label, definition=text)
            for label, entries in words.items():
                project.edit_label(label, words=[*project.labels.words(label), *entries])
            for label, patterns in self.guesses.patterns.items():
                project.edit_label(label, patterns=[*project.labels.patterns(label), *patterns])
            if self.strategy:
                project.set_strategy(self.strategy)
            project.set_team(**self.team)
        yield f"Labels: {', '.join(project.labels.names) or 'none yet'}"
        yield from topic_lines(project.topics if self.topics else ())
        for label in words:
            yield f"Word list for {label}: {len(project.labels.words(label)):,} entries"
        if self.team:
            yield team_line(project.settings)


def read_texts(
    project: "Project", paths: Sequence[Path], task: str, reading: dict[str, Any], complete: bool = False
) -> Iterator["Document"]:
    """The texts of the files, and then of any other projects that are named among them."""
    from alframe.project.views.exports import labelled_documents

    others = [path for path in paths if project.is_project(path) and not path.samefile(project.folder)]
    if files := [path for path in paths if path not in others]:
        found = alframe.read_documents(files, task, registry=project.registry, own_labels=not complete, **reading)
        yield from counted(found, "Reading")
    for path in others:
        with project.open(path, project.registry) as other:
            yield from labelled_documents(other, None, None)


def filling_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options, and gives them to the command as one argument, `filling`."""
    own = set(command.__annotations__)

    @wraps(command)
    def gathering(
        files: tuple[Path, ...],
        labels: list[str] | None,
        definitions: list[tuple[str, str]],
        attributes: tuple[str, ...],
        relations: tuple[str, ...],
        given: GivenGuesses,
        person: str | None,
        complete: bool,
        strategy: str | None,
        **options: Any,
    ) -> Any:
        from alframe.facts.topics import attribute, relation

        topics = [*map(attribute, attributes), *map(relation, relations)]
        team = {name: options.pop(name) for name in ("overlap", "readers", "whole_documents")}
        team = {name: value for name, value in team.items() if value is not None}
        reading = {name: options.pop(name) for name in set(options) - own}
        return command(
            filling=Filling(files, labels or [], definitions, topics, given, person, complete, team, strategy, reading),
            **options,
        )

    for option in reversed(_OPTIONS):
        gathering = option(gathering)
    return gathering


def topic_lines(topics: Iterable["alframe.Topic"]) -> Iterator[str]:
    return (f"{topic.kind.capitalize()} {topic.name}: {topic.in_words()}" for topic in topics)


def team_line(settings: dict[str, Any]) -> str:
    unit = "documents" if settings["whole_documents"] else "sentences"
    work = "People get whole documents in turn." if settings["whole_documents"] else "People get the model's questions."
    shared = f" {100 * settings['overlap']:.3g}% of the {unit} go to {settings['readers']} people, blind."
    return work + (shared if settings["overlap"] else "")


def added_lines(project: "Project", added: "Added") -> Iterator[str]:
    yield f"Texts added: {added.documents:,}, with {added.words:,} words"
    if removed := added.removed - added.erased:
        yield f"Removed texts, left out: {removed:,}. `alframe remove --restore` brings them back."
    if added.erased:
        yield f"Erased texts, left out: {added.erased:,}. To add them afresh, give their files to `remove --restore`."
    if added.repeated:
        yield f"Repeated texts, kept once: {added.repeated:,}"
    if added.revised:
        yield f"Earlier texts with passages in common, which take the new labels there: {added.revised:,}"
    for theirs, ours in added.renamed.items():
        yield f"The files' {theirs} is taken as {ours}."
    if added.labelled_words and (added.spans or not added.unknown):
        yield f"Labelled in the files: {added.labelled_words:,} words, with {added.spans.total():,} spans"
        absent = [name for name in project.labels.names if name not in (*added.spans, *added.unsought)]
        if project.task.spans and absent:
            yield f"Those words hold no {', '.join(absent)}, and the model will take that as true."
    if counts := [f"{added.facts[kind]:,} {kind}" for kind in ("attributes", "relations") if added.facts[kind]]:
        yield f"Also in the files: {' and '.join(counts)}"
        yield from topic_lines(project.topics)
    if added.facts["guesses"]:
        yield f"Guessed attributes, relations and identifiers, left out: {added.facts['guesses']:,}"
    if added.unsought:
        yield f"The files have no {', '.join(added.unsought)} at all, so they count as not labelled for it."
        yield "If they were checked for every label, add them again with --complete."
    if added.people:
        yield "Spans by each person: " + ", ".join(f"{name} {count:,}" for name, count in sorted(added.people.items()))
        if disputes := project.standing.dispute_count:
            yield f"Places where people differ: {disputes:,}. They are unknown until settled on the screen."
    for name, count in added.guesses.items():
        yield f"Guesses{f' by {name}' if name else ''}: {count:,} spans. They are suggestions, and count as no answer."
    if added.unknown:
        names = ",".join(sorted(added.unknown))
        yield f"Spans left out: {added.unknown.total():,}. To take them, add the files with --labels {names}"
