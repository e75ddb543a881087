"""Three signs that a model has learned what the pool can teach it."""

import numpy as np
from attrs import define, field, frozen, validators

import alframe
from alframe import Context, FeatureMatrix, Labels, Spans
from alframe.arrays import Ints

# A model that knows next to nothing is sure of itself and does not change, so no rule speaks before this.
FEWEST_WORDS, FEWEST_SPANS = 1_000, 100
FEWEST_WORDS_IF_RARE = 5_000  # with fewer spans, which may be all that the pool has
SMALL_POOL = 50_000  # words; a model runs out of doubts about so few long before it has learned the task
HARDLY_SEEN = 10  # spans of one label
GROWTH = 1.1  # changes are measured over this much growth in labels, so that they do not depend on the batch size
WATCHED_SENTENCES = 2_000
SHARE = validators.and_(validators.gt(0.0), validators.le(1.0))


@frozen
class MarginExhaustion:
    """Stops when the words left to ask with a margin under `margin` are fewer than `share` of the words in spans."""

    share: float = field(default=0.2, validator=SHARE)
    margin: float = field(default=1.0, validator=validators.gt(0))

    def reason(self, context: Context) -> str | None:
        spans = context.prediction.spans
        doubtful = np.count_nonzero((context.prediction.margins < self.margin) & context.askable)
        if doubtful >= self.share * (spans.ends - spans.starts).sum():
            return None
        left = f"Only {doubtful:,} unlabelled words are" if doubtful > 1 else "Hardly a word is"
        return _advice(context, f"{left} still in any doubt.")


@define(eq=False)
class SupportVectorChange:
    """Stops when new labels add fewer than `rate` support vectors for each labelled word."""

    needs = ("support_vectors",)

    rate: float = field(default=0.3, validator=SHARE)
    _words: int = field(init=False, default=0)
    _count: int = field(init=False, default=0)
    _latest: float = field(init=False, default=np.inf)

    def reason(self, context: Context) -> str | None:
        words, count = len(context.labels.taught()), len(context.learner.support_vectors())
        if _is_due(words, self._words):
            self._latest = (count - self._count) / (words - self._words) if words > self._words > 0 else np.inf
            self._words, self._count = words, count
        if self._latest >= self.rate:
            return None
        return _advice(
            context, f"Each 100 labelled words now add only {max(self._latest, 0) * 100:.0f} support vectors."
        )


@define(eq=False)
class StablePredictions:
    """Stops when a tenth more labels has twice running left the model's spans the same, to an F1 of `agreement`."""

    agreement: float = field(default=0.985, validator=SHARE)
    _watched: FeatureMatrix | None = field(init=False, default=None)
    _words: int = field(init=False, default=0)
    _spans: Spans = field(init=False, factory=lambda: Spans.of([]))
    _agreements: list[float] = field(init=False, factory=lambda: [0.0, 0.0])

    def reason(self, context: Context) -> str | None:
        words = len(context.labels.taught())
        if _is_due(words, self._words):
            spans = self._predict(context)
            self._agreements = [self._agreements[-1], alframe.score(self._spans, spans).f1]
            self._words, self._spans = words, spans
        if min(self._agreements) < self.agreement:
            return None
        return _advice(
            context, f"The last tenth of the labels changed only {1 - self._agreements[-1]:.1%} of the spans."
        )

    def _predict(self, context: Context) -> Spans:
        if self._watched is None:
            step = -(-len(context.corpus) // WATCHED_SENTENCES)
            self._watched = context.features.select(np.arange(0, len(context.corpus), step))
        unknown = Labels.unknown(context.labels.scheme, len(self._watched))
        return alframe.decode(context.learner.scores(self._watched), self._watched.sentence_offsets, unknown).spans


def _is_due(words: int, at_last_check: int) -> bool:
    """Whether the labels have grown, or shrunk, enough for another look."""
    return words > GROWTH * at_last_check or words < at_last_check / GROWTH


def _advice(context: Context, finding: str) -> str | None:
    """The finding, with what it cannot speak for. None in the first, unsteady rounds, or while a label is unseen."""
    counts: Ints = context.labels.span_counts()
    taught = len(context.labels.taught())
    if not counts.all() or taught < (FEWEST_WORDS if counts.sum() >= FEWEST_SPANS else FEWEST_WORDS_IF_RARE):
        return None
    rare = [f"{name} ({n})" for name, n in zip(context.labels.scheme.labels, counts, strict=True) if n < HARDLY_SEEN]
    if rare:
        finding += f" It has hardly seen {', '.join(rare)}: search for more examples of those."
    if len(context.corpus.words) < SMALL_POOL:
        finding += " The pool is small: for a better tagger, add more texts."
    return finding
