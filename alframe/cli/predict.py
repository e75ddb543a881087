"""alframe predict"""

from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.files import files_argument, output_option, reading_options, to_option
from alframe.cli.options import effort_options, min_confidence_option, plugin_option


@click.command("predict")
@click.argument("model", type=click.Path(path_type=Path))
@files_argument
@output_option
@to_option
@click.option("--fill", is_flag=True, help="Keep the files' own labels, and tag only what they leave unknown.")
@min_confidence_option
@effort_options
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="How many processes.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@reading_options
@plugin_option
def command(model: Path, files: tuple[Path, ...], output: Path, plugin_files: tuple[Path, ...], **options: Any) -> None:
    """Tag files with a model."""
    alframe.predict(model, files, output, registry=alframe.Registry(plugin_files), **options)
