"""The strategy `minutes`: ask whatever teaches the model most for each second of a person's time."""

from collections.abc import Iterator

import numpy as np
from attrs import field, frozen, validators

from alframe import Candidates, Context, KeyIndex, Rows
from alframe.arrays import Floats, Ints, offsets_of, owners, ranges
from alframe_plugins.criteria.batchers import turns
from alframe_plugins.criteria.doubt import doubts, shortlist_size
from alframe_plugins.criteria.prospects import newness, prospects
from alframe_plugins.criteria.units import lowest

REACHES = np.array([3, 6, 12, 10**6])  # how many words a range may take in on each side of its focus
LOTTERY = 0.3  # how much chance has to say in which words are considered
SAME_WORD = 0.3  # what is left of a word's worth once the batch has it
CHANCES = 3  # how many of a word's questions are considered before every other word has had one
TOKENS_COMPARED = 6  # for each question; the rest are worth too little to matter
# A word is worth more if it is like many of a sample of doubtful ones, once there are enough spans to trust the doubts.
SAMPLE, SAMPLE_SHARPNESS, TYPICALITY, TRUSTED_SPANS = 400, 6, 0.3, 100


@frozen
class BestRange:
    """The words that would teach most, each with the range around it that teaches most for each second.

    A whole sentence, which every format can export, is preferred unless a part is `whole` times as good.
    """

    whole: float = field(default=1.35, validator=validators.gt(0))
    breadth: int = field(default=40, validator=validators.ge(1))

    def candidates(self, context: Context) -> Candidates:
        corpus, outlook = context.corpus, prospects(context)
        draws = -outlook.worths * context.rng.random(len(corpus.words), np.float32) ** LOTTERY
        words = lowest(draws, np.flatnonzero(context.askable), shortlist_size(self.breadth, context.size), context.rng)
        words = words[np.argsort(-outlook.worths[words], kind="stable")]
        words = words[turns(corpus.sentence_of[words]) == 0]  # the best of each sentence
        sentences = corpus.sentence_of[words, None]
        first, last = corpus.sentence_offsets[sentences], corpus.sentence_offsets[sentences + 1]
        starts = np.maximum(words[:, None] - REACHES, first).repeat(len(REACHES), axis=1)
        ends = np.tile(np.minimum(words[:, None] + 1 + REACHES, last), len(REACHES))
        rates = outlook.rates(Candidates(starts.ravel(), ends.ravel())).reshape(starts.shape)
        rates *= np.where((starts == first) & (ends == last), self.whole, 1)
        best = np.arange(len(words)), rates.argmax(axis=1)
        return Candidates(words, words + 1, covers=Candidates(starts[best], ends[best]))


@frozen
class WorthASecond:
    """What the question would teach, for each second that it is expected to take."""

    def score(self, context: Context) -> Floats:
        return prospects(context).rates(context.candidates.asked(context.corpus))


@frozen
class Thrifty:
    """Picks the question that adds most to the batch for each second, among the best `breadth` or so a question.

    A word adds less when the batch has one like it. Likeness is their features' cosine to the power `sharpness`.
    """

    breadth: int = field(default=6, validator=validators.ge(1))
    sharpness: float = field(default=4.0, validator=validators.gt(0))

    def pick(self, context: Context, ranking: Ints) -> Iterator[int]:
        corpus, outlook = context.corpus, prospects(context)
        repeats = turns(corpus.words[context.candidates.starts[ranking]])
        ranking = ranking[np.argsort(repeats // CHANCES, kind="stable")[: shortlist_size(self.breadth, context.size)]]
        asked = context.candidates[ranking].asked(corpus)
        tokens, question_of = ranges(asked.starts, asked.ends), owners(offsets_of(asked.ends - asked.starts))
        worths = outlook.worths[tokens]
        compared = np.zeros(len(tokens), bool)
        compared[np.argsort(-worths)[: TOKENS_COMPARED * len(ranking)]] = True
        rest, seconds = np.bincount(question_of, worths * ~compared), outlook.seconds(asked)
        tokens, question_of = tokens[compared], question_of[compared]
        words, columns = corpus.words[tokens], KeyIndex()
        rows = context.features.rows(tokens, columns)
        left = worths[compared] * _typicality(context, tokens, rows, columns)
        left *= SAME_WORD ** turns(question_of * np.int64(len(corpus.vocabulary)) + words)
        scales = _scales(rows)
        is_open = np.ones(len(ranking), bool)
        while is_open.any():
            best = int(np.where(is_open, (rest + np.bincount(question_of, left, len(rest))) / seconds, -1).argmax())
            is_open[best] = False
            yield int(ranking[best])
            if len(picked := np.flatnonzero(question_of == best)):
                likeness = np.clip(rows.dots(rows[picked]) * scales[:, None] * scales[picked], 0, 1) ** self.sharpness
                left *= np.prod(1 - likeness, axis=1) * np.where(np.isin(words, words[picked]), SAME_WORD, 1)


def _typicality(context: Context, tokens: Ints, rows: Rows, columns: KeyIndex) -> Floats:
    """About 1, and more for a token that is like much of what the model doubts."""
    chances = doubts(context.prediction.margins).astype(np.float64) ** 2 * context.askable
    sample = context.rng.choice(len(chances), SAMPLE, p=chances / chances.sum())
    others = context.features.rows(sample, columns)
    cosines = rows.dots(others) * _scales(rows)[:, None] * _scales(others)
    density = (np.maximum(cosines * (tokens[:, None] != sample), 1e-3) ** SAMPLE_SHARPNESS).mean(axis=1)
    return (density / np.median(density)) ** (TYPICALITY * (1 - newness(context, TRUSTED_SPANS)))


def _scales(rows: Rows) -> Floats:
    """What turns their dot products into cosines."""
    return np.maximum(rows.squares(), 1e-12) ** -0.5
