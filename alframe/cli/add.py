from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import alframe
from alframe.cli.files import reading_options
from alframe.cli.options import labels_option, plugin_option
from alframe.waiting import counted

if TYPE_CHECKING:
    from alframe import Document
    from alframe.project import Project


def _pairs(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    if not all("=" in value for value in values):
        raise click.BadParameter(f"write it as {parameter.metavar}.")
    return [(label.strip(), rest) for label, _, rest in (value.partition("=") for value in values)]


project_argument = click.argument("folder", metavar="PROJECT", type=click.Path(path_type=Path))
define_option = click.option(
    "--define",
    "definitions",
    multiple=True,
    metavar="LABEL=TEXT",
    callback=_pairs,
    help="What a label means, for the screen to show. May be repeated.",
)
words_option = click.option(
    "--words",
    "word_lists",
    multiple=True,
    metavar="LABEL=FILE",
    callback=_pairs,
    help="A file with an example on each line, for a label's first suggestions. May be repeated.",
)


@click.command("add")
@project_argument
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@labels_option
@define_option
@words_option
@reading_options
@plugin_option
def command(
    folder: Path,
    files: tuple[Path, ...],
    labels: list[str] | None,
    definitions: list[tuple[str, str]],
    word_lists: list[tuple[str, str]],
    plugin_files: tuple[Path, ...],
    **reading: Any,
) -> None:
    """Add texts, labels, definitions or word lists to a project.

    A text that the project has is kept once. Earlier answers say nothing about a new label.
    """
    from alframe.project import Project

    if not (files or labels or definitions or word_lists):
        raise click.UsageError("Give files, --labels, --define or --words.")
    with Project.open(folder, alframe.Registry(plugin_files)) as project:
        documents = read_all(project, files, reading) if files else []
        with project.changing():
            lines = fill(project, documents, labels or [], definitions, word_lists, reading["encoding"])
        click.echo("\n".join(lines))


def read_all(project: "Project", files: tuple[Path, ...], reading: dict[str, Any]) -> list["Document"]:
    documents = alframe.read_documents(files, project.task, registry=project.registry, **reading)
    return list(counted(documents, "Reading"))


def fill(
    project: "Project",
    documents: list["Document"],
    labels: list[str],
    definitions: list[tuple[str, str]],
    word_lists: list[tuple[str, str]],
    encoding: str,
) -> list[str]:
    """Put all this in the project, and return what to tell the user once it is kept."""
    from alframe.project.adding import TELLING_SPANS

    counts = Counter(span.label for document in documents for span in document.spans)
    if counts.total() >= TELLING_SPANS:  # labels that the files lack go last, so that they count as added later
        labels = sorted(labels, key=lambda label: label not in counts)
    project.add_labels(labels)
    for label, text in definitions:
        project.edit_label(label, definition=text)
    for label, path in word_lists:
        entries = alframe.InputFile(Path(path), path, encoding=encoding).lines()
        project.edit_label(label, words=[*project.labels.named(label).words, *entries])
    lines = [f"Labels: {', '.join(project.labels.names)}"]
    if not documents:
        return lines
    added = project.add(documents)
    lines.append(f"Texts added: {added.documents:,}, with {added.words:,} words")
    if added.repeated:
        lines.append(f"Repeated texts, kept once: {added.repeated:,}")
    if added.labelled_words:
        lines.append(f"Labelled in the files: {added.labelled_words:,} words, with {added.spans.total():,} spans")
        absent = [name for name in project.labels.names if name not in (*added.spans, *added.unsought)]
        if project.task.spans and absent:
            lines.append(f"Those words hold no {', '.join(absent)}, and the model will take that as true.")
        if project.task.spans and added.unsought:
            lines.append(f"The files have no {', '.join(added.unsought)} at all, so they count as not labelled for it.")
    if added.unknown:
        names = ",".join(sorted(added.unknown))
        lines.append(f"Spans left out: {added.unknown.total():,}. To take them, add the files with --labels {names}")
    if added.misfits:
        lines.append(f"Spans left out because they do not fit the project's words: {added.misfits:,}")
    return lines
