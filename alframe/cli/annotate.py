import sys
from contextlib import ExitStack
from pathlib import Path

import click

import alframe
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
@click.argument("folder", metavar="[PROJECT]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--projects",
    metavar="FOLDER",
    envvar="ALFRAME_PROJECTS",
    show_envvar=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the home page keeps projects.  [default: as last chosen there, or alframe in your Documents]",
)
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes any.  [default: the first free from 8570]")
@host_option
@token_option
@click.option("--recipe", metavar="NAME", help="Change the project's recipe to this name or TOML file.")
@click.option("--browser/--no-browser", default=None, help="Open the screen.  [default: when run in a terminal]")
@plugin_option
def command(
    folder: Path | None,
    projects: Path | None,
    port: int | None,
    host: str,
    token: str | None,
    recipe: str | None,
    browser: bool | None,
    plugin_files: tuple[Path, ...],
) -> None:
    """Label in your browser. With no PROJECT, it opens the home page, where you make projects and choose one."""
    import threading
    import webbrowser

    from alframe.project import Project
    from alframe.web import HomeServer, Server
    from alframe.web.home import usual_folder

    if recipe and not folder:
        raise click.UsageError("--recipe changes a project's recipe. Name the project too.")
    with ExitStack() as stack:
        server: Server | HomeServer
        if folder:
            with working("Opening the project"):
                project = stack.enter_context(Project.open(folder, alframe.Registry(plugin_files)))
            if recipe:
                project.set_recipe(recipe)
            server = Server(project, host, port, token)
        else:
            server = HomeServer(projects or usual_folder(), alframe.Registry(plugin_files), host, port, token)
        stack.enter_context(server)
        click.echo(f"The screen is at {server.url}")
        click.echo("Each answer is saved at once. Leave this window open. Ctrl-C stops the screen.", err=True)
        if sys.stdout.isatty() if browser is None else browser:
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        server.run()
