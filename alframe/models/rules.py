"""Word lists and patterns as a tagger uses them. They run on any text, so they travel inside it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import Factory, evolve, frozen

from alframe.arrays import Floats, Ints, hash_runs, mix, offsets_of
from alframe.features.matrix import Block
from alframe.framework.guessers import guesses_of
from alframe.framework.registry import Spec
from alframe.tags.labels import Labels
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.spans import Spans
from alframe.text.statements import Mention
from alframe.text.words import word_key

# Saved models rest on the first two.
HINT_WEIGHT = 1.5  # of the feature that says what a source gives a word
LEAD = 0.5  # over every other tag, for a match that is followed
PATIENCE = 4.0  # a match overrules the learner by up to this much, over the number of its label's rejected entries
NO_HINT = -1


@frozen(eq=False)
class Hints:
    """What one source says of each token."""

    tags: Ints  # its tag in the outermost span that holds it, or NO_HINT
    entries: Ints  # a key of that span's words and label, which is the same in any text

    @classmethod
    def of(cls, spans: Spans, text: Corpus, scheme: Scheme) -> "Hints":
        spans = scheme.learnable(spans)
        spans = spans if spans.is_flat else split_layers(spans)[0]
        (inside, found), lengths = scheme.encode(spans), spans.ends - spans.starts
        words, places = np.unique(text.words[inside], return_inverse=True)
        phrases = hash_runs(_keys(text.vocabulary[word] for word in words.tolist())[places], offsets_of(lengths))
        tags, entries = np.full(len(text.words), NO_HINT, np.int32), np.zeros(len(text.words), np.int64)
        tags[inside], entries[inside] = found, np.repeat(mix(phrases, _keys(scheme.labels)[spans.types]), lengths)
        return cls(tags, entries)

    def __getitem__(self, tokens: Ints) -> "Hints":
        return Hints(self.tags[tokens], self.entries[tokens])

    def block(self) -> Block:
        """The tags as features, from which a learner finds how far to trust the source."""
        return Block(np.arange(self.tags.max(initial=0) + 1)[:, None], self.tags, {0: HINT_WEIGHT})


@frozen(eq=False)
class Rules:
    """A match is tagged as it is listed, unless an answer has rejected that entry: then its context decides."""

    parts: Sequence[tuple[Spec, Any]] = ()  # guessers that can be saved
    limits: Floats = Factory(lambda: np.empty((0, 0)))  # by part and tag: how far a match may overrule the learner
    rejected: Ints = Factory(lambda: np.empty(0, np.int64))  # entries

    def hints(self, text: Corpus, scheme: Scheme) -> list[Hints]:
        return [Hints.of(guesses_of(part, spec.name, text).spans, text, scheme) for spec, part in self.parts]

    def judged(self, hints: Sequence[Hints], answers: Labels) -> "Rules":
        """The rules as these answers leave them. With each entry that fails, the learner gains a little more say."""
        scheme, taught = answers.scheme, answers.taught()
        limits, rejected = np.empty((len(hints), len(scheme))), np.empty(0, np.int64)
        for number, part in enumerate(hints):
            tokens = taught[part.tags[taught] != NO_HINT]
            wrong = part[tokens[~answers.sets[answers.codes[tokens], part.tags[tokens]]]]
            entries, firsts = np.unique(wrong.entries, return_index=True)
            failures = np.bincount(scheme.types[wrong.tags[firsts]], minlength=len(scheme.labels))
            with np.errstate(divide="ignore"):
                limits[number] = PATIENCE / failures[scheme.types]
            rejected = np.union1d(rejected, entries)
        return evolve(self, limits=limits, rejected=rejected)

    def follow(self, scores: Floats, hints: Sequence[Hints]) -> Floats:
        """The scores, with each standing match's tag moved into the lead. The last part has the last word."""
        scores = scores.copy() if self.parts else scores
        for part, limits in zip(hints, self.limits, strict=True):
            tokens = np.flatnonzero(part.tags != NO_HINT)
            tokens = tokens[~np.isin(part.entries[tokens], self.rejected)]
            tags, rivals = part.tags[tokens], scores[tokens]
            rivals[np.arange(len(tokens)), tags] = -np.inf
            scores[tokens, tags] += (rivals.max(axis=1) + LEAD - scores[tokens, tags]).clip(0, limits[tags])
        return scores

    def identify(self, mentions: Iterable[Mention], corpus: Corpus, spans: Spans) -> None:
        """Give the mentions that were just made of these spans the identifiers of their entries."""
        found = (part.identifiers(corpus, spans) for _, part in self.parts if hasattr(part, "identifiers"))
        for mention, identifier in zip(mentions, next(found, None) or (), strict=False):
            if identifier:
                mention.identifier = identifier


def _keys(words: Iterable[str]) -> Ints:
    return np.array([word_key(word.lower()) for word in words], np.int64)
