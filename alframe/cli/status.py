"""alframe status"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import alframe
from alframe.cli.options import plugin_option
from alframe.waiting import working

if TYPE_CHECKING:
    from alframe.project import Project


@click.command("status")
@click.argument("source", metavar="PROJECT|MODEL", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@plugin_option
def command(source: Path, as_json: bool, plugin_files: tuple[Path, ...]) -> None:
    """Show how far a project has come, and how good its model is. Of a model's file, show its card."""
    from alframe.project import Project
    from alframe.project.training.rounds import current_report
    from alframe.project.views.progress import progress

    registry = alframe.Registry(plugin_files)
    if source.is_file():
        tagger = alframe.load(source, registry)
        status = {"task": tagger.task_name, "metric": tagger.task.metric, "labels": tagger.labels, **tagger.card}
        status["features"] = [spec.name for spec, _ in tagger.features.parts]
        status["facts"] = {topic.name: topic.in_words() for topic in tagger.facts.topics}
        rows = list(_card_rows(status))
    else:
        with working("Testing the model"), Project.open(source, registry) as project:
            status = progress(project, current_report(project))
            rows = [] if as_json else list(_rows(status, _sources(project)))
    click.echo(json.dumps(status, indent=2) if as_json else "\n".join(f"{name:<13}{text}" for name, text in rows))


def _sources(project: "Project") -> list[str]:
    from alframe.project.dealing.starters import Starters

    rules, matched = project.rules(), Starters(project).guesses()

    def matches(kind: str, label: str) -> str:
        return f"{len(matched[kind].spans.only([label])) if kind in matched else 0:,} matches"

    return [
        *(f"{name} ({len(guesses.spans):,} spans)" for name, guesses in project.guesses().items()),
        *(
            f"words for {label} ({len(entries):,}, with {matches('words', label)})"
            for label, entries in rules["words"].items()
        ),
        *(f"patterns for {label} ({matches('patterns', label)})" for label in rules["patterns"]),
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
    yield from _quality(status)
    for number, row in enumerate(status["facts"]):
        name, found = row["name"] + ("" if row["value"] is True else f"={row['value']}"), row["estimate"]
        score = f"F1 {_figure(found['f1'])} where spans are right" if found else "too few tested to tell how good"
        yield "" if number else "Facts", f"{name}: {row['count']:,} answered, {score}"
    if sources:
        yield "Guesses", ", ".join(sources)
    for source in (source for source in status["sources"] if source["f1"] is not None):
        figures = (f"{name} {100 * source[name]:.0f}" for name in ("precision", "recall") if source[name] is not None)
        yield "", f"{source['name']}, on {source['mentions']:,} spans of the test sentences: {', '.join(figures)}"
    if problem := status["model"]["problem"]:
        yield "Problem", problem
    elif status["labelled_words"]:
        yield "Stop?", f"{status['verdict']}. {status['verdict_reason']}"


def _quality(status: dict[str, Any]) -> Iterator[tuple[str, str]]:
    estimate, metric = status["estimate"], "F1" if status["metric"] == "F1" else "Accuracy"
    if not estimate:
        yield (
            "Quality",
            f"No estimate yet for {'all ' * bool(status['partial_estimate'])}your texts. {status['no_estimate']}",
        )
        if status["audit"]["waiting"]:
            yield "", "In `alframe annotate`, go to Progress, and choose Label test sentences now."
        if known := status["partial_estimate"]:
            yield "So far", f"{metric} {_figure(known['f1'])}, only for {status['estimate_is_for']}"
        return
    stand_in = "" if estimate["recipe"] == status["recipe"] else f", with the stand-in recipe {estimate['recipe']}"
    yield "Quality", f"For {status['estimate_is_for']}{stand_in}"
    yield from _scores(estimate, metric, {label["name"]: label["estimate"] for label in status["labels"]})
    yield "On the pool", f"{_figure(estimate['pool_f1'])}, for these texts as exported with --fill"


def _card_rows(card: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Task", card["task"]
    yield "Features", ", ".join(card["features"])
    if card.get("steps"):
        yield "Steps", ", ".join(card["steps"])
    taught, definitions = card.get("taught"), card.get("definitions", {})
    if not taught:
        yield "Labels", ", ".join(card["labels"])
        yield "Card", "None, as an earlier release made this model."
        return
    yield "Texts", "{documents:,}, with {words:,} words, of which {labelled_words:,} were labelled".format(**taught)
    yield "Labels", ", ".join(f"{name} {count:,}" for name, count in taught["spans"].items())
    yield from (("", f"{name}: {' '.join(text.split())}") for name, text in definitions.items())
    yield from (("Facts", f"{name}: {words}") for name, words in card["facts"].items())
    if taught["sources_of_guesses"]:
        yield "Guesses", f"Sources that it learned from: {taught['sources_of_guesses']}"
    if not (estimate := card.get("estimate")):
        yield (
            "Quality",
            "It has no estimate, which takes a project with all its texts tested. Score it with `alframe evaluate`.",
        )
        return
    yield (
        "Quality",
        "For "
        + ("more of the one text" if estimate["is_one_text"] else "new documents like those")
        + " that it learned from",
    )
    metric = "F1" if card["metric"] == "F1" else "Accuracy"
    yield from _scores(estimate, metric, {name: estimate["labels"].get(name) for name in card["labels"]})


def _scores(estimate: dict[str, Any], metric: str, labels: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name in ("precision", "recall") if metric == "F1" else ():
        yield name.capitalize(), _figure(estimate[name])
    yield metric, _figure(estimate["f1"])
    for name, found in labels.items() if len(labels) > 1 else ():
        yield (
            "",
            f"{name}: " + (f"{_figure(found['f1'])}, on {found['mentions']:,} spans" if found else "too few to tell"),
        )
    yield (
        "Audit",
        "{sentences:,} test sentences from {documents:,} of the texts, with {mentions:,} spans".format(**estimate),
    )


def _figure(score: dict[str, Any]) -> str:
    if score["value"] is None:
        return "none, as the model marked nothing"
    return f"{100 * score['value']:.1f} (95% interval {100 * score['low']:.1f} to {100 * score['high']:.1f})"
