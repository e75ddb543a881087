import sys
from pathlib import Path

import click

import alframe
from alframe.cli.filling import project_argument
from alframe.cli.options import plugin_option
from alframe.waiting import working

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
token_option = click.option(
    "--token",
    envvar="ALFRAME_TOKEN",
    show_envvar=True,
    help="The secret that lets people in: 16 or more letters and digits. "
    "Beyond this machine there is always one; by default, a new one.",
)


@click.command("annotate")
@project_argument
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes any.  [default: the first free from 8570]")
@host_option
@token_option
@click.option("--recipe", metavar="NAME", help="Change the project's recipe to this name or TOML file.")
@click.option("--browser/--no-browser", default=None, help="Open the screen.  [default: when run in a terminal]")
@plugin_option
def command(
    folder: Path,
    port: int | None,
    host: str,
    token: str | None,
    recipe: str | None,
    browser: bool | None,
    plugin_files: tuple[Path, ...],
) -> None:
    """Label a project's texts in your browser."""
    import threading
    import webbrowser

    from alframe.project import Project
    from alframe.web import Server

    with working("Opening the project"):
        project = Project.open(folder, alframe.Registry(plugin_files))
    with project:
        if recipe:
            project.set_recipe(recipe)
        with Server(project, host, port, token) as server:
            click.echo(f"The screen is at {server.url}")
            click.echo("Each answer is saved at once. Ctrl-C stops the screen.", err=True)
            if sys.stdout.isatty() if browser is None else browser:
                threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
            server.run()
