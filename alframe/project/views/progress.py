"""How far a project has come."""

import numpy as np

from alframe.arrays import Floats
from alframe.learning.loop import SPENT
from alframe.project.dealing.team import Team
from alframe.project.project import Project
from alframe.project.state import State
from alframe.project.training.report import Json, Report
from alframe.project.views.audit import settled_shares


def progress(project: Project, report: Report) -> Json:
    """What `alframe status --json` prints, and the progress view shows."""
    pool, log, standing, audit = project.pool, project.log, project.standing, project.audit
    estimate = dict(report.estimate or {})
    by_label = estimate.pop("labels", {})
    if estimate and is_finished(project):
        estimate["pool_f1"] = dict.fromkeys(estimate["pool_f1"], 1.0)
    reason = stop_reason(project, report)
    return {
        "task": project.task_name,
        "metric": project.task.metric,
        "recipe": project.recipe_name,
        "documents": len(project.texts.numbers),
        "sentences": len(pool),
        "words": len(pool.words),
        "labelled_words": int(np.count_nonzero(standing.answered)),
        "finished": is_finished(project),
        "answers": log.answers,
        "skipped": len(log.skips),
        "seconds": round(sum(log.seconds_by.values()), 1),
        "people": [
            {"name": name, "answers": log.answers_by[name], "seconds": round(seconds, 1)}
            for name, seconds in log.seconds_by.items()
        ],
        "disputes": standing.dispute_count,
        "labels": [
            {"id": number, "name": name, "count": standing.counts[name], "estimate": by_label.get(name)}
            for name, number in project.labels.id_of.items()
        ],
        "audit": {
            "sentences": len(audit.sample(standing)),
            "waiting": len(audit.waiting(standing)),
            "reopened": audit.reopened(standing),
        },
        "estimate": estimate or None,
        "sources": report.sources,
        "tradeoff": report.tradeoff,
        "forecast": None if reason else report.forecast,
        "stop_reason": reason,
        "advice": None if reason else report.advice,
        "model": model_state(project, report),
    }


def is_finished(project: Project) -> bool:
    """Whether every word is labelled, by as many people as it was meant for."""
    settled = project.standing.settled
    return bool(len(settled) and settled.all() and not len(Team(project).waiting()))


def stop_reason(project: Project, report: Report) -> str | None:
    if is_finished(project):
        return SPENT
    return None if report.stop_reason == SPENT else report.stop_reason


def model_state(project: State, report: Report) -> Json:
    """`behind` counts the entries of the log that the model has yet to hear; it is None before the first round."""
    behind = None if report.learned is None else max(project.log.last - report.learned, 0)
    if behind == 0 and report.version not in (None, project.version):  # as when a word list has changed
        behind = 1
    work = report.work and report.work._asdict()
    state = {"recipe": report.recipe, "ready": report.ready, "trained": report.trained, "problem": report.problem}
    return state | {"behind": behind, "work": work}


def document_shares(project: State) -> Floats:
    """For each document, the share of its words that are labelled."""
    return settled_shares(project.pool, project.standing)
