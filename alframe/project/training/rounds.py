"""After each change to a project: fresh questions first, then its tagged pool and its estimate."""

import time
from collections.abc import Iterator
from typing import Any

from attrs import evolve

from alframe.errors import AlframeError
from alframe.learning.loop import NOTHING_LEFT, SPENT
from alframe.learning.outlook import search_advice
from alframe.project.resolver.sight import MODEL_VIEWER
from alframe.project.state import State
from alframe.project.training import measuring
from alframe.project.training.estimating import estimating
from alframe.project.training.facts import checked_facts
from alframe.project.training.final import usable_loop
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Report, save_report, saved_report

SLIPS, OUTLOOK = "slips", "outlook"  # what the screen may ask for
QUESTIONS, FACT_QUESTIONS = 60, 15  # enough for several people until the next round
PACED_PEOPLE, LATEST_ENTRIES = 3, 30  # so many of the authors of so many entries get questions for their own pace
# Tagging the whole pool, and estimating, follow every round while quick. After that, each gets a share of the time.
QUICK_SECONDS, TIME_SHARE = 1, 0.25
STEADY = 0.1  # advice to stop stands until the labelled words have changed by this share since it last held


def current_report(project: State) -> Report:
    """The saved report if its estimate is of the project as it now is, and else a new one. That can take a while."""
    report = saved_report(project)
    if report.measured == _measured(project, project.recipe_name):
        return report
    with project.seen_by(MODEL_VIEWER):
        # With nothing to measure, advice alone is not worth a slow recipe's time.
        if not project.audit.test(project.standing) and (project.stand_in or not project.standing.answered.any()):
            return report if report.is_measured(project) else Report(learned=report.learned)
        try:
            work = Rounds(project, usable_loop(project, project.audit.held_out))
        except AlframeError as error:
            return Report(problem=str(error))
        work.ask()
        while work.measure():
            pass
    report = evolve(work.report, recipe=work.model.recipe_name, ready=1, tradeoff=None)
    save_report(project, report)
    return report


class _Chore:
    """Work that follows the rounds, but leaves them most of the time."""

    def __init__(self) -> None:
        self.is_due, self.after, self.seconds = True, 0.0, 0.0

    @property
    def may_run(self) -> bool:
        return self.is_due and time.monotonic() >= self.after

    def rest(self) -> None:
        self.after = time.monotonic() + self.seconds * (1 / TIME_SHARE - 1) * (self.seconds > QUICK_SECONDS)
        self.seconds = 0


class Rounds:
    """It estimates one fit at a time, so that an answer that comes meanwhile soon gives fresh questions."""

    def __init__(self, project: State, model: ProjectLoop) -> None:
        self._project, self.model, self.report = project, model, saved_report(project)
        self._tagging, self._measuring = _Chore(), _Chore()
        self._estimating: Iterator[Any] | None = None
        self._measured: dict[str, Any] = {}
        self._may_measure = True

    @property
    def patience(self) -> float | None:
        """How long it may wait for news."""
        chores = (self._tagging, self._measuring) if self._may_measure else (self._tagging,)
        return min((max(chore.after - time.monotonic(), 0) for chore in chores if chore.is_due), default=None)

    def turn(self, model: ProjectLoop, orders: list[object], is_saved_kind: bool) -> Iterator[None]:
        """Stops whenever there is something to report. Only a model of the kind that `train` saves is measured."""
        project = self._project
        if model is not self.model or not model.is_current(project):
            self._estimating, self._measuring.after, self._tagging.after = None, 0, 0
        if model is not self.model or self.report.version != project.version:
            self.model = model
            self.ask()
        if self._tagging.may_run:
            self._tag()
        yield
        if SLIPS in orders:
            self._study(SLIPS, slips=measuring.likely_slips(project, model))
            yield
        self._may_measure = is_saved_kind and model.is_current(project)
        if OUTLOOK in orders:
            self._measuring.after = 0
            self._study(OUTLOOK, tradeoff=measuring.confidence_tradeoff(project, model) if self._may_measure else None)
            yield
        if self._may_measure and self._measuring.may_run and not self.measure():
            yield

    def ask(self) -> None:
        project, model, questions = self._project, self.model, {}
        model.catch_up(project)
        latest = dict.fromkeys(entry.person for entry in project.log.entries[:-LATEST_ENTRIES:-1] if entry.is_given)
        for person in list(latest)[:PACED_PEOPLE] or [""]:
            model.set_pace(project, person)
            questions[person] = model.ask(QUESTIONS)
        self._change(version=project.version, learned=model.learned, trained=model.can_predict, questions=questions)
        self._change(fact_questions=model.ask_facts(FACT_QUESTIONS))
        self._change(advice=search_advice(model.loop.labels), sources=measuring.source_estimates(project, model))
        self._advise()
        self._tagging.is_due = self._measuring.is_due = True

    def measure(self) -> bool:
        """One fit further. Says whether there are more to come."""
        project, began = self._project, time.monotonic()
        if self._estimating is None:
            self._estimating = estimating(project, self.model)
            self._measured = _measured(project, self.model.recipe_name)
        estimate = next(self._estimating, False)
        self._measuring.seconds += time.monotonic() - began
        if estimate is None:
            return True
        self._change(estimate=estimate or None, facts=checked_facts(project, self.model), measured=self._measured)
        self._estimating, self._measuring.is_due = None, not self.report.is_measured(project)
        self._measuring.rest()
        return False

    def _advise(self) -> None:
        project, model, earlier = self._project, self.model, self.report.stop_basis
        *basis, words = now = [*project.version[:2], int(project.standing.answered.sum())]
        reason = model.loop.stop_reason if model.is_current(project) else None
        if reason in (SPENT, NOTHING_LEFT) and (len(project.texts.reserve) or not model.is_whole):
            reason = None  # more will be brought in
        if reason or not (earlier and earlier[:2] == basis and abs(words - earlier[2]) <= STEADY * earlier[2]):
            is_advice = reason not in (None, SPENT, NOTHING_LEFT)
            self._change(stop_reason=reason, stop_basis=now if is_advice else None)

    def _tag(self) -> None:
        began = time.monotonic()
        self._change(predicted=self.model.predict() if self.model.can_predict else None)
        self._tagging.is_due, self._tagging.seconds = False, time.monotonic() - began
        self._tagging.rest()

    def _study(self, study: str, **found: Any) -> None:
        self._change(studied={**self.report.studied, study: self.model.learned}, **found)

    def _change(self, **changes: Any) -> None:
        self.report = evolve(self.report, **changes)


def _measured(project: State, recipe: str) -> dict[str, Any]:
    return {"version": [*project.version], "documents": len(project.texts.documents), "recipe": recipe}
