"""Scores on a sample of sentences, with 95% intervals."""

from typing import Any

import numpy as np

from alframe.arrays import Floats, Ints
from alframe.tags.metrics import matches
from alframe.text.corpus import Corpus
from alframe.text.spans import Spans

DRAWS = 2000
NEW_SENTENCES = 1000  # an interval is for the score on so many, or on as many as the sample has if that is more
MEASURES = ("precision", "recall", "f1")


def tally(pool: Corpus, sentences: Ints, gold: Spans, predicted: Spans) -> Floats:
    """For each of the sentences and each of `gold.names`: how many spans are right, predicted and true."""
    distinct, rows = np.unique(sentences, return_inverse=True)
    predicted, counts = predicted.only(gold.names), np.zeros((len(distinct), len(gold.names), 3))
    for column, spans in enumerate((predicted[matches(predicted, gold)], predicted, gold)):
        spans = spans[np.isin(pool.sentence_of[spans.starts], distinct)]
        np.add.at(counts[..., column], (distinct.searchsorted(pool.sentence_of[spans.starts]), spans.types), 1)
    return counts[rows]


def scores(counts: Floats, weights: Floats, groups: Ints, skipped: int = 0, given: int = 0) -> dict[str, Any]:
    """From a row of a `tally` for each sentence. A value is None if there was nothing to divide by.

    Errors go together within a group, so it is a Bayesian bootstrap over groups. As in the Clopper-Pearson interval,
    the lower bound imagines a miss, and the upper a hit. A `skipped` sentence may have been hard, and is a miss too.
    So many spans are `given` beside those that the sentences stand for, and are right.
    """
    names, rows = np.unique(groups, return_inverse=True)
    table = np.zeros((len(names), 3))
    unit = weights @ weights / weights.sum()  # what an imagined span stands for
    np.add.at(table, rows, counts * weights[:, None] / unit)
    rng, total = np.random.default_rng(0), table.sum(axis=0) + given / unit
    drawn = rng.exponential(size=(DRAWS, len(table))) @ table + given / unit
    low = np.quantile(ratios(drawn + rng.gamma(1 + skipped, size=(DRAWS, 1)) * (0, 1, 1)), 0.025, axis=1)
    high = np.quantile(ratios(drawn + rng.exponential(size=(DRAWS, 1))), 0.975, axis=1)
    value = ratios(total)
    widening = _widening(int(table.any(axis=1).sum())) * np.sqrt(1 + min(len(counts) / NEW_SENTENCES, 1))
    added = (widening - 1) * 2 * ratios(drawn).std(axis=1)
    low, high = np.clip(low - added, 0, value), np.clip(high + added, value, 1)
    is_known = total[1] > 0, total[2] > 0, total.any()
    return {"mentions": int(counts[:, 2].sum())} | {
        name: {"value": float(value[i]) if is_known[i] else None, "low": float(low[i]), "high": float(high[i])}
        for i, name in enumerate(MEASURES)
    }


def ratios(counts: Floats) -> Floats:
    """The `MEASURES`, from counts whose last axis is right, predicted and true."""
    hits, predicted, gold = counts.T
    return hits / np.maximum([predicted, gold, (predicted + gold) / 2], 1e-12)


def _widening(groups: int) -> float:
    """A few groups show too little of how groups vary. This is close to Student's correction for that."""
    freedom = max(groups - 1, 1)
    return float((1 + 1.2 / freedom + 1.5 / freedom**2) * np.sqrt(1 + 2 / freedom))
