"""How good the model is, from a random sample of whole sentences that it is never taught."""

from typing import Any

import numpy as np

from alframe.arrays import Bools, Floats, Ints, hash_runs, mix, offsets_of
from alframe.project.resolver.standing import Standing
from alframe.tags.metrics import matches
from alframe.text.corpus import Corpus
from alframe.text.spans import Spans

MOST_TEXTS = 500
POOL_SHARE = 0.2  # of a small pool's distinct sentences
FEWEST_SENTENCES = 10  # for an estimate
DRAWS = 2000
UNANSWERED = 10  # sentences that may be open on people's screens while later ones count
SOUGHT = ("search", "browse")


class Audit:
    """The sample is drawn before any question is chosen, so it holds hard and easy sentences as the pool does.

    Each sentence draws a lot from its number. So when texts are added, they mix into the order at random.
    """

    def __init__(self, pool: Corpus, seed: int, lots: Ints) -> None:
        """`lots` are the numbers that the first sentences had before the texts were split again."""
        self._pool = pool
        self.lots: Ints = np.concatenate([lots, lots.max(initial=-1) + 1 + np.arange(len(pool) - len(lots))])
        _, firsts, texts = np.unique(hash_runs(pool.words, pool.sentence_offsets), True, True)
        self.original: Ints = firsts[texts]  # for each sentence, the first with the same words
        sentences = np.flatnonzero(np.diff(pool.sentence_offsets))
        drawn = self.original[sentences[np.argsort(mix(seed, self.lots[sentences], seed), kind="stable")]]
        first_draws = np.sort(np.unique(drawn, return_index=True)[1])
        size = min(MOST_TEXTS, int(POOL_SHARE * len(first_draws)))
        # A text with copies may be drawn several times. It is asked once, and counts each time.
        self.order: Ints = drawn[: first_draws[size]] if len(drawn) else drawn
        self.held_out: Bools = np.isin(self.original, self.order)
        self._tokens = pool.positions(self.order)
        self._starts = offsets_of(np.diff(pool.sentence_offsets)[self.order])[:-1]  # of each sentence, in `_tokens`

    def waiting(self, standing: Standing) -> Ints:
        """The sentences still to ask, in order."""
        labelled, skipped = self._states(standing)
        return self.order[~labelled & ~skipped]

    def reopened(self, standing: Standing) -> int:
        """How many of the waiting sentences were answered before a label was added."""
        labelled, skipped = self._states(standing)
        return int(np.count_nonzero(self._throughout(standing.answered) & ~labelled & ~skipped))

    def sample(self, standing: Standing) -> Ints:
        """The labelled start of the order, then the sentences of documents that are labelled from top to bottom.

        Any others that happen to be labelled were sought out, and are not random.
        """
        labelled, skipped = self._states(standing)
        gaps = np.flatnonzero(~labelled & ~skipped)
        end = gaps[0] if len(gaps) else len(labelled)
        for gap, following in zip(gaps[:UNANSWERED], [*gaps[1:], len(labelled)], strict=False):
            later = self.order[gap + 1 : following].tolist()
            if any(entry.origin == "audit" for sentence in later for entry in standing.entries_at(sentence)):
                end = following
        rest = self.order[end:][labelled[end:]]
        if len(rest):
            documents = self._pool.document_offsets.searchsorted(rest, "right") - 1
            rest = rest[settled_shares(self._pool, standing)[documents] == 1]
        fair = [own for own in rest.tolist() if all(entry.origin not in SOUGHT for entry in standing.entries_at(own))]
        return np.concatenate([self.order[:end][labelled[:end]], np.array(fair, np.int64)])

    def _states(self, standing: Standing) -> tuple[Bools, Bools]:
        """For each sentence of the order, whether it is labelled, and whether some of it is skipped or disputed."""
        aside = standing.skipped[self._tokens] | standing.disputed[self._tokens]
        return self._throughout(standing.settled), np.logical_or.reduceat(aside, self._starts)

    def _throughout(self, tokens: Bools) -> Bools:
        return np.logical_and.reduceat(tokens[self._tokens], self._starts)


def settled_shares(pool: Corpus, standing: Standing) -> Floats:
    """For each document, the share of its words that are labelled."""
    offsets = pool.sentence_offsets[pool.document_offsets]
    return np.diff(np.flatnonzero(standing.settled).searchsorted(offsets)) / np.maximum(np.diff(offsets), 1)


def estimate(pool: Corpus, sample: Ints, gold: Spans, predicted: Spans) -> dict[str, Any] | None:
    """Scores with 95% intervals, over all labels and for each of `gold.names`. None while the sample is too small."""
    sentences, rows = np.unique(sample, return_inverse=True)
    if len(sentences) < FEWEST_SENTENCES:
        return None
    predicted = predicted.only(gold.names)
    predicted = predicted[np.isin(pool.sentence_of[predicted.starts], sentences)]
    gold = gold[np.isin(pool.sentence_of[gold.starts], sentences)]
    counts = np.zeros((len(sentences), len(gold.names), 3))
    for column, spans in enumerate((predicted[matches(predicted, gold)], predicted, gold)):
        cells = sentences.searchsorted(pool.sentence_of[spans.starts]) * len(gold.names) + spans.types
        counts[..., column] = np.bincount(cells, minlength=counts.size // 3).reshape(counts.shape[:2])
    # A Bayesian bootstrap over sentences, since the errors in one sentence go together.
    rng = np.random.default_rng(0)
    copies = np.bincount(rows)
    weights, doubt = rng.gamma(copies, size=(DRAWS, len(sentences))), rng.exponential(size=(DRAWS, 1))

    def scores(table: np.ndarray[Any, Any]) -> dict[str, Any]:
        total, drawn = copies @ table, weights @ table
        # One imagined miss for the lower bound and one hit for the upper, as in the Clopper-Pearson interval.
        low = np.quantile(_ratios(drawn + doubt * (0, 1, 1)), 0.025, axis=1)
        high = np.quantile(_ratios(drawn + doubt), 0.975, axis=1)
        figures = zip(("precision", "recall", "f1"), _ratios(total), low, high, strict=True)
        return {"mentions": int(total[2])} | {
            name: {"value": float(value), "low": float(low), "high": float(high)} for name, value, low, high in figures
        }

    by_label = {name: scores(counts[:, number]) for number, name in enumerate(gold.names) if counts[:, number].any()}
    overall = scores(counts.sum(axis=1))
    return {"sentences": len(sample), **overall, "labels": by_label} if by_label else None


def on_the_pool(f1: dict[str, float], given: int, guessed: int) -> dict[str, float]:
    """The score of the pool itself, in which the spans that were `given` count as right."""
    sure = given / max(given + guessed, 1)
    return {part: sure + (1 - sure) * value for part, value in f1.items()}


def _ratios(counts: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    hits, predicted, gold = counts.T
    return hits / np.maximum([predicted, gold, (predicted + gold) / 2], 1e-12)
