"""Divides one corpus into a pool and a test set."""

import numpy as np

from alframe import AlframeError, Corpus, choices
from alframe.arrays import Ints
from alframe.text.passages import PASSAGE

SPLITS = ("documents", "sentences")
FEWEST_PARTS = 10  # with fewer documents, one of them would decide the score


def split_at_random(corpus: Corpus, sentences: Ints, split: str, share: float) -> tuple[Ints, Ints, str]:
    """The pool's sentences, the test set's, and what was kept whole. The same corpus is always split the same way."""
    if split not in SPLITS:
        raise AlframeError(f"A corpus cannot be split by {split!r}. {choices(str(split), SPLITS)}")
    parts = np.unique(corpus.document_offsets.searchsorted(sentences, "right"), return_inverse=True)[1]
    words = np.diff(corpus.sentence_offsets)[sentences]
    if split == "sentences":
        parts = np.arange(len(sentences))
    elif np.bincount(parts, words).max() > min(share, 1 - share) * words.sum() or parts.max() + 1 < FEWEST_PARTS:
        split, parts = "passages", np.arange(len(sentences)) // np.clip(len(sentences) // FEWEST_PARTS, 1, PASSAGE)
    order = np.random.default_rng(0).permutation(parts.max() + 1)
    taken = np.bincount(parts, words)[order].cumsum()
    held = np.isin(parts, order[: np.abs(taken[:-1] - share * words.sum()).argmin() + 1])
    return sentences[~held], sentences[held], split
