"""How far a source agrees with itself, which can be known before any answer."""

from typing import NamedTuple

import numpy as np

from alframe.arrays import ranges
from alframe.text.corpus import Corpus
from alframe.text.guesses import Guesses

ENOUGH_WORDS, LEAST_SIGNAL = 300, 0.03


class Consistency(NamedTuple):
    agreement: float  # how often a word in a guessed span gets the same label at its other uses
    chance: float  # how often it would if the spans fell anywhere
    words: int  # those that have other uses

    @property
    def is_noise(self) -> bool:
        return self.words >= ENOUGH_WORDS and self.agreement - self.chance < LEAST_SIGNAL * (1 - self.chance)


def consistency(text: Corpus, guesses: Guesses) -> Consistency:
    """How often a source gives a word the same label at its other uses, beside what chance would give."""
    spans, types = guesses.spans, np.zeros(len(text.words), np.int64)  # 0 is outside
    types[ranges(spans.starts, spans.ends)] = np.repeat(spans.types + 1, spans.ends - spans.starts)
    words, types = text.words[guesses.seen], types[guesses.seen]
    _, kinds, alike = np.unique(words.astype(np.int64) << 32 | types, return_inverse=True, return_counts=True)
    others = np.bincount(words)[words] - 1
    if not (judged := (types > 0) & (others > 0)).any():
        return Consistency(1, 0, 0)
    agreement, chance = (alike[kinds[judged]] - 1) / others[judged], np.bincount(types)[types[judged]] / len(types)
    return Consistency(float(agreement.mean()), float(chance.mean()), len(agreement))
