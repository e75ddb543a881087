"""Whether new text is like that which a model was trained on, judged by its letters and its short words.

Letters tell apart subjects and languages, and words such as "I" and "of" registers. No text is kept.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import frozen

from alframe.arrays import Bools, Floats, Ints
from alframe.errors import AlframeError
from alframe.text.corpus import Corpus

KINDS = 32  # of letters, by code point, which keeps apart those of most alphabets. A gap between words is of kind 0.
SHORT = 4  # letters. A short word's kind is that of the sum of its letters.
PASSAGE = 2_000  # letters and gaps: about 350 words of English
AROUND = 300  # words, in the stretch that an answer stands for
FOLDS = 10
FURTHER = 1.6  # how many times further out than the training text's middle passage an unlike one lies
LEAST_VARIANCE = 0.25  # that of the root of a count which varies by chance alone
AT_ONCE = 2**18  # characters


@frozen
class Familiarity:
    """What a training text's passages are like."""

    means: tuple[float, ...]  # for each kind of letter and word, of the root of its count in a passage
    variances: tuple[float, ...]
    usual: tuple[float, ...]  # by letters and by words, the median distance of a passage from the other folds

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Familiarity | None":
        """None if there is too little text to tell how it varies."""
        roots = _Passages().completed_by(texts)
        if len(roots) < FOLDS:
            return None
        # Neighbours share their subject, so a passage is measured against distant ones, as new text will be.
        folds = np.array_split(np.arange(len(roots)), FOLDS)
        distances = [_distances(roots[fold], *_moments(np.delete(roots, fold, axis=0))) for fold in folds]
        # Text that repeats itself varies less than chance, which no new text can.
        usual = np.maximum(np.median(np.concatenate(distances), axis=0), 0.5)
        return cls(*(tuple(values.round(3).tolist()) for values in (*_moments(roots), usual)))

    @classmethod
    def around(cls, pool: Corpus, answered: Ints) -> "Familiarity | None":
        """Of the text around these tokens, or of the whole pool if that is too little.

        Text of another kind does not become familiar by being added. The answers alone would not do, as questions
        are chosen for being unusual.
        """
        is_near = np.isin(np.arange(len(pool.words)) // AROUND, answered // AROUND)
        return cls.of(_texts(pool, is_near)) or cls.of(document.text for document in pool.documents)

    def as_dict(self) -> dict[str, Any]:
        """Plain data, for JSON."""
        return {"means": list(self.means), "variances": list(self.variances), "usual": list(self.usual)}

    @classmethod
    def from_dict(cls, held: Mapping[str, Any]) -> "Familiarity":
        with suppress(LookupError, TypeError, ValueError):
            means, variances, usual = (tuple(map(float, held[key])) for key in ("means", "variances", "usual"))
            if len(means) == len(variances) == 2 * KINDS and len(usual) == 2 and min(variances) > 0:
                return cls(means, variances, usual)
        raise AlframeError("The model's record of its training text is damaged. Copy or train the model again.")


class Watch:
    """Sets the texts that go by against a model's training text: all of them, or the `last` so many passages."""

    def __init__(self, familiarity: Familiarity | None, last: int | None = None) -> None:
        self._familiarity, self._passages = familiarity, _Passages()
        self._unlike: deque[bool] = deque(maxlen=last)

    @classmethod
    def from_card(cls, card: Mapping[str, Any], last: int | None = None) -> "Watch":
        """It never gives notice for a model that has no record, as those of earlier releases have none."""
        return cls(Familiarity.from_dict(card["letters"]) if card.get("letters") else None, last)

    def see(self, texts: Iterable[str]) -> None:
        if known := self._familiarity:
            distances = _distances(self._passages.completed_by(texts), np.array(known.means), np.array(known.variances))
            self._unlike.extend((distances > FURTHER * np.array(known.usual)).any(axis=1).tolist())

    @property
    def share(self) -> float:
        """Of the passages, those that are unlike."""
        return sum(self._unlike) / max(len(self._unlike), 1)

    @property
    def notice(self) -> str | None:
        """What to tell the user, if more than half of the passages are unlike, by two standard errors."""
        if (self.share - 0.5) * math.sqrt(len(self._unlike)) <= 1:
            return None
        return (
            f"Most of this text ({self.share:.0%}) is unlike the text that the model was trained on, so its "
            "estimate and confidences may not hold. Label some of it. Then `alframe evaluate` can test the model there."
        )


class _Passages:
    """Cuts a stream of texts into passages of one length, so that chance plays the same part in each."""

    def __init__(self) -> None:
        self._rest: Ints = np.empty(0, np.uint8)

    def completed_by(self, texts: Iterable[str]) -> Floats:
        """A row for each passage, with the root of each kind's count. Roots vary alike for rare and common kinds."""
        joined = " ".join([*texts, ""])
        rows: list[Ints] = [np.empty((0, 2 * KINDS), np.int64)]
        for start in range(0, len(joined), AT_ONCE):
            kinds = np.concatenate([self._rest, _kinds(joined[start : start + AT_ONCE])])
            whole, self._rest = np.split(kinds, [len(kinds) // PASSAGE * PASSAGE])
            rows += map(_counts, whole.reshape(-1, PASSAGE))
        return np.sqrt(np.vstack(rows) + 3 / 8)


def _counts(passage: Ints) -> Ints:
    """Of each kind of letter, and then of each kind of short word."""
    gaps = np.flatnonzero(passage == 0)
    words = np.add.reduceat(passage, gaps)[:-1][gaps[1:] - gaps[:-1] <= SHORT + 1] % KINDS
    return np.concatenate([np.bincount(kinds, minlength=KINDS) for kinds in (passage, words)])


def _texts(pool: Corpus, is_wanted: Bools) -> Iterator[str]:
    """Each run of the wanted tokens, as it was written."""
    bounds = pairwise(pool.sentence_offsets[pool.document_offsets].tolist())
    for document, (first, last) in zip(pool.documents, bounds, strict=True):
        if document.tokens is not None and is_wanted[first:last].any():
            edges = np.flatnonzero(np.diff(is_wanted[first:last], prepend=False, append=False))
            for start, end in edges.reshape(-1, 2).tolist():
                yield document.text[document.tokens[start, 0] : document.tokens[end - 1, 1]]


def _kinds(text: str) -> Ints:
    """All between two words is one gap, so that punctuation and the way of splitting make no difference."""
    kinds = _kind_of_character().take(np.frombuffer(text.encode("utf-32-le", "replace"), "<u4"), mode="clip")
    is_kept = kinds < KINDS
    is_kept[1:] |= is_kept[:-1].copy()
    return kinds[is_kept] % KINDS


@cache
def _kind_of_character() -> Ints:
    """KINDS for all but letters. The last entry stands for the rare characters past it too."""
    characters = map(chr, range(2**16))
    return np.array([ord(one.lower()[0]) % KINDS if one.isalpha() else KINDS for one in characters], np.uint8)


def _moments(roots: Floats) -> tuple[Floats, Floats]:
    return roots.mean(axis=0), np.maximum(roots.var(axis=0), LEAST_VARIANCE)


def _distances(roots: Floats, means: Floats, variances: Floats) -> Floats:
    """For each passage, by its letters and by its words."""
    return ((roots - means) ** 2 / variances).reshape(-1, 2, KINDS).mean(axis=2)
