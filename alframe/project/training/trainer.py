"""Keeps a job on a project running in a process of its own: the screen's rounds, a served model, or polishing."""

import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from attrs import evolve
from threadpoolctl import threadpool_limits

from alframe.errors import AlframeError
from alframe.framework.registry import Registry
from alframe.project.intake.removing import clear_caches
from alframe.project.project import Project
from alframe.project.resolver.sight import MODEL_VIEWER
from alframe.project.training.preparing import Preparing, Reading
from alframe.project.training.report import Report, save_report, saved_report
from alframe.project.training.rounds import Rounds
from alframe.project.training.worker import Inbox, Worker
from alframe.text.notes import logger

Job = Callable[[Project, Inbox], Iterator[Report]]
CHANGED = "changed"


def rounds(project: Project, inbox: Inbox) -> Iterator[Report]:
    """The screen's job."""
    threadpool_limits(1, "blas")
    preparing = Preparing(project, inbox, questions=True)
    work = Rounds(project, preparing.model)
    for orders in preparing.turns():
        saves_stand_in = preparing.is_offline and project.settings["recipe_is_optional"]
        for _ in work.turn(preparing.model, orders, saves_stand_in or preparing.is_ready):
            save_report(project, report := preparing.told(work.report))  # first, so that `status` never lags behind
            yield report
        preparing.patience = work.patience


class Trainer:
    """Nothing here waits for the job, but `wait`. `report` is replaced whole as news comes, after `hear` has had it."""

    def __init__(self, project: Project, job: Job = rounds, hear: Callable[[Report], object] = id) -> None:
        self._project, self._job, self._hear = project, job, hear
        self._viewer = project.viewer and MODEL_VIEWER  # a screen's job hears no blind answer
        self._erasures = project.settings["erasures"]
        self._news = threading.Condition()
        self._worker: Worker | None = None
        self._basis: list[Any] = []
        self._told: Any = None  # the version of the project that the job knows of
        self._pooled = 0  # and the documents in its pool
        self._asked: dict[str, tuple[int, object]] = {}  # the log's last entry, and the version, at that time
        self.report = Report()
        self.follow()

    @property
    def is_running(self) -> bool:
        return self._worker is not None

    @property
    def is_behind(self) -> bool:
        """Whether a report on newer answers is on its way."""
        return self._lacks(self._told)

    def follow(self, retry: bool = False) -> None:
        """Pass on what has changed in the project. A job that failed starts again at the next change, or on `retry`."""
        project, worker = self._project, self._worker
        is_news = retry or (project.version, len(project.layout.numbers)) != (self._told, self._pooled)
        self._told, self._pooled = project.version, len(project.layout.numbers)
        if project.basis != self._basis or (is_news and not worker):
            self._start()
        elif is_news and worker:
            worker.send(CHANGED)

    def wait(self, seconds: float) -> None:
        """Until it has reported on the project as it is now, or for at most so long."""
        told = self._told
        with self._news:
            self._news.wait_for(lambda: not self._lacks(told), seconds)

    def ask_for(self, study: str) -> None:
        """Have the rounds work out the "slips" or the "outlook" for the project as it is now."""
        if (worker := self._worker) and self._asked.get(study, (0, None))[1] != self._told:
            self._asked[study] = self._project.log.last, self._told
            worker.send(study)

    def read_on_from(self, sentence: int) -> None:
        """Somebody is reading there, and wants the best suggestions."""
        if worker := self._worker:
            worker.send(Reading(sentence))

    def is_working_on(self, study: str) -> bool:
        return self.is_running and self.report.studied.get(study, -1) < self._asked.get(study, (-1,))[0]

    def close(self) -> None:
        with self._news:
            worker, self._worker = self._worker, None
            self._news.notify_all()
        if worker:
            worker.close()

    def _lacks(self, version: Any) -> bool:
        return self.is_running and (self.report.version is None or self.report.version < version)

    def _start(self) -> None:
        project = self._project
        with self._news:  # so that nobody who waits takes the gap for the job's end
            self.close()
            if self._erasures != project.settings["erasures"]:
                self._erasures = project.settings["erasures"]
                clear_caches(project)
            self._basis, self._asked, self.report = project.basis, {}, saved_report(project)
            if project.labels.active and project.layout.size[1]:
                given = project.folder.resolve(), project.registry, self._viewer, self._basis, self._job
                self._worker = Worker(_run, *given)
                threading.Thread(target=self._listen, args=(self._worker,), daemon=True).start()

    def _listen(self, worker: Worker) -> None:
        try:
            for report in worker.results():
                self._take(worker, report)
        except AlframeError as error:
            self._take(worker, evolve(self.report, problem=str(error), is_offline=False, work=None, served=None))
        finally:
            with self._news:
                if worker is self._worker:
                    self.close()

    def _take(self, worker: Worker, report: Report) -> None:
        with self._news:
            if worker is self._worker:
                if report.problem != self.report.problem:
                    logger.warning("%s", report.problem or "Training goes well now.")
                self._hear(report)
                self.report = report
                self._news.notify_all()


def _run(
    inbox: Inbox, folder: Path, registry: Registry, viewer: str | None, basis: list[Any], job: Job
) -> Iterator[Report]:
    with Project.open(folder, registry) as project:
        project.viewer = viewer
        if project.basis == basis:
            erasures = project.settings["erasures"]
            yield from job(project, inbox)
            if project.store.settings()["erasures"] != erasures:
                clear_caches(project)
