"""alframe add"""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

import alframe
from alframe.cli.filling import Filling, added_lines, filling_options, project_argument, read_texts
from alframe.cli.options import plugin_option

if TYPE_CHECKING:
    from alframe.project import Project


@click.command("add")
@project_argument
@filling_options
@click.option("--task", metavar="NAME", help="Switch to this task, such as nested. No span is lost.")
@click.option("--recipe", metavar="NAME", help="Switch to this recipe, or a TOML file.")
@click.option("--split-again", is_flag=True, help="Split the texts into words afresh, as the answers suggest.")
@click.option("--splitter", metavar="NAME", help="Split them afresh with this splitter, such as spacy:de.")
@plugin_option
def command(
    folder: Path,
    filling: Filling,
    task: str | None,
    recipe: str | None,
    split_again: bool,
    splitter: str | None,
    plugin_files: tuple[Path, ...],
) -> None:
    """Add texts, labels, word lists or guesses to a project, or change how it works.

    A text that the project has is kept once. Earlier answers say nothing about a new label.
    """
    from alframe.project import Project
    from alframe.project.intake.importing import add_staged, stage

    if not (filling or task or recipe or split_again or splitter):
        raise click.UsageError("Give files, or an option such as --labels, --words or --guesses.")
    with Project.open(folder, alframe.Registry(plugin_files)) as project:
        given = read_texts(project, filling.files, task or project.task_name, filling.reading, filling.complete)
        earlier, documents = _with_guesses(project, filling, given)
        staged = stage(project, chain(earlier, documents))
        if not project.labels.active:
            filling = filling._replace(labels=filling.labels_for(staged.given))
        with project.acting(), project.changing():
            if task:
                project.set_task(task)
            if recipe:
                project.set_recipe(recipe)
            lines = list(filling.change_settings(project))
            added = add_staged(project, staged, filling.person, filling.complete)
            if split_again or splitter:
                project.split_again(splitter)
        project.refresh()
        added.repeated -= len(earlier)  # nobody gave those again
        lines += [f"{what}: {name}" for what, name in (("Task", task), ("Recipe", recipe)) if name]
        if staged.given:
            lines += added_lines(project, added)
        if split_again or splitter:
            _, sentences, words = project.size
            lines.append(f"Split again: {sentences:,} sentences and {words:,} words. Every answer is kept.")
    click.echo("\n".join(lines))


def _with_guesses(
    project: "Project", filling: Filling, given: Iterable["alframe.Document"]
) -> tuple[list["alframe.Document"], Iterable["alframe.Document"]]:
    """With what the files of guesses say: the project's own texts that they speak of, and the texts that were given."""
    if not filling.guesses.files:
        return [], given
    given = list(given)
    texts = {document.text for document in given}
    own = [document for _, document in project.present() if document.text not in texts]
    labels = [*project.labels.names, *filling.labels]
    documents = filling.with_guesses([*own, *given], labels, project.task_name, project.registry)
    return [document for document in documents[: len(own)] if document.statements], documents[len(own) :]
