"""How far a project has come."""

import numpy as np

from alframe.learning.loop import SPENT
from alframe.project.dealing.team import Team
from alframe.project.project import Project
from alframe.project.state import State
from alframe.project.training.report import Json, Report
from alframe.project.views.audit import FEWEST_SENTENCES, REAL_PART
from alframe.project.views.facts import fact_counts
from alframe.project.views.intervals import MEASURES
from alframe.project.views.outlook import outlook


def progress(project: Project, report: Report) -> Json:
    """What `alframe status --json` prints, and the progress view shows."""
    pool, log, standing, audit = project.pool, project.log, project.standing, project.audit
    found, untested = dict(latest_estimate(project, report) or {}), audit.untested(standing)
    by_label, waiting = found.pop("labels", {}), len(audit.waiting(standing))
    estimate = found if headline(project, report) else None
    if found:
        found |= {"recipe": (report.measured or {})["recipe"], "is_current": report.is_measured(project)}
    reason = stop_reason(project, report)
    advice = None if reason else report.advice
    return {
        "task": project.task_name,
        "metric": project.task.metric,
        "recipe": project.recipe_name,
        "documents": len(project.texts.numbers),
        "sentences": project.size.sentences,
        "words": project.size.words,
        "pool_words": len(pool.words),
        "labelled_words": int(np.count_nonzero(standing.answered)),
        "finished": is_finished(project),
        "answers": log.answers,
        "skipped": len(log.skips),
        "seconds": round(sum(log.seconds_by.values()), 1),
        "people": [
            {"name": name, "answers": log.answers_by[name], "seconds": round(seconds, 1)}
            for name, seconds in log.seconds_by.items()
        ],
        "disputes": standing.dispute_count + project.facts.dispute_count,
        "labels": [
            {"id": number, "name": name, "count": standing.counts[name], "estimate": estimate and by_label.get(name)}
            for name, number in project.labels.id_of.items()
        ],
        "facts": _facts(project, report),
        "audit": {
            "sentences": len(audit.sample(standing)),
            "waiting": waiting,
            "reopened": audit.reopened(standing),
            "untested": round(untested, 3),
        },
        "estimate": estimate,
        "no_estimate": None if estimate else _obstacle(project, report),
        "partial_estimate": None if estimate or not found else found,
        "estimate_is_for": _meaning(found) if found else None,
        "sources": report.sources,
        "tradeoff": report.tradeoff,
        "stop_reason": reason,
        "advice": advice,
        **outlook(project, estimate, reason, advice),
        "model": model_state(project, report),
    }


def latest_estimate(project: State, report: Report) -> Json | None:
    """One from before texts or labels were added may no longer stand for all the texts."""
    if not (report.estimate and report.measured):
        return None
    is_old = report.measured["version"][:2] != [*project.version[:2]]  # answers alone are not worth the look
    if is_old and report.estimate["stands_for"] == "all" and project.audit.untested(project.standing) >= REAL_PART:
        return report.estimate | {"stands_for": "tested", "pool_f1": None}
    return report.estimate


def headline(project: State, report: Report) -> Json | None:
    """F1 on new documents, if that can be told."""
    found = latest_estimate(project, report)
    return found["f1"] if found and found["stands_for"] == "all" else None


def _facts(project: State, report: Report) -> list[Json]:
    """A row for each relation, and for each value of an attribute."""
    counts, scores = fact_counts(project), (report.facts or {}).get("scores", ())
    found = {(row["name"], row["value"]): {key: row[key] for key in ("mentions", *MEASURES)} for row in scores}
    keys = [(topic.name, value) for topic in project.topics for value in topic.values or [True]]
    return [{"name": key[0], "value": key[1], "count": counts[key], "estimate": found.get(key)} for key in keys]


def _meaning(found: Json) -> str:
    if found["stands_for"] == "files":
        return "documents like those that came with their labels, which may be unlike your other texts"
    like = "your texts" if found["stands_for"] == "all" else "the part of your texts that is tested"
    if found["is_one_text"]:
        return f"more of the same text as {like}: one document cannot tell how the model does on others"
    return f"new documents like {like}"


def _obstacle(project: State, report: Report) -> str:
    """Why there is no estimate."""
    audit, standing = project.audit, project.standing
    done, waiting = audit.worth(audit.sample(standing)), audit.worth(audit.waiting(standing))
    untested = audit.untested(standing)
    if done + waiting < FEWEST_SENTENCES or (untested >= REAL_PART and not waiting):
        return "There are too few sentences to test the model on. Add more texts."
    if (reopened := audit.reopened(standing)) and len(project.labels.names) > 1 and untested >= REAL_PART:
        return f"A label was added, so {reopened:,} test sentences must be looked at again."
    if done >= FEWEST_SENTENCES and untested >= REAL_PART:
        return f"{untested:.0%} of the words are in untested texts. The next test sentences come from those."
    if done < FEWEST_SENTENCES:
        return f"It needs test sentences, which are random ones that you label: {FEWEST_SENTENCES - done} more at most."
    if report.is_measured(project):
        return "The test sentences have too little to find so far. Label more of them."
    return "The model has yet to be tested on the latest answers."


def is_finished(project: Project) -> bool:
    """Whether every word is labelled, by as many people as it was meant for."""
    settled = project.standing.settled
    return bool(0 < len(settled) == project.size.words and settled.all() and not len(Team(project).waiting()))


def stop_reason(project: Project, report: Report) -> str | None:
    if is_finished(project):
        return SPENT
    # A model may have no doubts about texts of a new kind, and be wrong.
    found = latest_estimate(project, report)
    if report.stop_reason == SPENT or (found and found["stands_for"] != "all"):
        return None
    # The rule looks only at spans, so it may not speak before each attribute and relation has a score too.
    scored = {row["name"] for row in (report.facts or {}).get("scores", ())}
    return report.stop_reason if scored.issuperset(topic.name for topic in project.topics) else None


def model_state(project: State, report: Report) -> Json:
    """`behind` counts the entries of the log that the model has yet to hear; it is None before the first round."""
    behind = None if report.learned is None else max(project.log.last - report.learned, 0)
    if behind == 0 and report.version not in (None, project.version):  # as when a word list has changed
        behind = 1
    work = report.work and report.work._asdict()
    state = {"recipe": report.recipe, "ready": report.ready, "trained": report.trained, "problem": report.problem}
    return state | {"behind": behind, "work": work}
