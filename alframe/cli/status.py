"""alframe status"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import alframe
from alframe.cli.filling import project_argument
from alframe.cli.options import plugin_option
from alframe.waiting import working

if TYPE_CHECKING:
    from alframe.project import Project


@click.command("status")
@project_argument
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@plugin_option
def command(folder: Path, as_json: bool, plugin_files: tuple[Path, ...]) -> None:
    """Show how far a project has come, and how good its model is."""
    from alframe.project import Project
    from alframe.project.training.report import saved_report
    from alframe.project.views.progress import progress

    with working("Opening the project"), Project.open(folder, alframe.Registry(plugin_files)) as project:
        status = progress(project, saved_report(project))
        rows = [] if as_json else list(_rows(status, _sources(project)))
    click.echo(json.dumps(status, indent=2) if as_json else "\n".join(f"{name:<13}{text}" for name, text in rows))


def _sources(project: "Project") -> list[str]:
    rules = project.rules()
    return [
        *(f"{name} ({len(own.spans):,} spans)" for name, own in project.guesses().items()),
        *(f"words for {label} ({len(own):,})" for label, own in rules["words"].items()),
        *(f"patterns for {label}" for label in rules["patterns"]),
    ]


def _rows(status: dict[str, Any], sources: list[str]) -> Iterator[tuple[str, str]]:
    yield "Task", f"{status['task']}, with the recipe {status['recipe']}"
    yield "Texts", f"{status['documents']:,}, with {status['sentences']:,} sentences and {status['words']:,} words"
    yield "Labelled", f"{status['labelled_words']:,} words"
    yield "Answers", f"{status['answers']:,} in {status['seconds'] / 60:,.0f} min, and {status['skipped']:,} skipped"
    if status["people"]:
        yield "People", ", ".join(f"{person['name']} {person['answers']:,}" for person in status["people"])
    if status["disputes"]:
        yield "Disputes", f"{status['disputes']:,} places where people differ. Settle them on the screen."
    yield "Labels", ", ".join(f"{label['name']} {label['count']:,}" for label in status["labels"])
    if estimate := status["estimate"]:
        names = {"precision": "Precision", "recall": "Recall", "f1": "F1"} if status["metric"] == "F1" else {}
        for key, name in ((names or {"f1": "Accuracy"}) | {"pool_f1": "On the pool"}).items():
            value, low, high = (100 * estimate[key][part] for part in ("value", "low", "high"))
            yield name, f"{value:.1f} (95% interval {low:.1f} to {high:.1f})"
        behind = status["model"]["behind"]
        yield "Audit", f"{estimate['sentences']:,} sentences" + (f", as of {behind:,} answers ago" if behind else "")
    else:
        yield "Quality", "No estimate yet. `alframe annotate` makes one from its audit sentences."
    if sources:
        yield "Guesses", ", ".join(sources)
    for source in (source for source in status["sources"] if source["f1"] is not None):
        precision, recall = (100 * source[name] for name in ("precision", "recall"))
        yield "", f"{source['name']}, on the audit: precision {precision:.0f}, recall {recall:.0f}"
    if status["stop_reason"] or status["model"]["behind"] is not None:
        yield "Stop?", status["stop_reason"] or f"Not yet. {status['advice'] or _outlook(status['forecast'])}"


def _outlook(forecast: dict[str, Any] | None) -> str:
    if not forecast:
        return "More answers should still help."
    low, high = (100 * forecast["gain"][part] for part in ("low", "high"))
    return f"Another {forecast['minutes']} minutes is likely to add {low:.1f} to {high:.1f} points."
