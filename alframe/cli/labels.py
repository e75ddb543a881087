"""alframe labels"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

import alframe
from alframe.cli.filling import project_argument
from alframe.cli.guess_options import pairs
from alframe.cli.options import plugin_option
from alframe.waiting import working

if TYPE_CHECKING:
    from alframe.project import Project


@click.command("labels")
@project_argument
@click.option("--rename", multiple=True, metavar="OLD=NEW", callback=pairs, help="Give a label another name.")
@click.option("--merge", multiple=True, metavar="LABEL=INTO", callback=pairs, help="Give its spans to another label.")
@click.option("--recheck", is_flag=True, help="With --merge: words checked for only one of the two become unknown.")
@click.option("--unmerge", multiple=True, metavar="LABEL", help="Bring back a merged label, with its spans.")
@click.option(
    "--delete",
    multiple=True,
    metavar="LABEL",
    help="Hide a label and its spans. Or hide an attribute or a relation, until `alframe add` gives it again.",
)
@click.option("--restore", multiple=True, metavar="LABEL", help="Bring back a deleted label, with its spans.")
@plugin_option
def command(
    folder: Path,
    rename: list[tuple[str, str]],
    merge: list[tuple[str, str]],
    recheck: bool,
    unmerge: tuple[str, ...],
    delete: tuple[str, ...],
    restore: tuple[str, ...],
    plugin_files: tuple[Path, ...],
) -> None:
    """List a project's labels, or rename, merge or delete some.

    No answer is rewritten, so each change can be taken back. Options may be repeated. `alframe add` adds labels.
    """
    from alframe.project import Project

    with working("Opening the project"), Project.open(folder, alframe.Registry(plugin_files)) as project:
        if rename or merge or unmerge or delete or restore:
            with project.changing():
                for label in restore:
                    project.restore_label(label)
                for label in unmerge:
                    project.unmerge_label(label)
                for label, name in rename:
                    project.edit_label(label, name=name)
                for label, into in merge:
                    project.merge_labels(label, into.strip(), recheck)
                for label in delete:
                    is_topic = label not in project.labels.names and label in (topic.name for topic in project.topics)
                    (project.remove_topic if is_topic else project.delete_label)(label)
        rows = list(_rows(project))
    width = max((len(name) for name, _ in rows), default=0) + 2
    click.echo("\n".join(f"{name:{width}}{text}" for name, text in rows) or "No labels yet.")


def _rows(project: "Project") -> Iterator[tuple[str, str]]:
    from alframe.project.intake.relabelling import retired

    labels = project.labels
    for label in labels.active:
        count = project.standing.counts[label.name]
        yield label.name, f"{count:,} span{'s' * (count != 1)}  {' '.join(label.definition.split())}".rstrip()
    yield from ((topic.name, f"{topic.kind}: {topic.in_words()}") for topic in project.topics)
    for label in retired(project):
        if label.deleted:
            yield label.name, "deleted; --restore brings it back"
        else:
            yield label.name, f"merged into {labels.rows[label.merged_into or 0].name}; --unmerge brings it back"
