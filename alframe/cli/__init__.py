"""The `alframe` command. Each subcommand is a thin shell over an importable function.

A command's module imports heavy libraries inside the command, so that `--help` stays quick.
"""

import importlib
import io
import sys
from typing import Any

import click

import alframe
from alframe.errors import choices

# Each has a module of its name, which holds it as `command`.
COMMANDS = (
    *("demo", "sample", "init", "add", "remove", "labels", "guess", "annotate", "status", "export", "agree"),
    *("train", "predict", "redact", "evaluate", "serve", "convert", "simulate", "report", "plugins"),
)


class _Commands(click.Group):
    def main(self, *given: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):  # redirected output on Windows cannot hold most scripts
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*given, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"alframe.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"There is no command {args[0]!r}. {choices(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except alframe.AlframeError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of our output has gone
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(alframe.__version__, prog_name="alframe")
def main() -> None:
    """Train a tagger for entities, chunks or parts of speech from few labels."""
