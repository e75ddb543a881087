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
    """The best tagging of a corpus, and how close each token came to another tag."""

    tags: Ints  # the best valid tagging that agrees with the labels
    rivals: Ints  # for each token, its tag in the best valid tagging that differs there
    margins: Floats  # how much less that tagging scores: 0 is a toss-up, and 1 is an SVM's margin
    spans: Spans


def decode(scores: Floats, sentence_offsets: Ints, labels: Labels) -> Prediction:
    """The best tagging that the scheme and the labels allow. `scores` has a row a token, and a column a tag."""
    rivals, margins = np.empty(len(scores), np.int32), np.empty(len(scores), np.float32)
    tags = _best_tags(scores, sentence_offsets, labels, rivals, margins)
    np.minimum(margins, CERTAIN, out=margins)
    return Prediction(tags, rivals, margins, labels.scheme.spans(tags, sentence_offsets))


def best_spans(scores: Floats, sentence_offsets: Ints, labels: Labels) -> Spans:
    """The spans that `decode` gives, in half the time."""
    tags = _best_tags(scores, sentence_offsets, labels, np.empty(0, np.int32), np.empty(0, np.float32))
    return labels.scheme.spans(tags, sentence_offsets)


def _best_tags(scores: Floats, sentence_offsets: Ints, labels: Labels, rivals: Ints, margins: Floats) -> Ints:
    scheme, size = labels.scheme, len(labels.codes)
    if scores.shape != (size, len(scheme)) or sentence_offsets[-1] != size:
        raise ValueError(f"expected scores of shape {(size, len(scheme))}, got {scores.shape}")
    scores, tags, sets = np.ascontiguousarray(scores, np.float32), np.empty(size, np.int32), labels.sets.view(np.uint8)
    _decode(scores, sentence_offsets, scheme.leaves, scheme.enters, labels.codes, sets, tags, rivals, margins)
    return tags
