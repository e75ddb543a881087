"""alframe simulate"""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import alframe
from alframe import AlframeError
from alframe.cli.files import reading_options
from alframe.cli.guess_options import GivenGuesses, guess_options
from alframe.cli.options import found_task_option, labels_option, plugin_option
from alframe.cli.report import FOLDER, show_report

# These go to `simulate`, and the other options to `load_dataset`.
RUN_OPTIONS = (
    "strategies",
    "learners",
    "recipes",
    "sweep",
    "budget",
    "minutes",
    "paces",
    "batch",
    "initial",
    "seeds",
    "full",
    "jobs",
    "scheduler",
)
COUNT = click.IntRange(min=1)


def _values(text: str) -> list[Any]:
    """TOML values with commas between. A word that is no TOML value is a string."""
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(f"values = [{text}]")["values"]
    if "," in text:
        return [value for part in text.split(",") for value in _values(part)]
    with suppress(ValueError):
        return [float(text)]  # such as .5, which TOML refuses
    return [text.strip()]


def _sweep(context: click.Context, parameter: click.Parameter, settings: tuple[str, ...]) -> dict[str, list[Any]]:
    sweep: dict[str, list[Any]] = {}
    for setting in settings:
        key, _, text = setting.partition("=")
        if not key.strip() or not (values := _values(text)):
            raise AlframeError(f"--set {setting} lacks an option or its values. Write it as --set svm.C=0.1,1.")
        sweep.setdefault(key.strip(), []).extend(values)
    return sweep


def _paces(context: click.Context, parameter: click.Parameter, paces: tuple[str, ...]) -> list[dict[str, Any]]:
    return list(map(_pace, paces))


def _pace(text: str) -> dict[str, Any]:
    """A name, options, or both: "careful,word=0.3"."""
    table: dict[str, Any] = {}
    for part in text.split(","):
        key, sign, value = map(str.strip, part.partition("="))
        if sign and (values := _values(value)):
            table[key] = values[0]
        elif key and not sign and "name" not in table:
            table["name"] = key
        else:
            raise AlframeError(f"--pace {text} is not one pace. Write careful,word=0.3, and repeat --pace for another.")
    return table


@click.command()
@click.argument("pools", nargs=-1, required=True, metavar="POOL...")
@click.option("--test", "tests", multiple=True, metavar="FILE", help="The labelled test set: one for each POOL.")
@click.option(
    "--split",
    type=click.Choice(["documents", "sentences"]),
    help="With no --test, what to hold out.  [default: documents]",
)
@click.option(
    "--test-share",
    metavar="SHARE",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="And how much of POOL.  [default: 0.2]",
)
@click.option("--out", "-o", required=True, metavar="DIR", type=FOLDER, help="For the runs and the report.")
@labels_option
@found_task_option
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="NAME",
    help="A name or TOML file. May be repeated.  [default: the recipe's, a random one, and by --minutes, minutes]",
)
@click.option("--learner", "learners", multiple=True, metavar="NAME", help="May be repeated.  [default: the recipe's]")
@click.option(
    "--recipe",
    "recipes",
    multiple=True,
    metavar="NAME",
    help="A name or TOML file. May be repeated.  [default: default]",
)
@click.option("--set", "sweep", multiple=True, metavar="OPTION=V1,V2", callback=_sweep, help="Try each value.")
@click.option(
    "--budget", metavar="WORDS", type=COUNT, help="Where a run ends.  [default: 16000, or none with --minutes]"
)
@click.option(
    "--minutes",
    metavar="M",
    type=click.FloatRange(0, min_open=True),
    help="End after so many simulated minutes, and plot by them.",
)
@click.option(
    "--pace",
    "paces",
    multiple=True,
    metavar="NAME",
    callback=_paces,
    help="The simulated person: skimmer, careful, or pace, which lies between. "
    "Options follow commas, as in careful,word=0.3. May be repeated.  [default: pace]",
)
@click.option("--batch", metavar="K", type=COUNT, help="Questions a round.  [default: the loop chooses]")
@click.option(
    "--initial",
    metavar="SENTENCES",
    type=click.IntRange(min=0),
    help="Labelled first.  [default: 10, or 0 with --minutes or guesses]",
)
@click.option("--seeds", default=3, show_default=True, metavar="N", type=COUNT, help="Runs of each method.")
@click.option(
    "--ask",
    metavar="NAME",
    help="Give all spans, and ask about this attribute or about `relations`. --budget then counts questions.",
)
@click.option("--pool-words", metavar="N", type=COUNT, help="Use only the start of the pool.")
@click.option("--full/--no-full", default=True, help="Train on the whole pool too, for the full-data line.")
@guess_options
@plugin_option
@reading_options
@click.option("--jobs", metavar="N", type=COUNT, help="Runs at once.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def command(
    pools: tuple[str, ...],
    tests: tuple[str, ...],
    out: Path,
    given: GivenGuesses,
    plugin_files: tuple[Path, ...],
    **options: Any,
) -> None:
    """Compare strategies on a labelled corpus.

    POOL is a labelled file or folder, or the name of a public corpus. Its labels answer the questions. With no --test,
    a fifth of a file is held out to score on. Run the same command again to resume.
    """
    from alframe.simulation import load_dataset, simulate

    if tests and len(tests) != len(pools):
        raise AlframeError(f"There are {len(pools)} pools and {len(tests)} test sets. Give one --test for each POOL.")
    registry, settings = alframe.Registry(plugin_files), {key: options.pop(key) for key in RUN_OPTIONS}
    for message in registry.failure_messages():
        click.echo(message, err=True)
    options |= {"guesses": given.files, "mapping": given.mapping, "patterns": given.patterns}
    options["words"] = given.words
    datasets = [
        load_dataset(pool, test, registry=registry, **options)
        for pool, test in zip(pools, tests or [None] * len(pools), strict=True)
    ]
    show_report(simulate(datasets, out, registry=registry, **settings), out)
