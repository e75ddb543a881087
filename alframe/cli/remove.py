"""alframe remove"""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import alframe
from alframe.cli.files import reading_options
from alframe.cli.filling import project_argument
from alframe.cli.options import plugin_option

if TYPE_CHECKING:
    from alframe.project import Project


@click.command("remove")
@project_argument
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--name", "names", multiple=True, metavar="NAME", help="A text's id, or its name on the screen. May be repeated."
)
@click.option("--restore", is_flag=True, help="Bring them back instead. With no file or name, bring back all.")
@click.option("--erase", is_flag=True, help="Take them out of the folder for good, with their labels and all caches.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before erasing.")
@reading_options
@plugin_option
def command(
    folder: Path,
    files: tuple[Path, ...],
    names: tuple[str, ...],
    restore: bool,
    erase: bool,
    yes: bool,
    plugin_files: tuple[Path, ...],
    **reading: Any,
) -> None:
    """Take texts out of a project: those of the files that were added by mistake, or some by name.

    They are no longer asked about, learned from or exported. Without --erase, they can come back with their labels.
    """
    from alframe.project import Project
    from alframe.project.filling import read_sources
    from alframe.project.intake.importing import add_erased
    from alframe.project.intake.removing import check_removable
    from alframe.project.log.store import Out, digest_of

    if not (files or names or restore):
        raise click.UsageError("Give the files whose texts should go, or --name.")
    if erase and restore:
        raise click.UsageError("Give --erase or --restore, not both.")
    with Project.open(folder, alframe.Registry(plugin_files)) as project:
        numbers, unknown, documents, erased = _named(project, names), set(), [], project.store.removed(Out.ERASED)
        for document in read_sources(folder, files, project.task_name, project.registry, **reading):
            if (number := project.number_of(document.text)) is None:
                unknown.add(digest_of(document.text))
            else:
                numbers.add(number)
                documents += [document] * (number in erased)
        if files and not numbers:
            raise alframe.AlframeError(
                "The project has none of these texts. If a file has changed since it was added, give its --name."
            )
        answers = project.log.answers
        if restore:
            click.echo(f"Texts brought back: {project.restore(numbers or None) + add_erased(project, documents):,}")
        elif erase:
            check_removable(project, numbers)
            if not yes:
                _confirm(len(numbers))
            click.echo(f"Texts erased: {project.remove(numbers, erase=True):,}. Your own files are left as they are.")
        else:
            click.echo(f"Texts removed: {project.remove(numbers):,}. To bring them back, run this with --restore.")
        if moved := abs(project.log.answers - answers):
            click.echo(f"Answers that {'came back' if restore else 'went'} with them: {moved:,}")
        if unknown:
            click.echo(f"Texts of the files that the project does not have: {len(unknown):,}")
        click.echo(f"Texts in the project: {len(project.texts.numbers):,}, with {project.size.words:,} words")


def _confirm(count: int) -> None:
    question = f"Erase {count:,} text{'s' * (count != 1)}, with all labels there? This cannot be taken back."
    try:
        click.confirm(question, abort=True, err=True)
    except click.Abort:
        raise alframe.AlframeError("Nothing was erased. To erase without being asked, give --yes.") from None


def _named(project: "Project", names: tuple[str, ...]) -> set[int]:
    from alframe.project.state import shown_name

    by_name = defaultdict[str, set[int]](set)
    for number, meta in project.store.fields() if names else ():
        for name in (shown_name(number, meta), meta.get("id")):
            if name is not None and str(name) in names:
                by_name[str(name)].add(number)
    for name in names:
        if name not in by_name:
            raise alframe.AlframeError(f"The project has no text called {name!r}. See the Documents page for names.")
    return {number for name in names for number in by_name[name]}
