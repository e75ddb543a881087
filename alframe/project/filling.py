"""Making a project from files, and adding to one. The commands and the screen both go through here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from attrs import Factory, evolve, frozen

from alframe.facts.topics import Topic
from alframe.files.guess_files import read_guesses
from alframe.files.reading import read_documents
from alframe.framework.recipes import load_recipe
from alframe.framework.registry import Registry
from alframe.jobs.training import suited_task
from alframe.project.intake.importing import Added, add_staged, stage
from alframe.project.project import Project
from alframe.project.recipes import best_recipe
from alframe.project.views.exports import labelled_documents
from alframe.text.documents import Document
from alframe.text.names import name_key
from alframe.waiting import counted


@frozen(kw_only=True)
class Filling:
    """All that goes into a project with its texts. What is left empty stays as it is."""

    labels: Sequence[str] = ()
    definitions: Sequence[tuple[str, str]] = ()
    topics: Sequence[Topic] = ()
    words: Mapping[str, Sequence[str]] = Factory(dict)
    patterns: Mapping[str, Sequence[str]] = Factory(dict)
    guess_files: Sequence[Path] = ()
    mapping: Mapping[str, str] = Factory(dict)  # from the labels of those files to the project's
    encoding: str = "utf-8"  # of those files
    person: str | None = None  # who gave the texts' labels
    complete: bool = False  # whether the texts were checked for every label
    team: Mapping[str, Any] = Factory(dict)
    strategy: str | None = None
    task: str | None = None
    recipe: str | None = None
    splitter: str | None = None
    split_again: bool = False


def read_texts(
    paths: Sequence[Path], task: str, registry: Registry, complete: bool = False, **reading: Any
) -> Iterator[Document]:
    """The texts of files, as a project takes them. `reading` is the options of `read_documents`."""
    return counted(read_documents(paths, task, registry=registry, own_labels=not complete, **reading), "Reading")


def read_sources(
    folder: Path, paths: Sequence[Path], task: str, registry: Registry, complete: bool = False, **reading: Any
) -> Iterator[Document]:
    """For the project in `folder`: the texts of the files, and then of any other projects that are named among them."""
    others = [path for path in paths if Project.is_project(path) and not path.samefile(folder)]
    if files := [path for path in paths if path not in others]:
        yield from read_texts(files, task, registry, complete, **reading)
    for path in others:
        with Project.open(path, registry) as other:
            yield from labelled_documents(other, None, None)


def create(
    folder: Path, documents: Iterable[Document], filling: Filling, registry: Registry, allow_empty: bool = False
) -> list[str]:
    """Make a project, all or nothing, and say what is in it. The task, recipe and labels suit the texts by default."""
    with Project.creating(folder, filling.task or "ner", registry, allow_empty) as project:
        project.set_recipe(filling.recipe or "default")
        if filling.splitter:
            project.split_again(filling.splitter)
        if filling.guess_files:
            given = list(documents)
            documents = _with_guesses(project, filling, given, _answered_labels(filling, given))
        staged = stage(project, documents)
        labels = _answered_labels(filling, staged.given) or _labels_for(filling, staged.given)
        lines = _change_settings(project, evolve(filling, labels=labels))
        if staged.given:
            added = add_staged(project, staged, filling.person, filling.complete)
            project.refresh()
            lines += _added_lines(project, added)
        if not filling.task:
            project.set_task(suited_task(project.standing.flat_spans(project.standing.spans)))
        if not filling.recipe:
            project.set_recipe(best_recipe(registry, project.pool, project.task_name), optional=True)
        return [*lines, *_recipe_lines(project)]


def add(project: Project, documents: Iterable[Document], filling: Filling, actor: str = "") -> list[str]:
    """Add to a project as one action of the `actor`, and say what came of it."""
    earlier: list[Document] = []  # the project's own texts that the guesses speak of
    if filling.guess_files:
        given = list(documents)
        texts = {document.text for document in given}
        stored = [document for _, document in project.present() if document.text not in texts]
        guessed = _with_guesses(project, filling, [*stored, *given], [*project.labels.names, *filling.labels])
        earlier, documents = [each for each in guessed[: len(stored)] if each.statements], guessed[len(stored) :]
    staged = stage(project, chain(earlier, documents))
    if not project.labels.active:
        filling = evolve(filling, labels=_labels_for(filling, staged.given))
    is_split = filling.split_again or filling.splitter
    with project.acting(actor), project.changing():
        if filling.task:
            project.set_task(filling.task)
        if filling.recipe:
            project.set_recipe(filling.recipe)
        lines = _change_settings(project, filling)
        added = add_staged(project, staged, filling.person, filling.complete)
        if is_split:
            project.split_again(filling.splitter)
    project.refresh()
    added.repeated -= len(earlier)  # nobody gave those again
    lines += [f"{what}: {name}" for what, name in (("Task", filling.task), ("Recipe", filling.recipe)) if name]
    if staged.given:
        lines += _added_lines(project, added)
    if is_split:
        _, sentences, words = project.size
        lines.append(f"Split again: {sentences:,} sentences and {words:,} words. Every answer is kept.")
    return lines


def _labels_for(filling: Filling, documents: Iterable[Document]) -> Sequence[str]:
    """For a project that has none: the labels that were named, or else those of the files, lists and patterns."""
    found = {span[2] for document in documents for said in document.said() for span in said.spans}
    related = (label for topic in filling.topics for group in topic.labels for label in group)
    return filling.labels or sorted({*found, *filling.words, *filling.patterns} or {*related})


def _answered_labels(filling: Filling, documents: Sequence[Document]) -> Sequence[str]:
    """Where people have labelled the files, guesses bring no labels of their own."""
    answers = [document.answered() for document in documents if document.said()]
    return _labels_for(filling, answers) if any(each.spans or each.disputes for each in answers) else filling.labels


def _with_guesses(
    project: Project, filling: Filling, documents: list[Document], labels: Sequence[str]
) -> list[Document]:
    """The documents with what the files of guesses say about them, and then those files' other texts."""
    reading: dict[str, Any] = {"encoding": filling.encoding, "registry": project.registry}
    return read_guesses(filling.guess_files, documents, project.task_name, labels or None, filling.mapping, **reading)


def _merged(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Two word lists as one. The new one's identifier for a name corrects the old one's."""
    identified = {name_key(entry.partition("\t")[0]) for entry in new if "\t" in entry}
    return [*(entry for entry in old if not identified or name_key(entry.partition("\t")[0]) not in identified), *new]


def _change_settings(project: Project, filling: Filling) -> list[str]:
    with project.changing():
        project.add_labels(filling.labels)
        project.add_topics(filling.topics)
        for label, text in filling.definitions:
            project.edit_label(label, definition=text)
        for label, entries in filling.words.items():
            project.edit_label(label, words=_merged(project.labels.words(label), entries))
        for label, patterns in filling.patterns.items():
            project.edit_label(label, patterns=[*project.labels.patterns(label), *patterns])
        if filling.strategy:
            project.set_strategy(filling.strategy)
        project.set_team(**filling.team)
    return [
        f"Labels: {', '.join(project.labels.names) or 'none yet'}",
        *topic_lines(project.topics if filling.topics else ()),
        *(f"Word list for {label}: {len(project.labels.words(label)):,} entries" for label in filling.words),
        *([team_line(project.settings)] if filling.team else ()),
    ]


def _recipe_lines(project: Project) -> Iterator[str]:
    registry = project.registry
    yield f"Recipe: {project.recipe_name}. To change it, give `alframe add` another with --recipe."
    features = load_recipe(registry, project.settings["recipe"], project.task_name).features
    if downloads := [
        line for spec in features for line in getattr(registry.create("features", spec), "downloads", list)()
    ]:
        yield f"It will download {' and '.join(downloads)}, once. You can label meanwhile, and offline too."


def topic_lines(topics: Iterable[Topic]) -> Iterator[str]:
    return (f"{topic.kind.capitalize()} {topic.name}: {topic.in_words()}" for topic in topics)


def team_line(settings: dict[str, Any]) -> str:
    unit = "documents" if settings["whole_documents"] else "sentences"
    work = "People get whole documents in turn." if settings["whole_documents"] else "People get the model's questions."
    shared = f" {100 * settings['overlap']:.3g}% of the {unit} go to {settings['readers']} people, blind."
    return work + (shared if settings["overlap"] else "")


def _added_lines(project: Project, added: Added) -> Iterator[str]:
    yield f"Texts added: {added.documents:,}, with {added.words:,} words"
    if removed := added.removed - added.erased:
        yield f"Removed texts, left out: {removed:,}. History brings them back (or `alframe remove --restore`)."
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
    for label, count in sorted(added.unknown_guesses.items()):
        yield f"Guesses left out for their label {label!r}: {count:,}"
    if added.unknown:
        names = ",".join(sorted(added.unknown))
        yield f"Spans left out: {added.unknown.total():,}. To take them, add the files with --labels {names}"
