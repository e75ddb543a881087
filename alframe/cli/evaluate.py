"""alframe evaluate"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.files import files_argument, reading_options
from alframe.cli.options import labels_option, plugin_option
from alframe.waiting import counted

SHOWN = 10  # confusions


@click.command("evaluate")
@click.argument("model", type=click.Path(path_type=Path))
@files_argument
@labels_option
@click.option("--task", metavar="NAME", help="Which labels to read from the files.  [default: the model's task]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores from 0 to 1.")
@reading_options
@plugin_option
def command(
    model: Path,
    files: tuple[Path, ...],
    labels: list[str] | None,
    task: str | None,
    as_json: bool,
    plugin_files: tuple[Path, ...],
    **reading: Any,
) -> None:
    """Score a model on labelled files.

    It shows each label's scores, what each --min-confidence would give, and the commonest confusions.
    """
    registry = alframe.Registry(plugin_files)
    tagger = alframe.load(model, registry)
    kind = registry.create("task", task) if task else tagger.task
    documents = alframe.read_documents(files, kind, registry=registry, **reading)
    result = alframe.evaluate(tagger, counted(documents, "Scoring"), labels, kind.nested)
    if as_json:
        click.echo(json.dumps({"task": tagger.task_name, **result.as_dict()}, indent=2))
    else:
        click.echo("\n".join(_printable(line) for line in _lines(result)))


def _lines(result: "alframe.Evaluation") -> Iterator[str]:
    total = result.total
    yield f"{result.metric} {100 * (total.recall if result.metric == 'accuracy' else total.f1):.1f}"
    width = max(map(len, ["label", *result.labels]))
    yield ""
    yield f"{'label':<{width}}  precision  recall     F1     gold  predicted"
    for label, score in [*result.labels.items(), ("all", total)]:
        yield f"{label:<{width}}  {_figures(score)}  {score.gold:7,}  {score.predicted:9,}"
    if result.tradeoff:
        yield from ("", "--min-confidence  precision  recall     F1  predicted")
    for bar, score in result.tradeoff.items():
        yield f"{bar:<16}  {_figures(score)}  {score.predicted:9,}"
    if result.confusions:
        yield from ("", "Commonest confusions, with example errors")
    for kind, count in result.confusions.most_common(SHOWN):
        if kind.gold is None or kind.predicted is None:
            name = f"{kind.gold} missed" if kind.gold else f"{kind.predicted} where there is nothing"
        else:
            name = kind.gold if kind.gold == kind.predicted else f"{kind.gold} taken for {kind.predicted}"
            name += " with the wrong edges" * kind.boundary
        yield f"{count:7,}  {name}"
        for example in result.examples[kind]:
            texts = dict.fromkeys(f'"{text}"' for text in (example.gold_text, example.predicted_text) if text)
            yield f"           {' as '.join(texts)} in: {example.context}"


def _figures(score: "alframe.Score") -> str:
    return f"{100 * score.precision:9.1f}  {100 * score.recall:6.1f}  {100 * score.f1:5.1f}"


def _printable(line: str) -> str:
    """Users' text must not carry escape codes to the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
