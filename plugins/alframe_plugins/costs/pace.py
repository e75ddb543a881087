"""A person's pace: seconds for a question, a word, a span and a correction."""

import numpy as np
from attrs import field, frozen, validators

from alframe import Work
from alframe.arrays import Floats

LATEST = 500  # answers; people speed up as they learn the task
BREAK = 10  # an answer that took this many times what is usual for the person holds a break
SCATTER = 0.4  # how far the logarithm of one answer's seconds usually lies from its expectation
# How far people's logarithms lie from the stated pace: for their speed as a whole, and for each part beside that.
SPEED_SPREAD, PART_SPREAD = 1.0, 0.7
SHARE = validators.and_(validators.gt(0.0), validators.le(1.0))
POSITIVE = validators.and_(validators.gt(0.0), validators.lt(np.inf))


@frozen
class Pace:
    """Someone who reads 240 words a minute, and reads the share `rest` of the sentence beyond the asked range.

    The other options are seconds: for taking up a question, reading a word, deciding on a span, and correcting one.
    """

    question: float = field(default=1.5, validator=POSITIVE)
    word: float = field(default=0.25, validator=POSITIVE)
    rest: float = field(default=0.6, validator=SHARE)
    span: float = field(default=0.5, validator=POSITIVE)
    correction: float = field(default=3.0, validator=POSITIVE)

    def seconds(self, work: Work) -> Floats:
        reading = self.word * (work.asked + self.rest * work.rest)
        return self.question + reading + self.span * work.spans + self.correction * work.corrections

    def fitted(self, work: Work, seconds: Floats) -> "Pace":
        """Few answers move it little. The fit is to logarithms, under a loss that a short break hardly pulls on."""
        from scipy.optimize import least_squares

        seconds = np.asarray(seconds, np.float64)
        timed = np.flatnonzero(np.isfinite(seconds) & (seconds > 0))[-LATEST:]
        slowness = np.log(seconds[timed] / self.seconds(work)[timed])
        usual = np.median(np.append(slowness, [0, 0]))
        timed = timed[slowness < usual + np.log(BREAK)]
        if not len(timed):
            return self
        taken = np.log(seconds[timed])

        def misfits(changes: Floats) -> Floats:
            errors = (np.log(self._changed(changes).seconds(work)[timed]) - taken) / SCATTER
            # Cauchy's loss for the answers, and squares for the distance from this pace.
            damped = np.sign(errors) * np.sqrt(2 * np.log1p(errors**2))
            return np.concatenate([damped, changes[:1] / SPEED_SPREAD, changes[1:] / PART_SPREAD])

        return self._changed(least_squares(misfits, [usual, 0, 0, 0, 0, 0]).x)

    def _changed(self, logarithms: Floats) -> "Pace":
        speed, question, word, rest, span, correction = np.exp(logarithms).tolist()
        return Pace(
            question=self.question * question * speed,
            word=self.word * word * speed,
            rest=min(self.rest * rest, 1),
            span=self.span * span * speed,
            correction=self.correction * correction * speed,
        )


@frozen
class Skimmer(Pace):
    """Someone who reads 240 words a minute: the asked range, and a quarter of the rest of its sentence."""

    rest: float = field(default=0.25, validator=SHARE)


@frozen
class Careful(Pace):
    """Someone who reads 240 words a minute, and reads the whole sentence of every question."""

    rest: float = field(default=1.0, validator=SHARE)
