"""The job of the model's process: it follows the log, and reports after each refit."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve
from threadpoolctl import threadpool_limits

from alframe.arrays import Ints
from alframe.framework.recipes import Source
from alframe.framework.registry import Registry
from alframe.learning.outlook import search_advice
from alframe.progress import Progress
from alframe.project.project import Project
from alframe.project.training import measuring
from alframe.project.training.following import ProjectLoop
from alframe.project.training.preparing import Finished, Prepared, grown, prepare
from alframe.project.training.report import Report
from alframe.project.training.worker import Inbox, news_in

CHANGED, SLIPS, OUTLOOK = "changed", "slips", "outlook"  # what the screen's process may send
QUESTIONS = 60  # enough for several people until the next round
PACED_PEOPLE, LATEST_ENTRIES = 3, 30  # so many of the authors of so many entries get questions for their own pace
# Tagging the whole pool follows every round while it is quick. After that, it gets this share of the time.
QUICK_SECONDS, TAGGING_SHARE = 1, 0.25
RETRY_SECONDS = 300  # for a recipe that failed, as when its download found no network


def run_rounds(inbox: Inbox, folder: Path, registry: Registry, basis: list[Any]) -> Iterator[Report]:
    """Reports, for as long as the project keeps its basis."""
    threadpool_limits(1, "blas")
    with Project.open(folder, registry) as project:
        if project.basis != basis:
            return
        rounds = Rounds(project, inbox)
        news: list[object] = []
        while project.basis == basis:
            yield from rounds.follow(news)
            news = news_in(inbox, rounds.patience)
            project.refresh()


class Rounds:
    """With a slow recipe, its student asks the questions until that recipe has prepared a first part of the pool."""

    def __init__(self, project: Project, inbox: Inbox) -> None:
        self._project, self._inbox, self._student = project, inbox, project.student
        self._own: Source = project.settings["recipe"]
        self._recipe = self._student or self._own  # the one in use
        self._model = ProjectLoop(project, self._recipe, project.audit.held_out)
        self._report = Report(recipe=self._student or project.recipe_name, ready=0 if self._student else 1)
        self._preparing: Source | None = None
        self._first_part: Ints | None = None
        self._asked: object = None  # the version of the project that the questions are for
        self._is_tagged = False
        self._tag_after = self._retry_after = 0.0

    @property
    def patience(self) -> float | None:
        """How long it may wait for news."""
        return None if self._is_tagged else max(self._tag_after - time.monotonic(), 0)

    def follow(self, news: list[object]) -> Iterator[Report]:
        for message in news:
            self._hear(message)
        self._keep_preparing()
        if self._asked != self._project.version:
            self._ask()
        if not self._is_tagged and time.monotonic() >= self._tag_after:
            self._tag()
        yield self._report
        for study in (SLIPS, OUTLOOK):
            if study in news:
                self._study(study)
                yield self._report

    def _hear(self, message: object) -> None:
        if isinstance(message, Progress):
            self._change(work=message)
        elif isinstance(message, Prepared):
            self._adopt(message)
        elif isinstance(message, Finished):
            self._change(work=None)
            if message.error:
                self._first_part, self._retry_after = None, time.monotonic() + RETRY_SECONDS
                name = self._project.recipe_name if self._preparing == self._own else self._preparing
                self._change(problem=f"The recipe {name!r} could not go on. {message.error}")
            self._preparing = None

    def _adopt(self, prepared: Prepared) -> None:
        self._model, self._recipe = prepared
        self._first_part, self._asked, self._tag_after = None, None, 0
        if self._recipe == self._own:
            ready = len(self._model.loop.pool.words) / len(self._project.pool.words)
            self._change(recipe=self._project.recipe_name, ready=ready, problem=None)

    def _keep_preparing(self) -> None:
        project, model, part = self._project, self._model, None
        is_standing_in, is_current = self._recipe != self._own, model.is_current(project)
        if self._preparing or (is_current and model.is_whole and not is_standing_in):
            return
        if time.monotonic() >= self._retry_after:
            self._preparing = self._own
            if self._student:
                part = grown(project, np.empty(0, np.int64) if is_standing_in else model.sentences)
            # Questions stay within the first part meanwhile, so that the slow recipe takes over with every answer.
            self._first_part = part if is_standing_in and is_current else None
        elif is_standing_in and not is_current:
            self._preparing = self._recipe
        if self._preparing:
            prepare(self._inbox, project, self._preparing, part)

    def _ask(self) -> None:
        project, model, questions = self._project, self._model, {}
        model.catch_up(project)
        latest = dict.fromkeys(entry.person for entry in project.log.entries[:-LATEST_ENTRIES:-1] if entry.is_given)
        for person in list(latest)[:PACED_PEOPLE] or [""]:
            model.set_pace(project, person)
            questions[person] = model.ask(QUESTIONS, self._first_part) or model.ask(QUESTIONS)
        # What it has not read yet may hold more to learn.
        reason = model.loop.stop_reason if model.is_whole and model.is_current(project) else None
        advice = search_advice(model.loop.labels)
        self._change(learned=model.learned, questions=questions, stop_reason=reason, advice=advice)
        self._asked, self._is_tagged = project.version, False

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
