"""alframe train"""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import alframe
from alframe.cli.files import reading_options
from alframe.cli.guess_options import GivenGuesses, guess_options
from alframe.cli.options import found_task_option, labels_option, plugin_option, recipe_option, splitter_option
from alframe.limits import MAX_POLISH_MINUTES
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
@click.option("--polish", is_flag=True, help="With an encoder recipe, polish the model for longer.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, MAX_POLISH_MINUTES, min_open=True),
    default=10,
    show_default=True,
    metavar="N",
    help="How long to polish at most. It implies --polish.",
)
@labels_option
@found_task_option
@recipe_option
@splitter_option
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="The random seed.  [default: 0]")
@guess_options
@reading_options
@plugin_option
@click.pass_context
def command(
    context: click.Context,
    sources: tuple[Path, ...],
    output: Path,
    polish: bool,
    minutes: float,
    given: GivenGuesses,
    plugin_files: tuple[Path, ...],
    **options: Any,
) -> None:
    """Train a model on labelled files, on texts with guesses, or on a project."""
    from alframe.files.writing import check_output
    from alframe.project import Project

    stated = {name for name in context.params if context.get_parameter_source(name) != ParameterSource.DEFAULT}
    polish = polish or "minutes" in stated
    registry = alframe.Registry(plugin_files)
    if any(map(Project.is_project, sources)):
        if given:
            raise click.UsageError(f"A project keeps its guesses. Give them to `alframe add {sources[0]}`, then train.")
        if len(sources) > 1 or stated & options.keys() - {"recipe", "fast"}:
            raise click.UsageError(
                "A project is trained on alone, with its own task and labels. Only --recipe, --polish and --fast apply."
            )
        check_output(output, [sources[0] / "cache"], registry, kind="model")
        with working("Training"), Project.open(sources[0], registry) as project:
            recipe = options["recipe"] if "recipe" in stated else None
            if polish:
                polished = project.polish(minutes, recipe=recipe, fast=options["fast"])
                click.echo(polished.summary, err=True)
            tagger = polished.tagger if polish else project.tagger(recipe, options["fast"])
    else:
        check_output(output, [*sources, *given.paths], registry, kind="model")
        with working("Training"):
            options |= {"guesses": given.files, "mapping": given.mapping, "patterns": given.patterns}
            words = given.words
            tagger = alframe.train(sources, words=words, polish=polish and minutes, registry=registry, **options)
    tagger.save(output)
    facts = ", ".join([*(topic.name for topic in tagger.facts.topics), *["identifiers"] * bool(tagger.facts.names)])
    click.echo(f"Saved {output}, which tags {', '.join(tagger.labels)}{facts and f', and gives {facts}'}.", err=True)
