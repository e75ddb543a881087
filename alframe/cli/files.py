"""The options of every command that reads or writes people's files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from alframe.cli.options import encoding_option

Command = TypeVar("Command", bound=Callable[..., Any])

files_argument = click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
output_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Where to write; - is stdout.",
)
to_option = click.option(
    "--to", metavar="FORMAT", help="The output's format, if its name does not tell. See `alframe plugins`."
)
_READING = (
    click.option("--from", "format", metavar="FORMAT", help="The input's format, if it is not recognised."),
    encoding_option,
    click.option(
        "--text-column",
        "text_columns",
        multiple=True,
        metavar="NAME",
        help="The column or field with the text or tokens, by name or number. Repeat it to join several.",
    ),
    click.option(
        "--label-column", metavar="NAME", help="The column, field or layer with the labels, by name or number."
    ),
    click.option("--id-column", metavar="NAME", help="The column or field that names each text."),
    click.option(
        "--tag-names",
        metavar="O,B-X,...",
        callback=lambda _, __, names: tuple(name.strip() for name in names.split(",")) if names else (),
        help="The names of numbered tags, from 0.",
    ),
    click.option(
        "--empty",
        type=click.Choice(["no-entities", "unlabelled"]),
        help="What a text with no spans means.  [default: unlabelled, in brat's, doccano's and INCEpTION's files]",
    ),
    click.option(
        "--checked", is_flag=True, help="Take the files' guesses as answers, since somebody has checked them."
    ),
    click.option("--skip-bad", is_flag=True, help="Go on without the files, and JSON's spans, that cannot be read."),
)


def reading_options(command: Command) -> Command:
    """The options that are named as the keywords of `alframe.read`."""
    for option in reversed(_READING):
        command = option(command)
    return command
