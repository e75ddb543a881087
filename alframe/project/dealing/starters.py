"""Questions and suggestions for the moments before the model has any."""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

import numpy as np

from alframe.arrays import Bools, Ints
from alframe.errors import AlframeError
from alframe.learning.sources import Sources
from alframe.project.state import State
from alframe.text.corpus import Corpus
from alframe.text.guesses import Guesses

COMMON_WORDS = 100  # the most frequent, which are seldom names


class Starters:
    def __init__(self, project: State) -> None:
        self._project = project
        self._for: object = None
        self._guesses: dict[str, Guesses] = {}

    def guesses(self) -> dict[str, Guesses]:
        """Those in the log, and what the word lists and patterns find."""
        project = self._project
        version = project.basis, project.texts, project.settings["lists"], project.log.last_guess
        if self._for != version:
            self._for, self._guesses = version, project.guesses()
            with suppress(AlframeError):  # the model's process meets the same fault, and reports it
                given = project.pool, project.labels.names, project.registry, self._guesses
                self._guesses = Sources.gather(*given, **project.rules()).guesses
        return self._guesses

    def draw(self, taken: Collection[int], last_resort: bool = False) -> int | None:
        """A word to ask about, as a position in the pool. Copies and audit sentences are for the last resort."""
        project = self._project
        pool, standing, audit = project.pool, project.standing, project.audit
        free = np.ones(len(pool), bool) if last_resort else ~audit.held_out & (audit.original == np.arange(len(pool)))
        free[list(taken)] = False
        is_open = free[pool.sentence_of] & ~standing.settled & ~standing.skipped & ~standing.disputed
        if not is_open.any():
            return None
        tokens = self._likely_names(is_open)
        return int(np.random.default_rng([project.settings["seed"], len(project.log.current)]).choice(tokens))

    def _likely_names(self, is_open: Bools) -> Ints:
        pool = self._project.pool
        guessed = np.concatenate([np.empty(0, np.int64), *(source.spans.starts for source in self.guesses().values())])
        if is_open[guessed].any():
            return guessed[is_open[guessed]]
        return next(
            np.flatnonzero(is_open & likely) for likely in (*_likely(pool), is_open) if (is_open & likely).any()
        )


@lru_cache(1)
def _likely(pool: Corpus) -> tuple[Bools, Bools, Bools]:
    """The tokens with a capital inside a sentence, the rarer words, and all words."""
    counts = np.bincount(pool.words, minlength=len(pool.vocabulary))
    is_word = np.array([word[:1].isalpha() for word in pool.vocabulary])
    is_rare = is_word & (counts.argsort()[::-1].argsort() >= COMMON_WORDS)
    is_capital = np.array([word[:1].isupper() and len(word) > 1 for word in pool.vocabulary])[pool.words]
    is_capital[pool.sentence_offsets[:-1]] = False
    return is_capital, is_rare[pool.words], is_word[pool.words]
