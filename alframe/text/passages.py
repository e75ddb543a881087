"""Runs of neighbouring sentences. They share their names and their topic, so they are sampled or held out together."""

import numpy as np

from alframe.arrays import Ints, owners
from alframe.text.corpus import Corpus

PASSAGE = 12  # sentences
LONGEST_DOCUMENT = 150  # sentences; anything longer is likely many texts without marks between them


def passages(corpus: Corpus, sentences: int = PASSAGE) -> Ints:
    """For each sentence, the number of its document, or of its run of `sentences` in a very long one."""
    documents = owners(corpus.document_offsets)
    places = np.arange(len(corpus)) - corpus.document_offsets[documents]
    long = np.diff(corpus.document_offsets)[documents] > LONGEST_DOCUMENT
    opens = np.where(long, places % sentences, places) == 0
    return np.cumsum(opens, dtype=np.int32) - 1


def even_sample(corpus: Corpus, share: float) -> Ints:
    """About this share of the sentences, in runs that are spread evenly. The first run is always among them."""
    runs = np.arange(len(corpus)) // PASSAGE
    return np.flatnonzero(np.floor(runs * share) > np.floor((runs - 1) * share))
