"""alframe guess"""

from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.filling import project_argument
from alframe.cli.guess_options import map_option
from alframe.cli.options import plugin_option

LLM_SENTENCES = 500


@click.command("guess")
@project_argument
@click.option(
    "--model",
    metavar="NAME",
    help="An alframe model, a spaCy pipeline, GLiNER or a Hugging Face classifier. With --llm, the server's model.",
)
@click.option("--llm", "url", metavar="URL", help="An OpenAI-compatible server, as in http://localhost:11434/v1.")
@click.option("--guesser", metavar="NAME", help="A guesser plugin. `alframe plugins` lists them.")
@click.option("--remove", metavar="SOURCE", help="Take out a source's guesses, or words=LABEL or patterns=LABEL.")
@map_option
@click.option("--name", metavar="SOURCE", help="What to call this source.  [default: the model's name]")
@click.option(
    "--budget",
    type=click.IntRange(1),
    metavar="SENTENCES",
    help=f"Guess about this many in all, those that would teach most.  [default: all; {LLM_SENTENCES} with --llm]",
)
@click.option("-y", "--yes", is_flag=True, help="Send the text to the LLM without asking first.")
@click.option("--key-variable", metavar="NAME", help="The variable that holds the key.  [default: ALFRAME_LLM_KEY]")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="The longest reply.  [default: 2000]")
@click.option("--timeout", type=click.IntRange(1), metavar="SECONDS", help="The wait for each reply.  [default: 120]")
@click.option("--parallel", type=click.IntRange(1, 64), metavar="N", help="Requests at a time.  [default: 2]")
@plugin_option
def command(
    folder: Path,
    guesser: str | None,
    remove: str | None,
    mapping: dict[str, str],
    name: str | None,
    budget: int | None,
    yes: bool,
    plugin_files: tuple[Path, ...],
    **options: Any,
) -> None:
    """Let another model or an LLM guess a project's labels.

    Guesses give suggestions and a head start to your model. They never count as answers.
    """
    from alframe.project import Project
    from alframe.project.guessing import Guessing, guesser_for, remove_source

    options = {option: value for option, value in options.items() if value is not None}
    if bool(remove) == bool(guesser or options.get("url") or options.get("model")):
        raise click.UsageError("Give --model, --llm or --guesser to add guesses, or else --remove.")
    if not (guesser or "url" in options) and (stray := options.keys() - {"model"}):
        raise click.UsageError(f"--{min(stray).replace('_', '-')} goes with --llm.")
    with Project.open(folder, alframe.Registry(plugin_files)) as project:
        if remove:
            remove_source(project, remove)
            click.echo(f"Removed {remove}.")
            return
        if "url" in options:
            guesser, budget = guesser or "llm", budget or LLM_SENTENCES
        guessing = Guessing(project, guesser or guesser_for(options["model"]), options, name, mapping, budget)
        if guessing.plan:
            click.echo(guessing.plan)
            if not yes:
                click.confirm("Go on?", abort=True)
        done = guessing.run()
        counts = ", ".join(f"{label} {count:,}" for label, count in done.spans.most_common())
        click.echo(f"{guessing.name} has guessed about {done.sentences:,} of {len(project.pool):,} sentences.")
        if len(project.texts.reserve):
            click.echo(f"Those are the pool's. The {len(project.texts.reserve):,} texts of the reserve get no guesses.")
        click.echo(f"Guesses: {counts or 'none'}")
        if budget and (reached := max(budget, done.sentences)) < len(project.pool):
            click.echo(f"For more sentences, give a --budget over {reached:,}.")
        click.echo(f"Check them with `alframe annotate {folder}`.")
