"""alframe serve"""

from contextlib import ExitStack
from pathlib import Path

import click

import alframe
from alframe.cli.annotate import host_option, token_option
from alframe.cli.options import plugin_option, thorough_option
from alframe.waiting import working


@click.command("serve")
@click.argument("source", type=click.Path(path_type=Path), metavar="MODEL|PROJECT")
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes any.  [default: the first free from 9090]")
@host_option
@token_option
@click.option(
    "--label-studio",
    metavar="URL",
    help="Label Studio's address, so that a project can catch up with it and order its tasks. "
    "Its token is taken from LABEL_STUDIO_API_KEY.",
)
@thorough_option
@plugin_option
def command(
    source: Path,
    port: int | None,
    host: str,
    token: str | None,
    label_studio: str | None,
    thorough: bool,
    plugin_files: tuple[Path, ...],
) -> None:
    """Tag over HTTP, and be a back end for Label Studio or INCEpTION.

    A project also learns from what people label in those tools.
    """
    from alframe.serving.server import serving

    with ExitStack() as stack:
        with working("Starting"):
            registry = alframe.Registry(plugin_files)
            server = stack.enter_context(serving(source, host, port, token, label_studio, registry, thorough))
        click.echo(f"alframe is at {server.url}")
        address = server.url.partition("?")[0]
        secret = f"{server.token}/" if server.token else ""
        click.echo(f"  Programs      POST {address}tag", err=True)
        click.echo(f"  Label Studio  {address}{secret}label-studio", err=True)
        click.echo(f"  INCEpTION     {address}{secret}inception", err=True)
        click.echo("Ctrl-C stops the server.", err=True)
        server.run()
