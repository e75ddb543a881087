"""Word lists and patterns as a tagger uses them. They run on any text, so they travel inside it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import frozen

from alframe.arrays import Bools, Floats, Ints
from alframe.features.matrix import Block
from alframe.framework.guessers import guesses_of
from alframe.framework.registry import Spec
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.spans import Spans

HINT_WEIGHT = 1.5  # of the feature that says what a source guesses for a word
LEAD = 0.5  # over every other tag, for a guess that is followed
NO_HINT = -1


@frozen(eq=False)
class Rules:
    """Their matches are features. They are also followed outright, for each label, until an answer contradicts one."""

    parts: Sequence[tuple[Spec, Any]]  # guessers that can be saved
    followed: Bools  # for each layer, part and tag

    def hints(self, corpus: Corpus, scheme: Scheme) -> list[Ints]:
        return [hints_of(guesses_of(part, spec.name, corpus).spans, scheme, len(corpus.words)) for spec, part in self.parts]

    def identifiers(self, corpus: Corpus, spans: Spans) -> list[str | None] | None:
        """For each span, that of the list's entry with the same words and label."""
        found = (part.identifiers(corpus, spans) for _, part in self.parts if hasattr(part, "identifiers"))
        return next(found, None)


def learnable(spans: Spans, scheme: Scheme) -> Spans:
    """Those that the scheme has tags for."""
    spans = spans.only(scheme.labels)
    return spans if scheme.has_outside else spans[spans.ends - spans.starts == 1]


def hints_of(spans: Spans, scheme: Scheme, size: int) -> Ints:
    """For each token, its tag in the outermost span that holds it."""
    spans, hints = learnable(spans, scheme), np.full(size, NO_HINT, np.int32)
    inside, tags = scheme.encode(spans if spans.is_flat else split_layers(spans)[0])
    hints[inside] = tags
    return hints


def hint_block(hints: Ints, scheme: Scheme) -> Block:
    return Block(np.arange(len(scheme))[:, None], hints, {0: HINT_WEIGHT})


def follow(scores: Floats, hints: Sequence[Ints], followed: Bools) -> Floats:
    """The scores, with the hinted tag in the lead wherever it is `followed`. The last source has the last word."""
    if not followed.any():
        return scores
    scores = scores.copy()
    for own, tags in zip(hints, followed, strict=True):
        tokens = np.flatnonzero(np.append(tags, False)[own])
        rows, hinted = scores[tokens], (np.arange(len(tokens)), own[tokens])
        before, rows[hinted] = rows[hinted], -np.inf
        scores[tokens, own[tokens]] = np.maximum(before, rows.max(axis=1) + LEAD)
    return scores
