from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.add import define_option, fill, project_argument, read_all, words_option
from alframe.cli.files import files_argument, reading_options
from alframe.cli.options import labels_option, plugin_option, task_option


@click.command("init")
@project_argument
@files_argument
@labels_option
@task_option
@click.option("--recipe", metavar="NAME", help="A recipe's name, or a TOML file.  [default: the best installed]")
@define_option
@words_option
@reading_options
@plugin_option
def command(
    folder: Path,
    files: tuple[Path, ...],
    labels: list[str] | None,
    task: str,
    recipe: str | None,
    definitions: list[tuple[str, str]],
    word_lists: list[tuple[str, str]],
    plugin_files: tuple[Path, ...],
    **reading: Any,
) -> None:
    """Start a labelling project in the folder PROJECT.

    Labels in the files count as taught. Without --labels, the project takes the labels that the files have.
    """
    from alframe.project import Project
    from alframe.project.recipes import best_recipe

    registry = alframe.Registry(plugin_files)
    with Project.creating(folder, task, registry) as project:
        project.set_recipe(recipe or "default")
        documents = read_all(project, files, reading)
        labels = labels or sorted({span.label for document in documents for span in document.spans})
        lines = fill(project, documents, labels, definitions, word_lists, reading["encoding"])
        if not recipe:
            project.set_recipe(best_recipe(registry, project.pool, task))
        lines.append(f"Recipe: {project.recipe_name}. To change it, give `alframe annotate` another with --recipe.")
        if not recipe and project.recipe_name == "default":
            lines.append("With the extra named 'encoder' installed, the recipe 'encoder' learns from fewer labels.")
        elif not recipe:
            lines.append("It downloads a language model once, in the background. The recipe 'default' needs none.")
    place = f'"{folder}"' if " " in str(folder) else folder
    click.echo("\n".join([*lines, f"Next: alframe annotate {place}"]))
