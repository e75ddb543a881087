"""How far a project has come."""

from itertools import islice

import numpy as np

from alframe.arrays import Floats
from alframe.learning.loop import SPENT
from alframe.learning.outlook import likely_gain
from alframe.project.state import State
from alframe.project.training.report import Json, Report
from alframe.project.views.audit import settled_shares

FORECAST_MINUTES = 15
LATEST_ANSWERS = 200  # tell the seconds that a word takes


def progress(project: State, report: Report) -> Json:
    """What `alframe status --json` prints, and the progress view shows."""
    pool, log, standing = project.pool, project.log, project.standing
    estimate = dict(report.estimate or {})
    by_label = estimate.pop("labels", {})
    if estimate and is_finished(project):
        estimate["pool_f1"] = dict.fromkeys(estimate["pool_f1"], 1.0)
    waiting = project.audit.waiting(standing).tolist()
    reopened = sum(bool(standing.answered[project.layout.positions(sentence)].all()) for sentence in waiting)
    reason = stop_reason(project, report)
    return {
        "task": project.task_name,
        "metric": project.task.metric,
        "recipe": project.recipe_name,
        "documents": len(project.texts.documents),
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
        "disputes": sum(map(len, standing.disputes.values())),
        "labels": [
            {"id": number, "name": name, "count": standing.counts[name], "estimate": by_label.get(name)}
            for name, number in project.labels.id_of.items()
        ],
        "audit": {"sentences": len(project.audit.sample(standing)), "waiting": len(waiting), "reopened": reopened},
        "estimate": estimate or None,
        "sources": report.sources,
        "tradeoff": report.tradeoff,
        "forecast": None if reason else _forecast(project, report),
        "stop_reason": reason,
        "advice": None if reason else report.advice,
        "model": model_state(project, report),
    }


def is_finished(project: State) -> bool:
    return bool(len(project.standing.settled) and project.standing.settled.all())


def stop_reason(project: State, report: Report) -> str | None:
    return SPENT if is_finished(project) else report.stop_reason


def model_state(project: State, report: Report) -> Json:
    """`behind` counts the entries of the log that the model has yet to hear; it is None before the first round."""
    behind = None if report.learned is None else max(project.log.last - report.learned, 0)
    work = report.work and report.work._asdict()
    return {"recipe": report.recipe, "ready": report.ready, "behind": behind, "problem": report.problem, "work": work}


def document_shares(project: State) -> Floats:
    """For each document, the share of its words that are labelled."""
    return settled_shares(project.pool, project.standing)


def _forecast(project: State, report: Report) -> Json | None:
    """What more time is likely to add to F1. Labels from files count as if they had taken people's time too."""
    timed = (e for e in reversed(project.log.current.values()) if e.kind == "answer" and e.statement.seconds)
    if not (report.estimate and (latest := list(islice(timed, LATEST_ANSWERS)))):
        return None
    askable = ~project.audit.held_out[project.pool.sentence_of]
    taught = int(np.count_nonzero(project.standing.answered & askable))
    words = sum(end - start for start, end in (project.layout.flat(e.document, e.start, e.end) for e in latest))
    minutes = taught * sum(entry.statement.seconds for entry in latest) / max(words, 1) / 60
    gain = likely_gain(report.estimate["f1"]["value"], minutes, taught / max(int(askable.sum()), 1))
    if not (gain and gain.high):  # an audit with no error yet says nothing of what is left to gain
        return None
    return {"minutes": FORECAST_MINUTES, "gain": {name: float(part) for name, part in gain._asdict().items()}}
