"""Redaction by a project: with its model, all that people have answered, and its two lists."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve

from alframe.errors import AlframeError
from alframe.files.finding import Paths, listed
from alframe.files.streams import InputFile
from alframe.jobs.redacting import Redaction, Redactor, write_copies
from alframe.models.tagger import Tagger
from alframe.project.project import Folder, Project
from alframe.project.state import shown_name
from alframe.project.training.card import LISTED
from alframe.project.training.final import final_tagger
from alframe.project.views.exports import labelled_documents
from alframe.redaction.copies import check_places, read_files
from alframe.redaction.estimates import RECALL, check_aim
from alframe.redaction.lists import NAME, as_names
from alframe.tags.schemes import check_known
from alframe.text.documents import Document
from alframe.text.notes import logger

STAYING = "staying"  # the kind of note that has the ids of the labels which stay in the copies
UNTESTED = "some of the project's texts have too few test sentences. Answer more questions"


def redact(
    project: Project,
    files: Paths,
    output: Folder,
    recall: float = RECALL,
    *,
    labels: Collection[str] | None = None,
    tagger: Tagger | None = None,
    pseudonyms: bool = False,
    key: Folder | None = None,
    always: Iterable[str] = (),
    never: Iterable[str] = (),
    keep: Sequence[str] = (),
    number_files: bool = False,
    jobs: int | None = None,
    **reading: Any,
) -> Redaction:
    """As `alframe.redact`, by default with a tagger of all the answers. With no files, it copies the project's texts.

    Those are numbered, since their names may have come from any column. Only the `labels` go: by default all, but for
    any that were unticked on the screen. If some stay, a tagger is made without them, so that its estimate holds.
    """
    files, registry = listed(files), project.registry
    check_places(Path(output), Path(key) if key else None, [*files, project.folder])
    check_aim(recall)
    sources = read_files(files, project.task, registry=registry, **reading) if files else _texts(project)
    redactor = redactor_of(project, recall, tagger, pseudonyms or bool(key), always, never, labels)
    return write_copies(redactor, sources, output, key, keep, number_files or not files, jobs, registry)


def redactor_of(
    project: Project,
    recall: float = RECALL,
    tagger: Tagger | None = None,
    pseudonyms: bool = False,
    always: Iterable[str] = (),
    never: Iterable[str] = (),
    labels: Collection[str] | None = None,
) -> Redactor:
    project.refresh()
    check_known(labels or (), project.labels.names)
    staying = (
        staying_labels(project) if labels is None else [name for name in project.labels.names if name not in labels]
    )
    if staying == project.labels.names:
        raise AlframeError("No label is chosen, so no name would be taken out. Choose at least one.")
    if staying:
        logger.warning(f"These labels stay in the copies: {', '.join(staying)}.")
        project = project.without_labels(staying)
        tagger = final_tagger(project)
    tagger, lists = tagger or project.tagger(), {"always": as_names(always), "never": as_names(never)}
    for name, when in project.notes(LISTED).items():
        lists[when].setdefault(name, NAME)
    answers = labelled_documents(project, None, None, project.spoken_of())
    tagger = tagger.with_card(redaction_lists=None)  # the lists themselves are here, as they now are
    redactor = Redactor(tagger, recall, pseudonyms=pseudonyms, answers=answers, **lists)
    if redactor.estimate.left and (sample := project.audit.test(project.standing)) and sample.stands_for != "all":
        redactor.estimate = redactor.estimate.without_figures(UNTESTED)
    return redactor


def staying_labels(project: Project) -> list[str]:
    """A label goes unless it was unticked, and so was each that is merged into it."""
    ids, labels = project.notes(STAYING), project.labels
    return [label.name for label in labels.active if all(str(part.id) in ids for part in labels.family(label))]


def _texts(project: Project) -> Iterator[tuple[InputFile, Document]]:
    for number, document in project.present():
        name = f"{number + 1}: {shown_name(number, document.meta)}"  # for the table of real names
        yield InputFile(Path(f"{name}.txt"), name), evolve(document, cells=())
