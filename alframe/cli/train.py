"""alframe train"""

from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.files import reading_options
from alframe.cli.options import found_task_option, labels_option, plugin_option, recipe_option
from alframe.waiting import working


@click.command("train")
@click.argument("sources", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="SOURCE...")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="MODEL",
    help="The model file to write.",
)
@click.option("--fast", is_flag=True, help="With an encoder recipe, save its student, which needs no encoder.")
@labels_option
@found_task_option
@recipe_option
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="The random seed.  [default: 0]")
@reading_options
@plugin_option
@click.pass_context
def command(
    context: click.Context, sources: tuple[Path, ...], output: Path, plugin_files: tuple[Path, ...], **options: Any
) -> None:
    """Train a model on labelled files, or on a project."""
    from alframe.project import Project

    registry = alframe.Registry(plugin_files)
    if any(map(Project.is_project, sources)):
        given = {name for name in options if context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT}
        if len(sources) > 1 or given - {"recipe", "fast"}:
            raise click.UsageError(
                "A project is trained on alone, with its own task and labels. Only --recipe and --fast apply."
            )
        alframe.check_output(output, [sources[0] / "cache"], registry, kind="model")
        with working("Training"), Project.open(sources[0], registry) as project:
            tagger = project.tagger(options["recipe"] if "recipe" in given else None, options["fast"])
    else:
        alframe.check_output(output, sources, registry, kind="model")
        with working("Training"):
            tagger = alframe.train(sources, registry=registry, **options)
    with working("Calibrating"):
        tagger.save(output)
    click.echo(f"Saved {output}, which tags {', '.join(tagger.labels)}.", err=True)
