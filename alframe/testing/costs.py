"""The checks of a cost."""

import numpy as np

from alframe import Cost, Work
from alframe.arrays import Floats
from alframe.testing.subject import Subject, close, expect

WORK = Work(*np.array([[1, 0, 0, 0], [7, 13, 1, 0], [7, 13, 1, 1], [40, 0, 5, 3]]).T)


def _seconds(plugin: Cost) -> Floats:
    seconds = np.asarray(plugin.seconds(WORK), float)
    is_sound = seconds.shape == WORK.asked.shape and (np.isfinite(seconds) & (seconds > 0)).all()
    expect(is_sound, "it does not give a finite time above 0 for each question")
    return seconds


def times_every_question(subject: Subject) -> None:
    _seconds(subject.make())


def fits_a_copy_to_any_times(subject: Subject) -> None:
    plugin = subject.make()
    before = _seconds(plugin)
    _seconds(plugin.fitted(Work.of([]), np.empty(0)))
    for times in ([0, 0, 0, 0], [2, 5, 9, 30], [2, 0, 3_600, 30]):
        _seconds(plugin.fitted(WORK, np.array(times, float)))
    expect(close(_seconds(plugin), before), "`fitted` changed the cost itself, which all people share")


CHECKS = (times_every_question, fits_a_copy_to_any_times)
