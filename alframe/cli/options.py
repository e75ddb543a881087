"""The options that several commands share."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click


def _split_labels(context: click.Context, parameter: click.Parameter, value: str | None) -> list[str] | None:
    if value is None:
        return None
    labels = [label.strip() for label in value.split(",") if label.strip()]
    if not labels:
        raise click.BadParameter("name at least one label, as in PER,LOC.")
    return labels


def _check_encoding(context: click.Context, parameter: click.Parameter, value: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), value)
    except LookupError:
        raise click.BadParameter(f"{value!r} is not a text encoding. Try utf-8, utf-16, cp1252 or latin-1.") from None
    return value


task_option = click.option(
    "--task", default="ner", show_default=True, metavar="NAME", help="What is labelled: ner, nested, chunk or pos."
)
found_task_option = click.option(
    "--task", metavar="NAME", help="ner, nested, chunk, pos or a plugin's.  [default: ner, or nested if the files nest]"
)
min_confidence_option = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Give the spans with at least this chance of being right: more of them if it is low, fewer if it is high.",
)
thorough_option = click.option(
    "--thorough", is_flag=True, help="Have the encoder read every word, and not only those that the student doubts."
)
_minutes_option = click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    metavar="M",
    help="Have the encoder read no more than fits in this time.",
)
recipe_option = click.option(
    "--recipe", default="default", show_default=True, metavar="NAME", help="A recipe's name, or a TOML file."
)
splitter_option = click.option(
    "--splitter",
    metavar="NAME",
    help="What splits raw text: default, spaces, or spaCy's tokeniser, as in spacy:de.",
)
labels_option = click.option("--labels", metavar="A,B", callback=_split_labels, help="The labels, with commas between.")
encoding_option = click.option(
    "--encoding",
    default="utf-8",
    show_default=True,
    metavar="NAME",
    callback=_check_encoding,
    help="The encoding of the files to read.",
)
plugin_option = click.option(
    "--plugin",
    "plugin_files",
    multiple=True,
    metavar="FILE.py",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Run this Python file as a plugin. May be repeated.",
)


def effort_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """--thorough and --minutes, for a command that tags."""
    return thorough_option(_minutes_option(command))
