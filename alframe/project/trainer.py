"""The server's hold on the trainer's process, and the last report that it gave."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import astuple, evolve

from alframe import AlframeError, Question
from alframe.disk import replacing
from alframe.project.project import Project
from alframe.project.rounds import ANSWERED, REVIEW, Report, run_rounds
from alframe.project.worker import Worker

REPORT = "report-1.json"
SAVED = ("learned", "stop_reason", "recipe", "ready", "estimate")


class Trainer:
    """Nothing here waits for the model. `report` is replaced whole as news comes."""

    def __init__(self, project: Project) -> None:
        self._project, self._swapping = project, threading.Lock()
        self._worker: Worker | None = None
        self._shape: list[Any] = []
        self._told = self._review_asked = -1
        self._failed = False
        self.report = Report()
        self.follow()

    def follow(self) -> None:
        """Pass on what has changed in the project. A trainer that failed is tried again at the next answer."""
        project = self._project
        is_news = project.ledger.last != self._told
        if project.shape != self._shape or (self._failed and is_news):
            self.close()
            self._shape, self._failed, self._review_asked = project.shape, False, -1
            self.report = saved_report(project)
            self._worker = Worker(run_rounds, project.folder.resolve(), project.registry, self._shape)
            threading.Thread(target=self._listen, args=(self._worker, self._shape), daemon=True).start()
        elif is_news and self._worker:
            self._worker.send(ANSWERED)
        self._told = project.ledger.last

    def ask_for_review(self) -> None:
        if self._worker and self._review_asked != self._told:
            self._review_asked = self._told
            self._worker.send(REVIEW)

    @property
    def is_reviewing(self) -> bool:
        reviewed = -1 if self.report.reviewed is None else self.report.reviewed
        return not self._failed and reviewed < self._review_asked

    def close(self) -> None:
        with self._swapping:
            worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _listen(self, worker: Worker, shape: list[Any]) -> None:
        try:
            for changes in worker.results():
                with self._swapping:
                    if worker is self._worker:
                        self.report = evolve(self.report, **changes)
                        _save(self._project.cache, shape, self.report)
        except AlframeError as error:
            with self._swapping:
                if worker is self._worker:
                    self.report, self._failed = evolve(self.report, problem=str(error)), True


def saved_report(project: Project) -> Report:
    """The last report on the project as it now is, for `status` and for the first questions after a restart."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads((project.cache / REPORT).read_bytes())
        if saved["shape"] == project.shape and (saved["learned"] or 0) <= project.ledger.last:
            return Report(questions=[Question(*row) for row in saved["questions"]], **{k: saved[k] for k in SAVED})
    return Report()


def _save(folder: Path, shape: list[Any], report: Report) -> None:
    saved = {name: getattr(report, name) for name in SAVED}
    saved |= {"shape": shape, "questions": [astuple(question, recurse=False) for question in report.questions]}
    with suppress(OSError):  # it can be made again
        folder.mkdir(exist_ok=True)
        with replacing(folder / REPORT) as draft:
            draft.write_text(json.dumps(saved), encoding="utf-8")
