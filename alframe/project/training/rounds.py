"""The screen's job: it follows the log, and reports after each refit."""

import time
from collections.abc import Iterator
from typing import Any

from attrs import evolve
from threadpoolctl import threadpool_limits

from alframe.learning.outlook import search_advice
from alframe.project.project import Project
from alframe.project.training import measuring
from alframe.project.training.preparing import Preparing
from alframe.project.training.report import Report, save_report
from alframe.project.training.worker import Inbox

SLIPS, OUTLOOK = "slips", "outlook"  # what the screen may ask for
QUESTIONS = 60  # enough for several people until the next round
PACED_PEOPLE, LATEST_ENTRIES = 3, 30  # so many of the authors of so many entries get questions for their own pace
# Tagging the whole pool follows every round while it is quick. After that, it gets this share of the time.
QUICK_SECONDS, TAGGING_SHARE = 1, 0.25


def rounds(project: Project, inbox: Inbox) -> Iterator[Report]:
    threadpool_limits(1, "blas")
    for report in _Rounds(project, inbox).reports():
        save_report(project, report)  # first, so that `status` never lags behind what a screen has shown
        yield report


class _Rounds:
    def __init__(self, project: Project, inbox: Inbox) -> None:
        self._project, self._preparing = project, Preparing(project, inbox, questions=True)
        self._model, self._report = self._preparing.model, Report()
        self._is_tagged, self._tag_after = False, 0.0

    def reports(self) -> Iterator[Report]:
        preparing = self._preparing
        for orders in preparing.turns():
            if self._model is not preparing.model or self._report.version != self._project.version:
                self._model = preparing.model
                self._ask()
            if not self._is_tagged and time.monotonic() >= self._tag_after:
                self._tag()
            yield preparing.told(self._report)
            for study in (SLIPS, OUTLOOK):
                if study in orders:
                    self._study(study)
                    yield preparing.told(self._report)
            preparing.patience = None if self._is_tagged else max(self._tag_after - time.monotonic(), 0)

    def _ask(self) -> None:
        project, model, questions = self._project, self._model, {}
        model.catch_up(project)
        latest = dict.fromkeys(entry.person for entry in project.log.entries[:-LATEST_ENTRIES:-1] if entry.is_given)
        for person in list(latest)[:PACED_PEOPLE] or [""]:
            model.set_pace(project, person)
            questions[person] = model.ask(QUESTIONS, self._preparing.first_part) or model.ask(QUESTIONS)
        # What it has not read yet may hold more to learn.
        reason = model.loop.stop_reason if model.is_whole and model.is_current(project) else None
        advice = search_advice(model.loop.labels)
        self._change(learned=model.learned, questions=questions, stop_reason=reason, advice=advice)
        self._change(version=project.version, trained=model.can_predict)
        self._is_tagged = False

    def _tag(self) -> None:
        project, model, began = self._project, self._model, time.monotonic()
        predicted = model.predict() if model.can_predict else None
        estimate = None if predicted is None else measuring.model_estimate(project, model, predicted)
        forecast = estimate and measuring.forecast(project, estimate["f1"]["value"])
        sources = measuring.source_estimates(project, model)
        self._change(predicted=predicted, estimate=estimate, forecast=forecast, sources=sources)
        seconds = time.monotonic() - began
        self._is_tagged, self._tag_after = True, began + seconds / TAGGING_SHARE if seconds > QUICK_SECONDS else 0

    def _study(self, study: str) -> None:
        if study == SLIPS:
            self._change(slips=measuring.likely_slips(self._project, self._model))
        else:
            self._change(tradeoff=measuring.confidence_tradeoff(self._project, self._model))
        self._change(studied={**self._report.studied, study: self._model.learned})

    def _change(self, **changes: Any) -> None:
        self._report = evolve(self._report, **changes)
