"""A span that was marked with nothing around it says what to find, but not what to leave."""

import numpy as np

from alframe.arrays import mix, ranges
from alframe.models.examples import Examples
from alframe.tags.labels import UNKNOWN, Labels

OUTSIDE_WORDS = 200  # that a learner needs beside one such span. For more, it grows as the root of their number.
ANSWER_WORTH = 4  # a word that was asked about teaches as much as so many random ones


def with_background(examples: Examples, layer: int) -> Labels:
    """A layer's labels. Where its answers have too few words outside spans, random others stand in for them.

    Those are presumed to have none of the marks' labels, and may still have any other.
    """
    text, labels = examples.text, examples.labels[layer]
    if not labels.scheme.has_outside:
        return labels
    unknown, edges = labels.codes == UNKNOWN, text.sentence_offsets
    spans = labels.spans(edges)
    sentences = text.sentence_of[spans.starts]
    opens, closes = spans.starts == edges[sentences], spans.ends == edges[sentences + 1]
    before, after = unknown[spans.starts - 1] | opens, unknown.take(spans.ends, mode="clip") | closes
    bare = spans[before & after & ~(opens & closes)]
    wanted = round(OUTSIDE_WORDS * len(np.unique(text.words[bare.starts])) ** 0.5) - ANSWER_WORTH * int(
        (labels.codes == 0).sum()
    )
    if wanted <= 0:
        return labels
    unknown &= ~np.isin(text.words, text.words[ranges(spans.starts, spans.ends)])
    if layer < len(examples.head_starts):
        unknown &= examples.head_starts[layer].argmax(axis=1) == 0
    # The commonest words are the least likely to be names. The order is fixed, so that a learner can start warm.
    tokens = np.flatnonzero(unknown)
    lots = mix(tokens) / np.log1p(np.bincount(text.words)[text.words[tokens]])
    presumed, chosen = labels.copy(), np.zeros(len(unknown), bool)
    chosen[tokens[np.argsort(lots)[: min(wanted, len(tokens) // 2 + 1)]]] = True
    presumed.answer(chosen, spans[:0], among=[spans.names[number] for number in np.unique(bare.types)])
    return presumed
