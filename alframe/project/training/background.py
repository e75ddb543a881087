"""The screen's hold on the model's process, and the last report that it gave."""

import threading
from typing import Any

from attrs import evolve

from alframe.errors import AlframeError
from alframe.project.project import Project
from alframe.project.training.report import Report, save_report, saved_report
from alframe.project.training.rounds import CHANGED, run_rounds
from alframe.project.training.worker import Worker


class BackgroundModel:
    """Nothing here waits for the model. `report` is replaced whole as news comes."""

    def __init__(self, project: Project) -> None:
        self._project, self._swapping = project, threading.Lock()
        self._worker: Worker | None = None
        self._basis: list[Any] = []
        self._told: object = None
        self._asked: dict[str, int] = {}
        self._failed = False
        self.report = Report()
        self.follow()

    def follow(self) -> None:
        """Pass on what has changed in the project. A process that failed is tried again at the next change."""
        project = self._project
        is_news = project.version != self._told
        if project.basis != self._basis or (is_news and (self._failed or not self._worker)):
            self._start()
        elif is_news and self._worker:
            self._worker.send(CHANGED)
        self._told = project.version

    def ask_for(self, study: str) -> None:
        """Have the "slips" or the "outlook" worked out for the answers so far."""
        if self._worker and self._asked.get(study) != self._project.log.last:
            self._asked[study] = self._project.log.last
            self._worker.send(study)

    def is_working_on(self, study: str) -> bool:
        return not self._failed and self.report.studied.get(study, -1) < self._asked.get(study, -1)

    def close(self) -> None:
        with self._swapping:
            worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _start(self) -> None:
        project = self._project
        self.close()
        self._basis, self._failed, self._asked = project.basis, False, {}
        self.report = saved_report(project)
        if project.labels.active and project.layout.size[1]:
            self._worker = Worker(run_rounds, project.folder.resolve(), project.registry, self._basis)
            threading.Thread(target=self._listen, args=(self._worker, self._basis), daemon=True).start()

    def _listen(self, worker: Worker, basis: list[Any]) -> None:
        try:
            for report in worker.results():
                with self._swapping:
                    if worker is self._worker:
                        # Saved first, so that `status` never lags behind what a screen has shown.
                        save_report(self._project.cache, basis, report)
                        self.report = report
        except AlframeError as error:
            with self._swapping:
                if worker is self._worker:
                    self.report, self._failed = evolve(self.report, problem=str(error), work=None), True
