"""Tells texts that nobody opened from texts with no entities, where a file shows both as having no spans.

Teaching an unread text as "no entities" can ruin a model, while passing over an empty one costs little. But most
sentences of many corpora are truly empty, so each rule asks for a pattern that such a corpus does not show.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

from alframe import Document

CHANCE = 0.01  # a pattern less likely than this did not come about by chance
MANY_SPANS = 5
LONG_RUN = 20
ENOUGH_WORDS = 10
WORD = re.compile(r"\w{2,}")


def unopened(counts: Sequence[int], sizes: Sequence[int], sample: Mapping[int, Document]) -> dict[int, str]:
    """The texts that were never opened, each with the reason, from their numbers of spans and of characters.

    `sample` has some of the texts themselves, by their place.
    """
    if not any(counts):
        return dict.fromkeys(range(len(counts)), "no text has any")
    found = dict.fromkeys(_in_runs(counts), "they come in a long run")
    empty = [at for at, count in enumerate(counts) if not count and at not in found]
    full, spans = [at for at, count in enumerate(counts) if count], sum(counts)
    share = _share_of_names([sample[at] for at in empty if at in sample], [sample[at] for at in full if at in sample])
    if share is not None and share > 1 / 4:
        return dict.fromkeys(empty, "they have words that the other texts always label") | found
    if share is not None and share < 1 / 12:
        return found
    if _are_too_many(len(empty), len(full), spans / len(full)):
        return dict.fromkeys(empty, "there are far too many of them") | found
    if spans >= MANY_SPANS * len(full):
        long_enough = MANY_SPANS * sum(sizes[at] for at in full) / spans
        found |= {at: "the other texts of their length have many" for at in empty if sizes[at] >= long_enough}
    return found


def _share_of_names(empty: Sequence[Document], full: Sequence[Document]) -> float | None:
    """How often the empty texts have words that are always labelled, where 1 is as often as the texts with spans.

    It is None if there are too few such words to tell, or if most are chance.
    """
    inside, outside, size = Counter[str](), Counter[str](), 0
    for document in full if empty else ():
        words = set(WORD.findall(document.text))
        named = {word for start, end, _ in document.spans for word in WORD.findall(document.text, start, end)}
        inside.update(named)
        outside.update(words - named)
        size += len(words)
    # Each text with spans is judged by the others, as an empty one is. Some of the words that it shares are no names.
    names = sum(count for word, count in inside.items() if count > 1 and word not in outside)
    flukes = sum(outside[word] == 1 for word in inside)
    words_of_empty = [word for document in empty for word in set(WORD.findall(document.text))]
    scale = len(words_of_empty) / max(size, 1)
    if min(names, names * scale) < ENOUGH_WORDS or flukes > names:
        return None
    return (sum(word in inside and word not in outside for word in words_of_empty) - flukes * scale) / (names * scale)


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
