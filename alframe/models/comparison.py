"""Which of two taggers does better on the same labelled text, how surely, and where they differ."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import asdict, frozen

from alframe.arrays import Floats, Ints
from alframe.errors import AlframeError
from alframe.models.evaluation import Evaluation, Scoring
from alframe.models.tagger import Tagger
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.excerpts import context_of
from alframe.text.statements import Mention

LEAST_DOCUMENTS = 10  # fewer are cut into stretches
STRETCHES = 20
PIECE = 200  # characters; a stretch is a run of pieces
EXAMPLES = 3  # kept of each kind of difference


@frozen
class Difference:
    """A span that only one of the two taggers gave: the first (0) or the second (1)."""

    tagger: int
    is_right: bool
    document: Any  # its id, or its number from 1
    span: Mention
    text: str
    context: str


@frozen
class Comparison:
    """Two taggers' scores on the same text. The `difference` is the second's F1, or accuracy, less the first's."""

    evaluations: tuple[Evaluation, Evaluation]
    difference: float
    interval: tuple[float, float] | None  # 95%; None if there is too little text
    by_documents: bool  # if not, the interval is for more of these documents, and not for new ones
    counts: Counter[tuple[int, bool]]  # of the differences, by their `tagger` and `is_right`
    examples: list[Difference]

    @property
    def better(self) -> int | None:
        """0 for the first tagger and 1 for the second, or None if chance could explain the difference."""
        if self.interval is None or self.interval[0] <= 0 <= self.interval[1]:
            return None
        return int(self.difference > 0)

    def as_dict(self) -> dict[str, Any]:
        """Plain data, with scores from 0 to 1."""
        return {
            "better": self.better,
            "difference": self.difference,
            "interval": self.interval,
            "by_documents": self.by_documents,
            "models": [
                {**result.as_dict(), "alone_right": self.counts[side, True], "alone_wrong": self.counts[side, False]}
                for side, result in enumerate(self.evaluations)
            ],
            "examples": [asdict(example) for example in self.examples],
        }


def compare(
    first: Tagger,
    second: Tagger,
    gold: Corpus | Iterable[Document],
    labels: Sequence[str] | None = None,
    nested: bool | None = None,
    mapping: Mapping[str, str] | None = None,
) -> Comparison:
    """Score two taggers as `evaluate` does. Both are scored on nested spans if either's task has them."""
    if first.task.column != second.task.column:
        raise AlframeError(
            f"One model is for the task {first.task_name!r} and the other for {second.task_name!r}. Give two of a kind."
        )
    scoring = Scoring([first, second], labels, nested, mapping)
    # By document and piece: for each tagger, the spans that are right, those that it gave, and the true ones.
    tallies: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0] * 6)
    counts, examples = Counter[tuple[int, bool]](), []
    for number, judged in enumerate(scoring.judged(gold), 1):
        for side, (truth, found) in enumerate(judged):
            true = set(truth.spans)
            for column, spans in enumerate((true.intersection(found), found, true), 3 * side):
                for span in spans:
                    tallies[number, span.start // PIECE][column] += 1
            for span in sorted(set(found) - set(judged[1 - side][1])):
                counts[kind := (side, span in true)] += 1
                if counts[kind] <= EXAMPLES:
                    words, context = truth.text[span.start : span.end], context_of(truth.text, span.start, span.end)
                    examples.append(Difference(*kind, truth.meta.get("id", number), span, words, context))
    one, other = scoring.finished()
    units, by_documents = _units(tallies)
    difference = float(_difference(units.sum(axis=0), one.metric))
    return Comparison((one, other), difference, _interval(units, one.metric), by_documents, counts, examples)


def _units(tallies: Mapping[tuple[int, int], list[int]]) -> tuple[Ints, bool]:
    """The tallies of each document that has any. Mistakes go together within one, so spans are not the units."""
    places = sorted(tallies)
    rows = np.array([tallies[place] for place in places], np.int64).reshape(-1, 6)
    firsts = np.unique([number for number, _ in places], return_index=True)[1]
    if not (by_documents := len(firsts) >= LEAST_DOCUMENTS):
        firsts = np.unique(np.arange(len(rows)) * STRETCHES // max(len(rows), 1), return_index=True)[1]
    return np.add.reduceat(rows, firsts), by_documents


def _difference(tallies: Ints, metric: str) -> Floats:
    hits, predicted, true = tallies[..., 0::3], tallies[..., 1::3], tallies[..., 2::3]
    scores = hits / np.maximum(true if metric == "accuracy" else (predicted + true) / 2, 0.5)
    return scores[..., 1] - scores[..., 0]


def _interval(units: Ints, metric: str) -> tuple[float, float] | None:
    """By the jackknife: each unit is left out in turn, for both taggers at once."""
    from scipy.special import stdtrit

    if len(units) < LEAST_DOCUMENTS:
        return None
    total, freedom = units.sum(axis=0), len(units) - 1
    reach = stdtrit(freedom, 0.975) * math.sqrt(freedom * _difference(total - units, metric).var())
    return float(_difference(total, metric) - reach), float(_difference(total, metric) + reach)
