"""Whether to go on: one verdict from the stopping rule, the score and the forecast, so that they never disagree."""

from itertools import islice

import numpy as np

from alframe.learning.outlook import Gain, likely_gain
from alframe.project.state import State
from alframe.project.training.report import Json

FORECAST_MINUTES = 15
LATEST_ANSWERS = 200  # tell the seconds that a word takes
POINT = 0.01
STOP, GO_ON, LITTLE, UNKNOWN = (
    "You could stop here",
    "More answers should still help",
    "More answers will add little",
    "Too soon to say",
)


def outlook(project: State, estimate: Json | None, stop_reason: str | None, advice: str | None) -> Json:
    """Between the verdicts on a forecast lies UNKNOWN, so that noise in the score cannot turn one into the other."""
    if stop_reason:
        return _verdict(STOP, stop_reason)
    if advice:
        return _verdict(GO_ON, advice)
    if not estimate:
        return _verdict(UNKNOWN, "A forecast needs the model's score.")
    gain, at_worst = (_gain(project, estimate["f1"][part]) for part in ("value", "low"))
    if not gain:
        return _verdict(UNKNOWN, "A forecast needs a few minutes of answers, and a model that finds something.")
    forecast = {"minutes": FORECAST_MINUTES, "gain": {name: float(part) for name, part in gain._asdict().items()}}
    adds = f"Another {FORECAST_MINUTES} minutes is likely to add"
    if gain.value >= POINT:
        points = round(gain.value / POINT)
        return _verdict(GO_ON, f"{adds} about {points} point{'s' * (points > 1)} to the score.", forecast)
    if at_worst and at_worst.value < POINT:
        return _verdict(LITTLE, f"{adds} less than a point to the score.", forecast)
    return _verdict(
        UNKNOWN, "At this score there is little left to gain, but it may be lower. Test sentences will tell."
    )


def _verdict(verdict: str, reason: str, forecast: Json | None = None) -> Json:
    return {"verdict": verdict, "verdict_reason": reason, "forecast": forecast}


def _gain(project: State, f1: float) -> Gain | None:
    """What more time is likely to add to F1. Labels from files count as if they had taken people's time too."""
    timed = (
        entry for entry in reversed(project.log.current.values()) if entry.kind == "answer" and entry.statement.seconds
    )
    latest = [entry for entry in islice(timed, LATEST_ANSWERS) if entry.document in project.layout]
    places = (project.layout.flat(entry.document, entry.start, entry.end) for entry in latest)
    words = sum(end - start for start, end in places)
    seconds_a_word = sum(entry.statement.seconds for entry in latest) / max(words, 1)
    askable = ~project.audit.held_out[project.pool.sentence_of]
    taught = int(np.count_nonzero(project.standing.answered & askable))
    return likely_gain(f1, taught * seconds_a_word / 60, taught / max(int(askable.sum()), 1), FORECAST_MINUTES)
