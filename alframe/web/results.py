"""What a project's model and people have found in its texts. A job tags them, and later answers count at once."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from attrs import evolve

from alframe.disk import replacing
from alframe.progress import reporting
from alframe.project import Project
from alframe.project.views.exports import filled, labelled_documents, with_guesses
from alframe.text.documents import Document
from alframe.text.facts import Fact
from alframe.text.statements import MODEL, Mention
from alframe.web.digests import digest
from alframe.web.found import Found, opened
from alframe.web.jobs import Job, on_project
from alframe.web.routing import Json
from alframe.web.taggers import cautions, finished_tagger
from alframe.web.wording import for_screen


class Results:
    def __init__(self) -> None:
        self.lock = threading.Lock()  # for the files. It is taken before the screen's.
        self.jobs: dict[Path, Job] = {}

    def start(self, project: Project, everything: bool) -> None:
        if not ((job := self.jobs.get(path := path_of(project))) and job.is_running):
            self.jobs[path] = Job(on_project(project, partial(_make, project.viewer, everything, path)))

    def stop(self) -> None:
        for job in list(self.jobs.values()):
            job.stop()

    def state(self, path: Path) -> Json:
        job = self.jobs.get(path)
        if job and job.is_running:
            return {"running": job.state(), "error": None}
        return {"running": None, "error": for_screen(job.problem) if job and job.problem else None}


def path_of(project: Project) -> Path:
    """Where people label blind, each has results of their own."""
    viewer = project.viewer if project.settings["overlap"] else None
    return project.cache.resolve() / f"results-{digest(viewer)}.found"


def catch_up(found: Found, project: Project) -> Json | None:
    """Takes in the answers that were given since, and says what is covered. None if it is of no more use."""
    about = found.about
    if about["basis"] != _basis(project):
        return None
    if about["seen"] != list(project.version):
        said = _said(project)
        changed = (int(key) for key in said.keys() | about["said"].keys() if said.get(key) != about["said"].get(key))
        guesses = {number: guessed for number in changed if (guessed := found.more(number))}
        for number, document in zip(guesses, labelled_documents(project, None, None, guesses), strict=True):
            found.put(number, _with_stored(document, guesses[number], project.labels.names), guesses[number])
        found.finish(**about | {"seen": project.version, "said": said})
    return {
        "documents": about["documents"],
        "answers": about["answers"],
        "is_all": about["is_all"],
        "cautions": about["cautions"],
        "is_current": about["version"] == list(project.version),
    }


def _make(viewer: str | None, everything: bool, path: Path, project: Project) -> None:
    project.viewer = viewer
    path.parent.mkdir(exist_ok=True)
    with project.store.transaction(write=False), replacing(path) as draft, opened(draft, is_new=True) as found:
        project.refresh()
        tagger = finished_tagger(project)
        numbers = project.texts.numbers.tolist() if everything else sorted(project.pooled())
        with (
            closing(filled(project, None, tagger, numbers, registry=project.registry)) as documents,
            reporting("Tagging", len(numbers), "texts") as report,
        ):
            for done, (number, document) in enumerate(zip(numbers, documents, strict=True), 1):
                found.put(number, document, _guesses(document))
                report(done)
        found.finish(
            basis=_basis(project),
            version=project.version,
            seen=project.version,
            said=_said(project),
            documents=len(numbers),
            answers=project.log.answers,
            is_all=len(numbers) == len(project.texts.numbers),
            cautions=cautions(project, tagger),
        )


def _basis(project: Project) -> str:
    settings = (project.settings[name] for name in ("id", "splits", "task", "overlap", "readers", "whole_documents"))
    return digest([*settings, project.labels.meaning, project.topics])


def _said(project: Project) -> dict[str, str]:
    """For each document, something that changes when what stands there does."""
    log = project.log
    return {
        str(number): digest([entry.id for entry in log.of_document(number) if not log.fate(entry.id)])
        for number in project.spoken_of()
    }


def _guesses(document: Document) -> Json:
    spans = [[*_plain(span), float(span.confidence or 0), span.identifier] for span in document.spans if span.is_guess]
    guessed = (fact for fact in document.facts if fact.is_guess and fact.value)
    facts = [[fact.name, [*map(_plain, fact.spans)], fact.value, float(fact.confidence or 0)] for fact in guessed]
    return {"spans": spans, "facts": facts}


def _plain(span: Sequence) -> tuple[int, int, str]:
    return int(span[0]), int(span[1]), span[2]


def _with_stored(document: Document, guesses: Json, labels: Iterable[str]) -> Document:
    spans = [Mention(*span[:4], MODEL, span[4]) for span in guesses["spans"]]  # type: ignore[call-arg]
    facts = [Fact(name, tuple(map(_plain, ends)), value, sure, MODEL) for name, ends, value, sure in guesses["facts"]]
    return evolve(with_guesses(document, spans, list(labels)), facts=[*document.facts, *facts])
