"""Overlapping spans as flat layers, each of which an ordinary tagger can learn."""

import numpy as np

from alframe._native.chances import compatible
from alframe.arrays import Bools, Ints
from alframe.text.spans import Spans


def split_layers(spans: Spans) -> list[Spans]:
    """The outermost spans, the innermost, then those between from the outside in. A lone span is in the first two."""
    lengths = spans.ends - spans.starts
    longest_first, shortest_first = np.argsort(-lengths, kind="stable"), np.argsort(lengths[::-1], kind="stable")
    layers = [clear_of_earlier(spans, longest_first), clear_of_earlier(spans, len(spans) - 1 - shortest_first)]
    placed = layers[0] | layers[1]
    while not placed.all():
        layers.append(clear_of_earlier(spans, longest_first[~placed[longest_first]]))
        placed |= layers[-1]
    return [spans[layer] for layer in layers]


def clear_of_earlier(spans: Spans, order: Ints, nested: bool = False) -> Bools:
    """The spans that stay when they are taken in this order, and none may overlap (or, if `nested`, cross) another."""
    starts, ends, order = (np.ascontiguousarray(values, np.int64) for values in (spans.starts, spans.ends, order))
    return compatible(starts, ends, order, nested)
