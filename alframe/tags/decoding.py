"""From a score for every tag of every token to one consistent tagging, with its doubts."""

import numpy as np
from attrs import frozen

from alframe._native.decode import decode as _decode
from alframe.arrays import Floats, Ints
from alframe.tags.labels import Labels
from alframe.text.spans import Spans

CERTAIN = 1e4  # the margin of a token that can have only one tag


@frozen(eq=False)
class Prediction:
    tags: Ints  # the best valid tagging that agrees with the labels
    rivals: Ints  # for each token, its tag in the best valid tagging that differs there
    margins: Floats  # how much less that tagging scores: 0 is a toss-up, and 1 is an SVM's margin
    spans: Spans


def decode(scores: Floats, sentence_offsets: Ints, labels: Labels) -> Prediction:
    scheme, size = labels.scheme, len(labels.codes)
    if scores.shape != (size, len(scheme)) or sentence_offsets[-1] != size:
        raise ValueError(f"expected scores of shape {(size, len(scheme))}, got {scores.shape}")
    tags, rivals, margins = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32)
    _decode(
        np.ascontiguousarray(scores, np.float32),
        sentence_offsets,
        scheme.leaves,
        scheme.enters,
        labels.codes,
        labels.sets.view(np.uint8),
        tags,
        rivals,
        margins,
    )
    return Prediction(tags, rivals, np.minimum(margins, CERTAIN, out=margins), scheme.spans(tags, sentence_offsets))
