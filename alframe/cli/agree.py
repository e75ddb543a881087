"""alframe agree"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import alframe
from alframe.cli.files import reading_options
from alframe.cli.options import plugin_option, task_option
from alframe.waiting import working

NOBODY = (
    "No two people have labelled the same text without seeing each other's labels. "
    "Give two files, or share some of a project's sentences with `alframe add PROJECT --overlap 0.1`."
)
DIFFERENCES = {"span": "whether there is a span", "boundary": "a boundary", "label": "the label"}


@click.command("agree")
@click.argument("sources", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="A B... | PROJECT")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@task_option
@reading_options
@plugin_option
def command(
    sources: tuple[Path, ...], as_json: bool, task: str, plugin_files: tuple[Path, ...], **reading: Any
) -> None:
    """Show how far people agree: in a project, in a file of several people's labels, or between files."""
    from alframe.project import Project
    from alframe.project.dealing.team import Team
    from alframe.project.views.agreement import file_agreement, project_agreement
    from alframe.project.views.facts import fact_agreement

    registry = alframe.Registry(plugin_files)

    def documents(source: Path) -> list[alframe.Document]:
        if not Project.is_project(source):
            return list(alframe.read_documents(source, task, registry=registry, **reading))
        with Project.open(source, registry) as project:
            return project.documents()

    unfinished: list[str] = []
    with working("Comparing"):
        if len(sources) == 1 and Project.is_project(sources[0]):
            with Project.open(sources[0], registry) as project:
                figures = project_agreement(project) | {"facts": fact_agreement(project)}
                unfinished = Team(project).unfinished()
        else:
            names = [f"{path} ({n + 1})" if sources.count(path) > 1 else str(path) for n, path in enumerate(sources)]
            figures = file_agreement(dict(zip(names, map(documents, sources), strict=True)))
    if unfinished and not figures["pairs"]:
        raise alframe.AlframeError(" ".join(["There is nothing to compare yet.", *unfinished]))
    if not figures["pairs"]:
        raise alframe.AlframeError(
            NOBODY
            if len(sources) == 1
            else "The files have no labelled text in common. Give labels for the same texts."
        )
    click.echo(json.dumps(figures, indent=2) if as_json else "\n".join([*_lines(figures), *unfinished]))


def _lines(figures: dict[str, Any]) -> Iterator[str]:
    for pair in figures["pairs"]:
        rows = [*pair["labels"].items(), ("All", pair)]
        width = max(len(name) for name, _ in rows) + 2
        yield f"{' and '.join(pair['people'])}, on {pair['words']:,} words"
        yield f"{'':{width}}{'Span F1 (95% interval)':26}{'Kappa on words':26}Spans of each"
        for name, row in rows:
            f1, kappa = (
                _shown(row["f1"], row["low"], row["high"]),
                _shown(row["kappa"], row["kappa_low"], row["kappa_high"]),
            )
            yield f"{name:{width}}{f1:26}{kappa:26}{row['spans'][0]:,} and {row['spans'][1]:,}"
        counts = (f"{pair['differences'][kind]:,} on {what}" for kind, what in DIFFERENCES.items())
        yield f"They differ in {sum(pair['differences'].values()):,} places: {', '.join(counts)}.\n"
    if len(figures["pairs"]) > 1 and figures["f1"] is not None:
        yield f"Mean span F1 of the pairs: {figures['f1']:.3f}"
    for pair in figures.get("facts", ()):
        people, share = " and ".join(pair["people"]), f"{pair['same']:,} of {pair['items']:,}"
        yield f"{people} gave the same answer to {share} questions about attributes and relations."


def _shown(value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" + ("" if low is None else f" ({low:.3f} to {high:.3f})")
