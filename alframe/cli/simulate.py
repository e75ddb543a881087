import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from alframe import AlframeError, Registry
from alframe.cli.files import reading_options
from alframe.cli.options import labels_option, plugin_option, task_option
from alframe.cli.report import show_report

READING = ("format", "encoding", "text_columns", "label_column", "tag_names")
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


@click.command()
@click.argument("pools", nargs=-1, required=True, metavar="POOL...")
@click.option("--test", "tests", multiple=True, metavar="FILE", help="The labelled test set: one for each POOL.")
@click.option("--out", "-o", required=True, metavar="DIR", type=click.Path(path_type=Path), help="For runs and report.")
@labels_option
@task_option
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="NAME",
    help="A name or TOML file. May be repeated.  [default: the recipe's, and random]",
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
@click.option("--budget", default=16_000, show_default=True, metavar="WORDS", type=COUNT, help="Where a run ends.")
@click.option("--batch", metavar="K", type=COUNT, help="Questions a round.  [default: the loop chooses]")
@click.option(
    "--initial", default=10, show_default=True, metavar="SENTENCES", type=click.IntRange(min=0), help="Labelled first."
)
@click.option("--seeds", default=3, show_default=True, metavar="N", type=COUNT, help="Runs of each method.")
@click.option("--pool-words", metavar="N", type=COUNT, help="Use only the start of the pool.")
@click.option("--full/--no-full", default=True, help="Train on the whole pool too, for the full-data line.")
@plugin_option
@reading_options
@click.option("--jobs", metavar="N", type=COUNT, help="Runs at once.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def command(
    pools: tuple[str, ...],
    tests: tuple[str, ...],
    out: Path,
    labels: list[str] | None,
    task: str,
    pool_words: int | None,
    plugin_files: tuple[Path, ...],
    **settings: Any,
) -> None:
    """Compare strategies on a labelled corpus.

    POOL is a labelled file or folder, or the name of a public corpus, which needs no --test. Its labels answer the
    questions. Run the same command again to resume.
    """
    from alframe.simulation import load_dataset, simulate

    if tests and len(tests) != len(pools):
        raise AlframeError(f"There are {len(pools)} pools and {len(tests)} test sets. Give one --test for each POOL.")
    registry, reading = Registry(plugin_files), {key: settings.pop(key) for key in READING}
    datasets = [
        load_dataset(pool, test, labels, task, pool_words=pool_words, registry=registry, **reading)
        for pool, test in zip(pools, tests or [None] * len(pools), strict=True)
    ]
    runs = simulate(datasets, out, registry=registry, **settings)
    for message in registry.failure_messages():
        click.echo(message, err=True)
    show_report(runs, out)
