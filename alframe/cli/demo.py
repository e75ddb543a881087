"""alframe demo"""

from pathlib import Path

import click

from alframe.cli.report import FOLDER, show_report


@click.command()
@click.option(
    "--out",
    "-o",
    default="alframe-demo",
    show_default=True,
    metavar="DIR",
    type=FOLDER,
    help="For the runs and the report.",
)
def command(out: Path) -> None:
    """See active learning work, on a bundled sample.

    It compares the default strategy with two random ones, as `alframe simulate` would, and needs no network.
    """
    from alframe.simulation.demo import run_demo

    show_report(run_demo(out), out)
