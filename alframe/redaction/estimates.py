"""From the names that held-out models left, to the bar for an aim and to what is likely left at that bar."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from attrs import Factory, frozen

from alframe.arrays import Bools, Floats, Ints
from alframe.errors import AlframeError

RECALL = 0.98
# A word goes if its chance of being in a name reaches the bar. Below the last, hundreds of words go for each name.
BARS = (0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.007, 0.005, 0.003, 0.002, 0.001, 0.0005)
HIGHEST = 2.5  # the bar is at most so many times the share of names that may be left
MOST_LOST = 1 / 3  # of the words outside names. No bar is used at which more of them go.
FEWEST_NAMES = 10  # for an estimate
NO_RECORD = "the model has no record of held-out answers. Label more, and train it again"
NO_SAMPLE = (
    "its tests had {} names in text that was drawn at random and checked for every label, and it takes {}. Answer more "
    "of a project's test sentences (or label other documents whole, and run `alframe evaluate`)"
)
Record = Mapping[str, Any]  # what a model's card keeps of a test: numbers, and no text


class Tested(NamedTuple):
    """True names that redaction was tried on."""

    levels: Floats  # the highest bar at which each is wholly covered
    labels: Any  # an array of strings
    passages: Ints
    spellings: Ints  # the same for a name's repeats in its passage

    @classmethod
    def joined(cls, parts: Sequence["Tested"]) -> "Tested":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, which: Bools) -> "Tested":
        return Tested(self.levels[which], self.labels[which], self.passages[which], self.spellings[which])

    def counts(self, bars: Sequence[float]) -> Record:
        """How many there are, and for each bar how many are left, and how many are worth one that was drawn alone.

        A name's repeats share its fate, and the names of one passage may. Few passages say little of how much they
        differ, which is allowed for as Korn and Graubard (1998) do.
        """
        from scipy.special import stdtrit

        left, count = self.levels[:, None] < bars, max(len(self.levels), 1)
        repeats, share = np.unique(self.spellings, return_counts=True)[1], left.sum(axis=0) / count
        passages, rows = np.unique(self.passages, return_inverse=True)
        np.add.at(excess := np.zeros((len(passages), len(bars))), rows, left - share)
        seen = (excess**2).sum(axis=0) / (count * share * (1 - share)).clip(1e-9)
        widening = (stdtrit(max(len(passages) - 1, 1), 0.975) / stdtrit(max(count - 1, 1), 0.975)) ** 2
        clumping = np.maximum(seen, repeats @ repeats / count).clip(1) * widening
        return {"names": len(left), "left": left.sum(axis=0).tolist(), "clumping": clumping.round(2).tolist()}


@frozen
class Share:
    """The share of so many `names` that was not wholly covered, with a 95% interval for text like theirs."""

    value: float
    low: float
    high: float
    names: int

    @classmethod
    def of(cls, counts: Record, bar: int) -> "Share":
        """Clopper and Pearson's interval, for as many names as these are worth. `bar` is a place among the counts."""
        from scipy.special import betaincinv

        names, left, clumping = counts["names"], counts["left"][bar], counts["clumping"][bar]
        missed, covered = left / clumping, (names - left) / clumping
        low = betaincinv(missed, covered + 1, 0.025) if missed else 0
        return cls(left / names, float(low), float(betaincinv(missed + 1, covered, 0.975) if covered else 1), names)

    def __str__(self) -> str:
        return f"{self.value:.1%} (95% interval: {self.low:.1%} to {self.high:.1%}), from {self.names:,} names"


@frozen
class Estimate:
    """What redaction with this aim likely leaves. If that cannot be told, `left` is None and `obstacle` says why."""

    recall: float
    bar: float
    is_within_reach: bool = True
    left: Share | None = None
    labels: Mapping[str, Share | None] = Factory(dict)
    obstacle: str | None = None

    @classmethod
    def of(cls, record: Record | None, recall: float = RECALL) -> "Estimate":
        """The bar is lowered until the held-out names meet the aim, or too little of the text would be left.

        All of them set the bar, since a few names cannot, but only those of random sentences give the figures.
        """
        check_aim(recall)
        allowed = round(1 - recall, 9)
        first = sum(bar > HIGHEST * allowed for bar in BARS[:-1])
        if not record:
            return cls(recall, BARS[first], obstacle=NO_RECORD)
        meets = [left <= allowed * record["all"]["names"] for left in record["all"]["left"]]
        last = sum(lost <= MOST_LOST for lost in record["lost"][1:])
        at = next((at for at in range(first, last) if meets[at]), last)
        if (names := record["random"]["names"]) < FEWEST_NAMES:
            return cls(recall, record["bars"][at], meets[at], obstacle=NO_SAMPLE.format(names, FEWEST_NAMES))
        left, labels = Share.of(record["random"], at), record["labels"].items()
        shares = {label: Share.of(test, at) if test["names"] >= FEWEST_NAMES else None for label, test in labels}
        return cls(recall, record["bars"][at], meets[at] and left.low <= allowed, left, shares)

    def without_figures(self, obstacle: str) -> "Estimate":
        return Estimate(self.recall, self.bar, self.is_within_reach, obstacle=obstacle)

    def lines(self) -> Iterator[str]:
        """What to tell a person."""
        aim = f"covering {100 * self.recall:g}% of the names"
        if self.left is None:
            yield f"alframe cannot tell how many names are left: {self.obstacle}."
        else:
            yield f"Names likely left, by tests on your labelled text: {self.left}."
            yield from (f"  {label}: {share or 'too few were tested to tell'}" for label, share in self.labels.items())
        if not self.is_within_reach:
            yield f"In its tests this model cannot reach the aim of {aim}. Label more, or read the copies first."
        elif self.left and self.left.high > 1 - self.recall:
            yield f"That does not yet show that the aim of {aim} is met. More test sentences narrow the interval."


def check_aim(recall: float) -> None:
    if not (isinstance(recall, Real) and 0 < recall < 1):
        raise AlframeError(f"Cannot aim at a recall of {recall!r}. Give a number between 0 and 1, such as 0.98.")
