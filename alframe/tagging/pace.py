"""How long a tagger with an encoder will take over some texts, and how much the encoder can read in a given time."""

import time
from collections.abc import Iterable

import numpy as np
from attrs import define, evolve

from alframe.arrays import Floats
from alframe.models.examples import Examples
from alframe.models.featuring import in_passing
from alframe.models.tagger import Tagger
from alframe.text.documents import Document

PIECE, MOST_PIECES = 2_000, 200  # a sample has up to twice so many pieces, of so many characters
TRIAL_WORDS = 200  # for each core
USED = 0.93  # of the time that is left, so that a slower end still fits
ENDING = 3.0  # seconds that are kept for the batches in flight, and for closing the output
MEMORY = 0.9  # what a batch's time still counts for after the next batch
TRUST = 3.0  # seconds of work that the trial counts for


def sample_of(documents: Iterable[Document], characters: int) -> list[Document]:
    """Pieces of the texts, spread evenly over their characters: about a tenth, or less of a large collection."""
    stride, sample, passed, taken = max(10, characters // (2 * PIECE * MOST_PIECES)), [], 0, 0
    for document in documents:
        for start in range(0, len(document.text), PIECE):
            size = min(PIECE, len(document.text) - start)
            if taken * stride <= passed:
                sample.append(Document(document.text[start : start + size]))
                taken += size
            passed += size
    return sample


@define(eq=False)
class Pace:
    """A trial on a sample gives the costs, and `record` corrects them as the work goes."""

    words: float  # in a character
    plain_seconds: float  # for a character, in all that the bar does not change
    encoder_seconds: float  # for a word that it reads
    urgencies: Floats  # of the sample's words, rising
    _expected: float = TRUST
    _taken: float = TRUST

    @classmethod
    def of(cls, tagger: Tagger, sample: list[Document]) -> "Pace":
        import loky

        characters, began = max(sum(len(piece.text) for piece in sample), 1), time.perf_counter()
        text = tagger.split(sample)
        hints, urgencies = tagger.rules.hints(text, tagger.scheme), np.full(len(text.words), np.inf)
        if tagger.student and len(text.words):
            urgencies = tagger.student.urgency(Examples(text, tagger.student.features.transform(text), hints))
        plain, began = time.perf_counter() - began, time.perf_counter()
        trial = np.arange(min(TRIAL_WORDS * loky.cpu_count(), len(text.words)))
        with in_passing():  # reversed, so that the cache cannot have it
            tagger.thorough().best(evolve(tried := text.only_tokens(trial), words=tried.words[::-1].copy()))
        encoder = (time.perf_counter() - began) / max(len(trial), 1)
        return cls(len(text.words) / characters, plain / characters, encoder, np.sort(urgencies))

    def share(self, bar: float) -> float:
        """Of the words, how many the encoder reads at this bar."""
        return 1 - int(self.urgencies.searchsorted(bar)) / max(len(self.urgencies), 1)

    def seconds(self, characters: int, bar: float) -> float:
        return self._at_trial(characters, bar) * self._taken / self._expected

    def bar(self, characters: int, seconds: float) -> float:
        """The lowest at which so many characters are done in that time, or infinity if the encoder can read nothing."""
        least, most = self.seconds(characters, np.inf), self.seconds(characters, 0)
        if (usable := USED * seconds - ENDING) >= most:
            return 0
        if usable <= least:
            return np.inf
        unread = len(self.urgencies) * (most - usable) / (most - least)
        return float(np.nextafter(self.urgencies[int(unread)], np.inf))

    def record(self, characters: int, bar: float, seconds: float) -> None:
        """A batch is done, so long after the one before."""
        self._expected = MEMORY * self._expected + self._at_trial(characters, bar)
        self._taken = MEMORY * self._taken + seconds

    def _at_trial(self, characters: int, bar: float) -> float:
        return characters * (self.plain_seconds + self.words * self.share(bar) * self.encoder_seconds)
