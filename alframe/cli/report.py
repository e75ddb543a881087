"""alframe report"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from alframe.simulation import Run

FOLDER = click.Path(file_okay=False, path_type=Path)


def show_report(runs: "list[Run]", out: Path, baseline: str | None = None, by: str | None = None) -> None:
    from alframe.simulation import text_report, write_report

    click.echo(f"{text_report(runs, baseline, by)}\n\nReport: {write_report(runs, out, baseline, by)}")


@click.command()
@click.argument("folders", nargs=-1, required=True, metavar="DIR...", type=click.Path(path_type=Path))
@click.option("--out", "-o", metavar="DIR", type=FOLDER, help="Needed with several folders.")
@click.option(
    "--baseline", metavar="NAME", help="The strategy or method to compare with.  [default: random, or the first]"
)
@click.option("--by", type=click.Choice(["words", "minutes"]), help="What the curves go by.  [default: as the budget]")
def command(folders: tuple[Path, ...], out: Path | None, baseline: str | None, by: str | None) -> None:
    """Rebuild one report from stored simulations.

    Each DIR is a folder that `alframe simulate` wrote. Nothing is run, and the corpora are not needed.
    """
    from alframe.simulation import load_runs

    if out is None and len(folders) > 1:
        raise click.UsageError("Give --out, the folder for the joint report.")
    show_report(load_runs(*folders), out or folders[0], baseline, by)
