"""alframe init"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import alframe
from alframe.cli.filling import filling_options, project_argument
from alframe.cli.options import found_task_option, plugin_option, splitter_option

if TYPE_CHECKING:
    from alframe.project.filling import Filling


@click.command("init")
@project_argument
@filling_options
@found_task_option
@click.option("--recipe", metavar="NAME", help="A recipe's name, or a TOML file.  [default: the encoder]")
@splitter_option
@plugin_option
def command(
    folder: Path, files: tuple[Path, ...], reading: dict[str, Any], filling: "Filling", plugin_files: tuple[Path, ...]
) -> None:
    """Start a labelling project in the folder PROJECT.

    People's labels in the files count as taught, and a model's as suggestions. Without --labels, the project takes the
    labels that the files have. With no files, it waits for texts from `alframe add` or `alframe serve`.
    """
    from alframe.project.filling import create, read_sources

    registry, is_empty = alframe.Registry(plugin_files), not (files or filling.guess_files)
    documents = read_sources(folder, files, filling.task or "ner", registry, filling.complete, **reading)
    lines = create(folder, documents, filling, registry, allow_empty=is_empty)
    place = f'"{folder}"' if " " in str(folder) else folder
    lines.append(
        f"Next: alframe add {place} FILE, or alframe serve {place}" if is_empty else f"Next: alframe annotate {place}"
    )
    click.echo("\n".join(lines))
