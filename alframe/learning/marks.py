"""A span that was marked with nothing around it says what to find, but not what to leave."""

import numpy as np
from attrs import evolve

from alframe.arrays import mix, ranges
from alframe.models.examples import Examples
from alframe.tags.labels import UNKNOWN, Labels

OUTSIDE_WORDS = 200  # that a learner needs beside one such span. For more, it grows as the root of their number.


def with_background(examples: Examples, layer: int) -> Labels:
    """A layer's labels. Where its answers have too few words outside spans, random others stand in for them."""
    text, labels = examples.text, examples.labels[layer]
    if not labels.scheme.has_outside:
        return labels
    unknown, edges = labels.codes == UNKNOWN, text.sentence_offsets
    spans = labels.spans(edges)
    sentences = text.sentence_of[spans.starts]
    opens, closes = spans.starts == edges[sentences], spans.ends == edges[sentences + 1]
    before, after = unknown[spans.starts - 1] | opens, unknown.take(spans.ends, mode="clip") | closes
    bare = spans[before & after & ~(opens & closes)]
    wanted = round(OUTSIDE_WORDS * len(np.unique(text.words[bare.starts])) ** 0.5) - np.count_nonzero(labels.codes == 0)
    if wanted <= 0:
        return labels
    unknown &= ~np.isin(text.words, text.words[ranges(spans.starts, spans.ends)])
    if layer < len(examples.head_starts):
        unknown &= examples.head_starts[layer].argmax(axis=1) == 0
    # The commonest words are the least likely to be names. The order is fixed, so that a learner can start warm.
    tokens = np.flatnonzero(unknown)
    lots = mix(tokens) / np.log1p(np.bincount(text.words)[text.words[tokens]])
    codes = labels.codes.copy()
    codes[tokens[np.argsort(lots)[: min(wanted, len(tokens) // 2 + 1)]]] = 0
    return evolve(labels, codes=codes)
