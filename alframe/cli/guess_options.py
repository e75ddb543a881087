"""The options with which `init`, `add`, `train` and `simulate` take word lists, patterns and files of guesses."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

import alframe


class GivenGuesses(NamedTuple):
    files: Sequence[Path]
    word_files: Sequence[Path]
    words: dict[str, list[str]]
    patterns: dict[str, list[str]]
    mapping: dict[str, str]

    def __bool__(self) -> bool:
        return bool(self.files or self.word_files or self.patterns)

    @property
    def paths(self) -> list[Path]:
        return [*self.files, *self.word_files]


def pairs(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    """The callback of an option that is written NAME=VALUE."""
    split = [(name.strip(), value) for name, _, value in (value.partition("=") for value in values)]
    if not all(name and value for name, value in split):
        raise click.BadParameter(f"write it as {parameter.metavar}.")
    return split


map_option = click.option(
    "--map",
    "mapping",
    multiple=True,
    metavar="THEIRS=OURS",
    callback=lambda *given: {theirs: ours.strip() for theirs, ours in pairs(*given)},
    help="Rename a label of the guesses, as in PERSON=PER. May be repeated.",
)
_OPTIONS = (
    click.option(
        "--guesses",
        "guess_files",
        multiple=True,
        metavar="FILE",
        type=click.Path(path_type=Path),
        help="Another tool's predictions, in any format, to learn from as guesses. May be repeated.",
    ),
    click.option(
        "--words",
        "word_files",
        multiple=True,
        metavar="LABEL=FILE",
        help="A label's names, as text, a table, OBO or spaCy's patterns. A file with labels needs no LABEL=.",
    ),
    click.option(
        "--pattern",
        "patterns",
        multiple=True,
        metavar="LABEL=REGEX",
        callback=pairs,
        help="A regular expression that finds a label's spans. May be repeated.",
    ),
    map_option,
)


def guess_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options, and gives them to the command as one argument, `given`."""

    @wraps(command)
    def gathering(
        *arguments: Any,
        guess_files: tuple[Path, ...],
        word_files: tuple[str, ...],
        patterns: list[tuple[str, str]],
        mapping: dict[str, str],
        **options: Any,
    ) -> Any:
        from alframe.files.word_lists import lists_by_label

        if mapping and not guess_files:
            raise click.UsageError("--map renames the labels of --guesses. Give that too.")
        by_label: dict[str, list[str]] = {}
        for label, pattern in patterns:
            alframe.compile_pattern(pattern)
            by_label.setdefault(label, []).append(pattern)
        named = (value.split("=", 1) if "=" in value else ("", value) for value in word_files)
        files = [(label.strip(), Path(path).expanduser()) for label, path in named]  # a shell leaves ~ after = alone
        lists = lists_by_label(files, options["encoding"], options.get("labels"))
        given = GivenGuesses(guess_files, [path for _, path in files], lists, by_label, mapping)
        return command(*arguments, given=given, **options)

    for option in reversed(_OPTIONS):
        gathering = option(gathering)
    return gathering
