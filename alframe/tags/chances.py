"""From each layer's scores to the spans that might be right, and the choice among them."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from alframe._native.chances import likely_spans
from alframe._native.keys import KeyIndex
from alframe.arrays import Bools, Floats, Ints, hash_runs, mix, offsets_of, ranges
from alframe.tags.decoding import best_spans
from alframe.tags.labels import Labels
from alframe.tags.nesting import clear_of_earlier
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.passages import passages
from alframe.text.spans import Spans

# Saved calibrations rest on the first two.
SHARPNESS = 4.5  # a tagging that scores 1 more is e to this power times as likely
LEAST = 0.005  # a span with less chance is not considered
FAINT = 1e-4  # the same, for redaction
# Nested spans are long, and a tagger of single words is too ready to leave their middles outside.
OUTSIDE_HANDICAP = 0.1
NESTED_BAR = 0.55  # the chance that a span needs in at least one layer
FOUND_POWER, MISSED_POWER = 3, 1.5  # how much it matters that its passage has the same words as a span, or as none


@frozen(eq=False)
class Chances:
    """Spans that might be right. Their chances come from the scores alone, and are not calibrated."""

    spans: Spans
    by_layer: Floats  # a row for each span: its chance in each layer
    best: Bools  # the spans of the best tagging

    @property
    def overall(self) -> Floats:
        """The chance that at least one layer has the span."""
        return 1 - (1 - self.by_layer).prod(axis=1)

    def __getitem__(self, which: Ints | Bools) -> "Chances":
        return Chances(self.spans[which], self.by_layer[which], self.best[which])

    def above(self, confidences: Floats, bar: float | None) -> Spans:
        """The best tagging; or, with a bar, those of its spans that reach it and then any others that do, and fit."""
        rated = evolve(self.spans, confidences=confidences)
        if bar is None:
            return rated[self.best]
        order = np.lexsort((-confidences, ~self.best))
        return rated[clear_of_earlier(rated, order[confidences[order] >= bar], self.by_layer.shape[1] > 1)]


def weigh(scores: Sequence[Floats], text: Corpus, scheme: Scheme) -> Chances:
    """`scores` has a table for each layer: one in a flat task, and two or more in a nested one."""
    if len(scores) == 1:
        likely = _likely(scores[0], text.sentence_offsets, scheme)
        spans, (rows, chosen) = _merged([likely, best_of_layers(scores, text, scheme)])
        chances = Chances(spans, np.zeros((len(spans), 1)), np.zeros(len(spans), bool))
        chances.by_layer[rows, 0], chances.best[chosen] = likely.confidences, True
        return chances
    layers = [_likely(handicapped(table, scheme), text.sentence_offsets, scheme) for table in scores]
    spans, places = _merged(layers)
    by_layer = np.zeros((len(spans), len(layers)))
    for number, (layer, rows) in enumerate(zip(layers, places, strict=True)):
        by_layer[rows, number] = layer.confidences
    raised = by_layer * _support(spans, by_layer.max(axis=1), text)[:, None]
    by_layer = raised / (raised + 1 - by_layer)
    surest = by_layer.max(axis=1)
    order = np.argsort(-surest, kind="stable")[: np.count_nonzero(surest >= NESTED_BAR)]
    return Chances(spans, by_layer, clear_of_earlier(spans, order, nested=True))


def best_of_layers(scores: Sequence[Floats], text: Corpus, scheme: Scheme) -> Spans:
    """The spans that `weigh` finds best, which for one layer are quicker to find alone."""
    if len(scores) == 1:
        return best_spans(scores[0], text.sentence_offsets, Labels.unknown(scheme, len(scores[0])))
    chances = weigh(scores, text, scheme)
    return chances.spans[chances.best]


def possible_spans(scores: Sequence[Floats], text: Corpus, scheme: Scheme) -> Spans:
    """The best spans, with a confidence of 1, and then all that have a faint chance, with that. They overlap."""
    best = best_of_layers(scores, text, scheme)
    faint = [_likely(table, text.sentence_offsets, scheme, FAINT) for table in scores]
    faint = [evolve(spans, confidences=np.minimum(spans.confidences, 1 - FAINT)) for spans in faint]  # type: ignore[arg-type]
    return Spans.joined([(0, spans) for spans in (evolve(best, confidences=np.ones(len(best))), *faint)])


def handicapped(scores: Floats, scheme: Scheme) -> Floats:
    """Scores that are a little less ready to leave a word outside."""
    return scores - np.float32(OUTSIDE_HANDICAP) * (scheme.types < 0)


def _support(spans: Spans, chances: Floats, text: Corpus) -> Floats:
    """What each span's odds are multiplied by. A name is plain where it stands alone, and so is found inside others."""
    lengths, passage = spans.ends - spans.starts, passages(text)[text.sentence_of[spans.starts]]
    phrases = hash_runs(text.words[ranges(spans.starts, spans.ends)], offsets_of(lengths))
    alike = KeyIndex().add(mix(phrases, spans.types, passage))
    found, missed = (np.bincount(alike, weights)[alike] - weights for weights in (chances, 1 - chances))
    return (1 + found) ** FOUND_POWER / (1 + missed) ** MISSED_POWER


def _likely(scores: Floats, sentence_offsets: Ints, scheme: Scheme, least: float = LEAST) -> Spans:
    rules = scheme.by_place, scheme.has_outside, scheme.name != "io"
    starts, ends, types, chances = likely_spans(
        np.ascontiguousarray(scores), sentence_offsets, *rules, SHARPNESS, least
    )
    return Spans(starts, ends, types, scheme.labels, chances)


def _merged(parts: Sequence[Spans]) -> tuple[Spans, list[Ints]]:
    """Each distinct span once, in order, and where each part's spans are among them."""
    spans = evolve(Spans.joined([(0, part) for part in parts]), confidences=None)
    lengths = spans.ends - spans.starts
    keys = (spans.starts * (lengths.max(initial=0) + 1) + lengths) * len(spans.names) + spans.types
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return spans[firsts], np.split(places, np.cumsum([len(part) for part in parts[:-1]]))
