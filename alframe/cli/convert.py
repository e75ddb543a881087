"""alframe convert"""

from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.files import files_argument, output_option, reading_options, to_option
from alframe.cli.options import plugin_option, task_option


@click.command("convert")
@files_argument
@output_option
@to_option
@task_option
@click.option("--fill", type=click.Path(path_type=Path), metavar="MODEL", help="Let this model label what is unknown.")
@reading_options
@plugin_option
def command(
    files: tuple[Path, ...],
    output: Path,
    to: str | None,
    task: str,
    fill: Path | None,
    plugin_files: tuple[Path, ...],
    **reading: Any,
) -> None:
    """Write files in another format.

    Whatever the format cannot hold is counted on stderr. A format that cannot say "unknown" gets only the fully
    labelled sentences, unless --fill is given.
    """
    registry = alframe.Registry(plugin_files)
    if fill:
        alframe.predict(fill, files, output, to, fill=True, registry=registry, **reading)
    else:
        alframe.convert(files, output, to, task, registry=registry, **reading)
