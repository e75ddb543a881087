"""alframe export"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import alframe
from alframe.cli.files import output_option, to_option
from alframe.cli.filling import project_argument
from alframe.cli.options import effort_options, labels_option, min_confidence_option, plugin_option
from alframe.waiting import working

if TYPE_CHECKING:
    from alframe.project.views.exports import Omissions


@click.command("export")
@project_argument
@output_option
@to_option
@click.option("--fill", is_flag=True, help="Have the model label what nobody has. Its spans are marked as guesses.")
@min_confidence_option
@effort_options
@click.option("--person", metavar="NAME", help="Write this person's own version.")
@labels_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even if the format leaves spans out.")
@plugin_option
def command(
    folder: Path,
    output: Path,
    to: str | None,
    fill: bool,
    min_confidence: float | None,
    thorough: bool,
    minutes: float | None,
    person: str | None,
    labels: list[str] | None,
    yes: bool,
    plugin_files: tuple[Path, ...],
) -> None:
    """Write a project's texts and labels to a file.

    What nobody has labelled stays unknown. A format that cannot say so gets only the fully labelled sentences, and
    you are told first what it would leave out.
    """
    from alframe.files.writing import suited_format
    from alframe.project import Project

    if min_confidence is not None and not fill:
        raise click.UsageError("--min-confidence is for the model's guesses. Give --fill too.")
    if (thorough or minutes) and not fill:
        raise click.UsageError("--thorough and --minutes are for the model's guesses. Give --fill too.")
    with Project.open(folder, alframe.Registry(plugin_files)) as project:
        to = suited_format(output, to, project.registry)
        if not (fill or labels) and to != "jsonl":
            with working("Checking the format"):
                omissions = project.preview(to, person)
            if omissions.spans_left_out and (omissions.unfinished or not omissions.error):
                click.echo(_warning(omissions, to), err=True)
                fill = not yes and sys.stdin.isatty() and _chooses_to_fill(omissions)
        with working("Exporting"):
            effort: dict[str, Any] = {"thorough": thorough, "minutes": minutes}
            project.export(output, to, fill, person=person, min_confidence=min_confidence, labels=labels, **effort)
        if not (fill or project.standing.settled.all()) and project.guesses():
            click.echo("Guesses are not answers, and were left out. With --fill, the model labels the rest.", err=True)


def _warning(omissions: "Omissions", format: str) -> str:
    lines = [
        f"The format {format!r} leaves out {omissions.spans_left_out:,} of the {omissions.spans:,} spans. "
        "JSON Lines (.jsonl) keeps them all."
    ]
    if omissions.unfinished:
        lines.append(
            f"Sentences that are labelled only in part: {len(omissions.unfinished):,}. Finish them from the Download "
            "view of `alframe annotate`, or give --fill to complete them with the model's guesses."
        )
    return "\n".join(lines)


def _chooses_to_fill(omissions: "Omissions") -> bool:
    ways = click.Choice(["write", *(["fill"] if omissions.unfinished else []), "stop"])
    way = click.prompt("Write it all the same?", "stop", type=ways, err=True)
    if way == "stop":
        raise click.Abort
    return bool(way == "fill")
