"""alframe init"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

import alframe
from alframe.cli.filling import Filling, added_lines, filling_options, project_argument, read_texts
from alframe.cli.options import found_task_option, plugin_option, splitter_option

if TYPE_CHECKING:
    from alframe.project import Project


@click.command("init")
@project_argument
@filling_options
@found_task_option
@click.option("--recipe", metavar="NAME", help="A recipe's name, or a TOML file.  [default: the encoder]")
@splitter_option
@plugin_option
def command(
    folder: Path,
    filling: Filling,
    task: str | None,
    recipe: str | None,
    splitter: str | None,
    plugin_files: tuple[Path, ...],
) -> None:
    """Start a labelling project in the folder PROJECT.

    People's labels in the files count as taught, and a model's as suggestions. Without --labels, the project takes the
    labels that the files have. With no files, it waits for texts from `alframe add` or `alframe serve`.
    """
    from alframe.jobs import suited_task
    from alframe.project import Project
    from alframe.project.intake.importing import add_staged, stage
    from alframe.project.recipes import best_recipe

    registry, is_empty = alframe.Registry(plugin_files), not (filling.files or filling.guesses.files)
    with Project.creating(folder, task or "ner", registry, allow_empty=is_empty) as project:
        project.set_recipe(recipe or "default")
        if splitter:
            project.split_again(splitter)
        documents = read_texts(project, filling.files, project.task_name, filling.reading, filling.complete)
        if filling.guesses.files:
            given = list(documents)
            documents = iter(filling.with_guesses(given, _own_labels(filling, given), project.task_name, registry))
        staged = stage(project, documents)
        labels = _own_labels(filling, staged.given) or filling.labels_for(staged.given)
        lines = list(filling._replace(labels=labels).change_settings(project))
        if staged.given:
            added = add_staged(project, staged, filling.person, filling.complete)
            project.refresh()
            lines += added_lines(project, added)
        if not task:
            project.set_task(suited_task(project.standing.flat_spans(project.standing.spans)))
        if not recipe:
            project.set_recipe(best_recipe(registry, project.pool, project.task_name), optional=True)
        lines += _recipe_lines(project)
    place = f'"{folder}"' if " " in str(folder) else folder
    lines.append(
        f"Next: alframe add {place} FILE, or alframe serve {place}" if is_empty else f"Next: alframe annotate {place}"
    )
    click.echo("\n".join(lines))


def _own_labels(filling: Filling, documents: Sequence["alframe.Document"]) -> list[str]:
    """Where people have labelled the files, guesses bring no labels of their own."""
    answers = [document.answered() for document in documents if document.said()]
    return filling.labels_for(answers) if any(own.spans or own.disputes for own in answers) else filling.labels


def _recipe_lines(project: "Project") -> Iterator[str]:
    registry = project.registry
    yield f"Recipe: {project.recipe_name}. To change it, give `alframe add` another with --recipe."
    features = alframe.load_recipe(registry, project.settings["recipe"], project.task_name).features
    if downloads := [
        line for spec in features for line in getattr(registry.create("features", spec), "downloads", list)()
    ]:
        yield f"It will download {' and '.join(downloads)}, once. You can label meanwhile, and offline too."
