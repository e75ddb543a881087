"""alframe plugins"""

import json
from itertools import groupby
from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.options import plugin_option


@click.command("plugins")
@plugin_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, with an object for each name.")
def command(plugin_files: tuple[Path, ...], as_json: bool) -> None:
    """List the plugins, with their options. Any that failed to load or that clash are named on stderr."""
    registry = alframe.Registry(plugin_files)
    rows = [entry.describe() for entry in registry.entries()]
    click.echo(json.dumps(rows, indent=2) if as_json else _listing(rows))
    for failure in registry.failure_messages():
        click.echo(f"Warning: {failure}", err=True)
    if clashes := registry.clash_messages():
        raise click.ClickException("\n".join(clashes))


def _listing(rows: list[dict[str, Any]]) -> str:
    width, lines = max((len(row["name"]) for row in rows), default=0), []
    for kind, group in groupby(rows, lambda row: row["kind"]):
        lines += ["", kind]
        for row in group:
            lines.append(f"  {row['name']:{width}}  [{row['distribution']}] {row['help']}".rstrip())
            if row["options"]:
                lines.append(f"  {'':{width}}  options: {', '.join(map(_option, row['options']))}")
    return "\n".join(lines[1:])


def _option(option: dict[str, Any]) -> str:
    if option["required"]:
        return f"{option['name']} (required)"
    return option["name"] if option["default"] is None else f"{option['name']}={json.dumps(option['default'])}"
