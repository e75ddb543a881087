"""alframe add"""

from pathlib import Path

import click

import alframe
from alframe.cli.filling import Filling, added_lines, filling_options, project_argument
from alframe.cli.options import plugin_option


@click.command("add")
@project_argument
@filling_options
@click.option("--task", metavar="NAME", help="Switch to this task, such as nested. No span is lost.")
@click.option("--split-again", is_flag=True, help="Split the texts into words afresh, as the answers suggest.")
@click.option("--splitter", metavar="NAME", help="Split them afresh with this splitter, such as spacy:de.")
@plugin_option
def command(
    folder: Path,
    filling: Filling,
    task: str | None,
    split_again: bool,
    splitter: str | None,
    plugin_files: tuple[Path, ...],
) -> None:
    """Add texts, labels, word lists or guesses to a project, or change how it works.

    A text that the project has is kept once. Earlier answers say nothing about a new label.
    """
    from alframe.project import Project
    from alframe.project.importing import add_staged, stage

    if not (filling or task or split_again or splitter):
        raise click.UsageError("Give files, or an option such as --labels, --words or --guesses.")
    with Project.open(folder, alframe.Registry(plugin_files)) as project:
        documents = filling.documents(task or project.task_name, project.registry)
        texts = {document.text for document in documents}
        earlier = [own for own in project.texts.documents if filling.guesses.files and own.text not in texts]
        labels = [*project.labels.names, *filling.labels]
        documents = filling.with_guesses([*earlier, *documents], labels, project.task_name, project.registry)
        guessed = [document for document in documents[: len(earlier)] if document.statements]
        documents = [*guessed, *documents[len(earlier) :]]
        staged = stage(project, documents)
        with project.changing():
            if task:
                project.set_task(task)
            lines = [*filling.change_settings(project), *([f"Task: {task}"] if task else [])]
            added = add_staged(project, staged, filling.person)
        project.refresh()
        added.repeated -= len(guessed)
        click.echo("\n".join([*lines, *(added_lines(project, added) if documents else ())]))
        if split_again or splitter:
            project.split_again(splitter)
            click.echo("Split again: {:,} sentences and {:,} words. Every answer is kept.".format(*project.layout.size))
