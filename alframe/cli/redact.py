"""alframe redact"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.files import reading_options
from alframe.cli.options import labels_option, plugin_option
from alframe.waiting import working

SHOWN = 10  # doubts, and columns
PATH = click.Path(path_type=Path)
recall_option = click.option(
    "--recall",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.98,
    show_default=True,
    metavar="SHARE",
    help="The share of the names that redaction aims to cover wholly.",
)


@click.command("redact")
@click.argument("model", type=PATH, metavar="MODEL|PROJECT")
@click.argument("files", nargs=-1, type=PATH, metavar="FILE...")
@click.option("-o", "--output", required=True, type=PATH, metavar="FOLDER", help="A new folder for the copies.")
@labels_option
@recall_option
@click.option("--always", multiple=True, type=PATH, metavar="FILE", help="Names to remove everywhere. May be repeated.")
@click.option("--never", multiple=True, type=PATH, metavar="FILE", help="Names to leave in. May be repeated.")
@click.option("--pseudonyms", is_flag=True, help="Give each entity one number in all the copies, as in [PER 3].")
@click.option("--key", type=PATH, metavar="FILE.csv", help="Use pseudonyms, and write their real names to this file.")
@click.option("--keep", multiple=True, metavar="NAME", help="Copy this column or field too. May be repeated.")
@click.option("--number-files", is_flag=True, help="Call the copies 1.txt, 2.txt and so on.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="How many processes.  [default: one for each core]")
@reading_options
@plugin_option
def command(model: Path, files: tuple[Path, ...], output: Path, plugin_files: tuple[Path, ...], **options: Any) -> None:
    """Write copies of files with the names taken out, and say how many are likely left.

    A project covers all that people have marked, and with no FILE it copies its own texts. With --labels, it leaves
    its other labels in. This finds names: it does not make a text anonymous in law.
    """
    registry = alframe.Registry(plugin_files)
    for name in ("always", "never"):
        options[name] = [entry for path in options[name] for entry in alframe.read_words(path, options["encoding"])]
    if model.is_dir():
        from alframe.project import Project, redact

        with Project.open(model, registry) as project, working("Training and redacting"):
            done = redact(project, files, output, **options)
    elif options.pop("labels") is not None:
        raise click.UsageError("A model takes out all its labels. For --labels, name its project.")
    elif files:
        done = alframe.redact(model, files, output, registry=registry, **options)
    else:
        raise click.UsageError("Name a model and then the files to redact, or name a project.")
    click.echo(
        "\n".join(map(printable, _lines(done, output, bool(files) and not options["number_files"], options["key"])))
    )


def _lines(done: "alframe.Redaction", output: Path, has_names: bool, key: Path | None) -> Iterator[str]:
    yield f"Copies in {output}: {len(done.files):,}. Texts: {done.texts:,}."
    yield f"Removed: {', '.join(f'{label} {count:,}' for label, count in done.removed.items()) or 'nothing'}."
    if done.left_out:
        more = ", ..." * (len(done.left_out) > SHOWN)
        yield f"Left out, since they may hold names (see --keep): {', '.join(done.left_out[:SHOWN])}{more}."
    if has_names:
        yield f"File names from which a name was taken: {done.renamed:,}. Look over the rest, or give --number-files."
    if key:
        yield f"The real names are in {key}. Do not share it."
    yield from ("", *done.estimate.lines())
    if done.doubts:
        yield from ("", "The most doubtful words that were left in. List any that are names for --always.")
    for doubt in done.doubts[:SHOWN]:
        yield f'{doubt.chance:7.2%}  "{doubt.text}" in {doubt.file}: {doubt.context}'


def printable(line: str) -> str:
    """Users' text must not carry escape codes to the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
