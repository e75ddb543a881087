"""alframe evaluate"""

import json
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.files import files_argument, reading_options
from alframe.cli.guess_options import pairs
from alframe.cli.options import labels_option, plugin_option
from alframe.cli.redact import printable, recall_option
from alframe.waiting import counted

SHOWN = 10  # confusions


@click.command("evaluate")
@click.argument("model", type=click.Path(path_type=Path), metavar="MODEL [MODEL]")
@files_argument
@labels_option
@click.option(
    "--map",
    "renamings",
    multiple=True,
    metavar="OLD=NEW",
    callback=pairs,
    help="Score a label of the files or of a model under another name, as in PERSON=PER. May be repeated.",
)
@click.option("--task", metavar="NAME", help="Which labels to read from the files.  [default: the model's task]")
@recall_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores from 0 to 1.")
@reading_options
@plugin_option
def command(
    model: Path,
    files: tuple[Path, ...],
    labels: list[str] | None,
    renamings: list[tuple[str, str]],
    task: str | None,
    recall: float,
    as_json: bool,
    plugin_files: tuple[Path, ...],
    **reading: Any,
) -> None:
    """Score a model on labelled files, or compare two.

    For one, it shows each label's scores, what each --min-confidence would give, the commonest confusions, and
    the names that `alframe redact` would leave. For two, it says which is better, how surely, and where they differ.
    """
    from alframe.files.writing import is_model

    models = [model, *takewhile(is_model, files)]
    if len(models) > 2 or not (files := files[len(models) - 1 :]):
        raise click.UsageError("Give one or two models, and then the labelled files.")
    registry, mapping = alframe.Registry(plugin_files), {old: new.strip() for old, new in renamings}
    first, *others = (alframe.load(path, registry) for path in models)
    kind = registry.create("task", task) if task else first.task
    documents = counted(alframe.read_documents(files, kind, registry=registry, **reading), "Scoring")
    options = labels, kind.nested if task else None, mapping
    if others:
        comparison = alframe.compare(first, others[0], documents, *options)
        data, lines = comparison.as_dict(), _comparison_lines(comparison, list(map(str, models)))
    else:
        result = alframe.evaluate(first, documents, *options, recall)
        data, lines = result.as_dict(), _lines(result)
    data = {"task": first.task_name, **data}
    click.echo(json.dumps(data, indent=2) if as_json else "\n".join(map(printable, lines)))


def _comparison_lines(comparison: "alframe.Comparison", names: list[str]) -> Iterator[str]:
    one, other = comparison.evaluations
    yield from _verdict(comparison, names)
    labels = sorted({*one.labels, *other.labels})
    width, wide = max(map(len, [one.metric, *labels])), max(6, *map(len, names))
    yield ""
    yield f"{one.metric:<{width}}  {names[0]:>{wide}}  {names[1]:>{wide}}     gold"
    nothing = alframe.Score(0, 0, 0)
    rows = [(label, one.labels.get(label, nothing), other.labels.get(label, nothing)) for label in labels]
    for label, *scores in [*rows, ("all", one.total, other.total)]:
        figures = "  ".join(f"{_headline(score, one.metric):{wide}.1f}" for score in scores)
        yield f"{label:<{width}}  {figures}  {scores[0].gold:7,}"
    for (side, is_right), count in sorted(comparison.counts.items(), key=lambda item: (not item[0][1], item[0][0])):
        yield from ("", f"{'Right' if is_right else 'Wrong'} spans that only {names[side]} gave: {count:,}")
        for example in comparison.examples:
            if (example.tagger, example.is_right) == (side, is_right):
                yield f'  {example.span.label} "{example.text}" in: {example.context}'


def _verdict(comparison: "alframe.Comparison", names: list[str]) -> Iterator[str]:
    if not comparison.counts:
        yield "The two models give the same spans on this text."
        return
    ahead, metric = int(comparison.difference >= 0), comparison.evaluations[0].metric
    lead = f"by {100 * abs(comparison.difference):.1f} points of {metric}"
    if comparison.interval is None:
        yield f"There is too little text to tell which is better. Here {names[ahead]} is ahead {lead}."
        return
    low, high = sorted((100 if ahead else -100) * bound for bound in comparison.interval)
    lead += f" (95% interval: {low:.1f} to {high:.1f})."
    if comparison.better is None:
        yield f"Neither is surely better. {names[ahead]} is ahead {lead}"
    else:
        yield f"{names[ahead]} is better, {lead}"
    if not comparison.by_documents:
        yield "The files have few documents, so the interval is for more text from these, and is too narrow for others."


def _headline(score: "alframe.Score", metric: str) -> float:
    return 100 * (score.recall if metric == "accuracy" else score.f1)


def _lines(result: "alframe.Evaluation") -> Iterator[str]:
    total = result.total
    yield f"{result.metric} {_headline(total, result.metric):.1f}"
    width = max(map(len, ["label", *result.labels]))
    yield ""
    yield f"{'label':<{width}}  precision  recall     F1     gold  predicted"
    for label, score in [*result.labels.items(), ("all", total)]:
        yield f"{label:<{width}}  {_figures(score)}  {score.gold:7,}  {score.predicted:9,}"
    if names := sorted(result.facts.given_spans):
        width = max(map(len, names))
        yield from ("", f"{'fact':<{width}}  precision  recall     F1     gold  F1 with the true spans")
    for name in names:
        found, given = result.facts.from_text.get(name, alframe.Score(0, 0, 0)), result.facts.given_spans[name]
        yield f"{name:<{width}}  {_figures(found)}  {given.gold:7,}  {100 * given.f1:5.1f}"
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
    if result.leaks:
        yield from ("", *result.leaks.lines())


def _figures(score: "alframe.Score") -> str:
    return f"{100 * score.precision:9.1f}  {100 * score.recall:6.1f}  {100 * score.f1:5.1f}"
