from pathlib import Path

import click

import alframe
from alframe.cli.add import project_argument
from alframe.cli.files import output_option, to_option
from alframe.cli.options import plugin_option
from alframe.waiting import working


@click.command("export")
@project_argument
@output_option
@to_option
@click.option("--fill", is_flag=True, help="Have the model label what nobody has.")
@plugin_option
def command(folder: Path, output: Path, to: str | None, fill: bool, plugin_files: tuple[Path, ...]) -> None:
    """Write a project's texts and labels to a file.

    What nobody has labelled stays unknown. A format that cannot say so gets only the fully labelled sentences.
    """
    from alframe.project import Project

    with working("Exporting"), Project.open(folder, alframe.Registry(plugin_files)) as project:
        project.export(output, to, fill)
