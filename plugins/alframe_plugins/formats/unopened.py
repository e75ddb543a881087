"""Tells texts that nobody opened from texts with no entities, where a file shows both as having no spans.

Teaching an unread text as "no entities" can ruin a model, while passing over an empty one costs little. But most
sentences of many corpora are truly empty, so each rule asks for a pattern that such a corpus does not show.
"""

from collections.abc import Sequence
from itertools import groupby

CHANCE = 0.01  # a pattern less likely than this did not come about by chance
MANY_SPANS = 5
LONG_RUN = 20


def unopened(counts: Sequence[int], sizes: Sequence[int]) -> dict[int, str]:
    """The texts that were never opened, each with the reason, from their numbers of spans and of characters."""
    if not any(counts):
        return dict.fromkeys(range(len(counts)), "no text has any")
    found = dict.fromkeys(_in_runs(counts), "they come in a long run")
    rest = [at for at in range(len(counts)) if at not in found]
    empty, full = [at for at in rest if not counts[at]], [at for at in rest if counts[at]]
    spans = sum(counts)
    if _are_too_many(len(empty), len(full), spans / len(full)):
        return dict.fromkeys(empty, "there are far too many of them") | found
    if spans >= MANY_SPANS * len(full):
        long_enough = MANY_SPANS * sum(sizes[at] for at in full) / spans
        found |= {at: "the other texts of their length have many" for at in empty if sizes[at] >= long_enough}
    return found


def _in_runs(counts: Sequence[int]) -> list[int]:
    """People work in order, so what they leave comes in runs far longer than the rest, and most often at the end."""
    runs = [list(run) for is_empty, run in groupby(range(len(counts)), lambda at: not counts[at]) if is_empty]
    last = runs.pop() if not counts[-1] else []
    runs.sort(key=len, reverse=True)
    lengths, full = [*map(len, runs), 0], sum(map(bool, counts))

    def stands_out(length: int, others: Sequence[int], times: int, chance: float) -> bool:
        share = (sum(others) + 1) / (sum(others) + full + 2)
        return length > times * others[0] and share**length < chance

    long = max(
        (
            number
            for number, length in enumerate(lengths, 1)
            if length >= LONG_RUN and stands_out(length, lengths[number:], 3, CHANCE**3)
        ),
        default=0,
    )
    return [at for run in runs[:long] for at in run] + last * stands_out(len(last), lengths[long:], 2, CHANCE)


def _are_too_many(empty: int, full: int, mean: float) -> bool:
    """Numbers of spans fall off about geometrically, so the texts that have some tell how many should have none."""
    return mean >= 1.6 and empty > 3 * full / (mean - 1) and empty >= MANY_SPANS
