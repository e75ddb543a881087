"""What an answer about any range is expected to teach, and how long it is expected to take."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from alframe import Candidates, Context, Corpus, Cost, Work
from alframe.arrays import Floats, Ints, offsets_of
from alframe_plugins.criteria.doubt import doubts
from alframe_plugins.criteria.names import name_likeness

STEEPNESS = 1.5  # margins count this much more, or where spans are rare, many slight doubts would outweigh a real one
FREQUENCY = 0.25  # a word's doubt is raised by the same word's doubt in the whole pool, to this power
FIRST_FREQUENCY = 0.5  # added to that at the start, when any frequent name is news
FIRST_SPANS = 40  # the look of a word stands in for the model until about this many spans are taught
WORDS_FOR_A_SPAN = 50
LEAST_LIKENESS = 0.02
FAMILIARITY = 0.23  # and is lowered by how often it has been taught, to this power
LEAST_WORTH = 0.002  # even a word that the model is sure of teaches something


@frozen(eq=False)
class Prospects:
    corpus: Corpus
    cost: Cost
    worths: Floats  # what each token's label would teach
    # Running totals over the tokens, so that any range's share is one subtraction.
    worth_before: Floats
    spans_before: Ints
    corrections_before: Floats
    closed_before: Ints  # unlabelled tokens that may not be asked about

    def seconds(self, asked: Candidates) -> Floats:
        starts, ends = asked.starts, asked.ends
        sentences, offsets = self.corpus.sentence_of[starts], self.corpus.sentence_offsets
        rest = offsets[sentences + 1] - offsets[sentences] - (ends - starts)
        spans, corrections = _within(self.spans_before, asked), _within(self.corrections_before, asked)
        return self.cost.seconds(Work(ends - starts, rest, spans, corrections))

    def rates(self, asked: Candidates) -> Floats:
        """Worth for each second; 0 for a range that touches text which is set aside, or is out with someone else."""
        return _within(self.worth_before, asked) / self.seconds(asked) * (_within(self.closed_before, asked) == 0)


_latest: WeakKeyDictionary[object, tuple[object, Prospects]] = WeakKeyDictionary()


def prospects(context: Context) -> Prospects:
    """The unit, the scorer and the batcher of a round share one result."""
    askable, found = _latest.get(context.prediction, (None, None))
    if found is None or askable is not context.askable or found.cost is not context.cost:
        found = _prospects(context)
        _latest[context.prediction] = context.askable, found
    return found


def _prospects(context: Context) -> Prospects:
    prediction, worths = context.prediction, _worths(context)
    # A mistake usually leaves two words in doubt, and takes one correction.
    mistakes = 0.5 / (1 + np.exp(4 * np.minimum(prediction.margins, 5)))
    return Prospects(
        context.corpus,
        context.cost,
        worths,
        worth_before=_totals(worths),
        spans_before=offsets_of(np.bincount(prediction.spans.starts, minlength=len(worths))),
        corrections_before=_totals(mistakes),
        closed_before=offsets_of(~context.askable & ~context.labels.known),
    )


def newness(context: Context, spans: int) -> float:
    """1 before the first answer, and fading as about so many spans are taught or, where they are rare, words."""
    taught = max(context.labels.span_counts().sum(), len(context.labels.taught()) / WORDS_FOR_A_SPAN)
    return float(np.exp(-taught / spans))


def _worths(context: Context) -> Floats:
    corpus, size = context.corpus, len(context.corpus.vocabulary)
    doubt, new = doubts(STEEPNESS * context.prediction.margins) * context.askable, newness(context, FIRST_SPANS)
    factors = np.ones(size)
    if new > 0.01 and context.labels.scheme.has_outside:
        factors = (LEAST_LIKENESS + name_likeness(corpus) ** 2) ** new
    factors *= np.maximum(factors * np.bincount(corpus.words, doubt, size), 1) ** (FREQUENCY + FIRST_FREQUENCY * new)
    factors /= (1 + np.bincount(corpus.words[context.labels.taught()], minlength=size)) ** FAMILIARITY
    return doubt * factors.astype(np.float32)[corpus.words] + np.float32(LEAST_WORTH) * context.askable


def _totals(values: Floats) -> Floats:
    return np.append(0, np.cumsum(values, dtype=np.float64))


def _within(totals: NDArray[Any], asked: Candidates) -> NDArray[Any]:
    return totals[asked.ends] - totals[asked.starts]
