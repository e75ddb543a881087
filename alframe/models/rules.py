"""Word lists and patterns as a tagger uses them. They run on any text, so they travel inside it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from alframe.arrays import Bools, Floats, Ints
from alframe.features.matrix import Block, FeatureMatrix
from alframe.framework.guessers import guesses_of
from alframe.framework.registry import Spec
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.spans import Spans
from alframe.text.statements import Mention

HINT_WEIGHT = 1.5  # of the feature that says what a source guesses for a word
LEAD = 0.5  # over every other tag, for a guess that is followed
NO_HINT = -1


@frozen(eq=False)
class Rules:
    """Their matches are features. They are also followed outright, for each label, until an answer contradicts one."""

    parts: Sequence[tuple[Spec, Any]]  # guessers that can be saved
    followed: Bools  # for each layer, part and tag

    def hints(self, corpus: Corpus, scheme: Scheme) -> list[Ints]:
        return [
            hints_of(guesses_of(part, spec.name, corpus).spans, scheme, len(corpus.words)) for spec, part in self.parts
        ]

    def identify(self, mentions: Iterable[Mention], corpus: Corpus, spans: Spans) -> None:
        """Give the mentions that were just made of these spans the identifiers of their entries."""
        found = (part.identifiers(corpus, spans) for _, part in self.parts if hasattr(part, "identifiers"))
        for mention, identifier in zip(mentions, next(found, None) or (), strict=False):
            if identifier:
                mention.identifier = identifier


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


def with_hints(features: FeatureMatrix, hints: Sequence[Ints], scheme: Scheme) -> FeatureMatrix:
    """The features, followed by a block for each source."""
    blocks = [Block(np.arange(len(scheme))[:, None], own, {0: HINT_WEIGHT}) for own in hints]
    return FeatureMatrix([*features.blocks, *blocks], features.sentence_offsets) if blocks else features


def hints_in(features: FeatureMatrix, source: int) -> Ints:
    """What `with_hints` put there, even after a `select`. The last source is -1."""
    block = features.blocks[source]
    return np.append(block.table[:, 0], NO_HINT)[block.index]


def follow(scores: Floats, features: FeatureMatrix, followed: Bools) -> Floats:
    """The scores, with a source's tag in the lead wherever it is `followed`. The last source has the last word."""
    sources = np.flatnonzero(followed.any(axis=1)).tolist()
    scores = scores.copy() if sources else scores
    for source in sources:
        hints = hints_in(features, source - len(followed))
        tokens = np.flatnonzero(np.append(followed[source], False)[hints])
        rows, hinted = scores[tokens], (np.arange(len(tokens)), hints[tokens])
        own, rows[hinted] = rows[hinted], -np.inf
        scores[tokens, hints[tokens]] = np.maximum(own, rows.max(axis=1) + LEAD)
    return scores
