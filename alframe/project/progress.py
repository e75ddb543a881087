"""How far a project has come."""

from collections import Counter

import numpy as np

from alframe.project.answers import IMPORT
from alframe.project.cards import Json
from alframe.project.project import Project
from alframe.project.rounds import Report


def progress(project: Project, report: Report) -> Json:
    """What `alframe status --json` prints, and the progress view shows."""
    pool, ledger, labels = project.pool, project.ledger, project.labels
    given = [answer for answer in ledger.standing() if answer.source != IMPORT]
    answers = Counter(answer.person for answer in given if answer.kind == "label")
    seconds: dict[str, float] = {}
    for answer in ledger.log:
        if answer.source != IMPORT:
            seconds[answer.person] = seconds.get(answer.person, 0) + answer.seconds
    estimate = dict(report.estimate or {})
    by_label = estimate.pop("labels", {})
    return {
        "task": project.task_name,
        "metric": project.task.metric,
        "recipe": project.recipe_name,
        "documents": len(pool.document_offsets) - 1,
        "sentences": len(pool),
        "words": len(pool.words),
        "labelled_words": int(np.count_nonzero(ledger.looked)),
        "answers": answers.total(),
        "skipped": len(given) - answers.total(),
        "seconds": round(sum(seconds.values()), 1),
        "people": [{"name": name, "answers": answers[name], "seconds": round(seconds[name], 1)} for name in seconds],
        "labels": [
            {"id": number, "name": name, "count": ledger.counts[number], "estimate": by_label.get(str(number))}
            for number, name in labels.name_of.items()
        ],
        "audit": {"sentences": len(project.audit.sample(ledger)), "waiting": len(project.audit.waiting(ledger))},
        "estimate": estimate or None,
        "stop_reason": report.stop_reason,
        "model": model_state(project, report),
    }


def model_state(project: Project, report: Report) -> Json:
    """`behind` counts the entries of the log that the model has yet to hear; it is None before the first round."""
    behind = None if report.learned is None else max(project.ledger.last - report.learned, 0)
    return {"recipe": report.recipe, "ready": report.ready, "behind": behind, "problem": report.problem}
