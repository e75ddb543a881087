"""alframe add"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import alframe
from alframe.cli.filling import filling_options, project_argument
from alframe.cli.options import plugin_option

if TYPE_CHECKING:
    from alframe.project.filling import Filling


@click.command("add")
@project_argument
@filling_options
@click.option("--task", metavar="NAME", help="Switch to this task, such as nested. No span is lost.")
@click.option("--recipe", metavar="NAME", help="Switch to this recipe, or a TOML file.")
@click.option("--split-again", is_flag=True, help="Split the texts into words afresh, as the answers suggest.")
@click.option("--splitter", metavar="NAME", help="Split them afresh with this splitter, such as spacy:de.")
@plugin_option
def command(
    folder: Path, files: tuple[Path, ...], reading: dict[str, Any], filling: "Filling", plugin_files: tuple[Path, ...]
) -> None:
    """Add texts, labels, word lists or guesses to a project, or change how it works.

    A text that the project has is kept once. Earlier answers say nothing about a new label.
    """
    from alframe.project import Project
    from alframe.project.filling import Filling, add, read_sources

    unchanged = Filling(encoding=filling.encoding, person=filling.person, complete=filling.complete)
    if not files and filling == unchanged:
        raise click.UsageError("Give files, or an option such as --labels, --words or --guesses.")
    with Project.open(folder, alframe.Registry(plugin_files)) as project:
        task = filling.task or project.task_name
        documents = read_sources(folder, files, task, project.registry, filling.complete, **reading)
        click.echo("\n".join(add(project, documents, filling)))
