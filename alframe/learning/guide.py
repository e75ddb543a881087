"""How guesses help the learners of a pool, without ever counting as answers.

A learner that offers `primed` starts from what the guesses teach. Any learner sees each source's guess for a word as a
feature, whose weight for each tag the answers set: that is how far it trusts the source. New text has no guesses, so
the tagger is a student, taught the pool as these learners tag it.
"""

import copy
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve

from alframe.arrays import Bools, Ints, ranges
from alframe.features.matrix import Block, FeatureMatrix
from alframe.framework.interfaces import Learner
from alframe.learning.completeness import completeness
from alframe.learning.consistency import consistency
from alframe.learning.sources import WORDS, Sources
from alframe.models.rules import NO_HINT, Rules, hints_in, hints_of, learnable, with_hints
from alframe.tags.labels import Labels
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.guesses import Guesses
from alframe.text.spans import Spans

VOTE_WEIGHT = 1.5
# Most sources miss more than they invent, and they miss rare words. So a word that they leave out is taught as
# outside only by this chance, which is higher for a word with FREQUENT uses.
RARE_OUTSIDE, FREQUENT_OUTSIDE, FREQUENT = 0.02, 0.2, 10
# But a source that seldom agrees with itself needs all of them, to outvote what it invents.
CONSISTENT, ERRATIC = 0.65, 0.5
FEWEST_OUTSIDE = 200  # words; a small pool teaches nearly all of its own
# A list that matches few different words, for each label, may be only examples. Then few words are taught as outside
# for each that it matches. That is tried for the first answers' words, and kept if they hold a name that it lacks.
SHORT_LIST, OUTSIDE_RATIO, TRIAL = 50, 1.5, 150
MOST_EXAMPLES = 150_000  # words, from one source
# The tag of a list's or pattern's match starts with a lead. Elsewhere, a label whose list is complete starts behind.
MATCH_LEAD, HANDICAP = 0.7, 0.9
UNMATCHED_WEIGHT = 2.0  # of the feature of those other words, by which a few answers settle how often they are names


class Guide:
    """`features` are the recipe's, each source's votes, whether no rule matches, and each source's guesses."""

    def __init__(self, text: Corpus, plain: FeatureMatrix, scheme: Scheme, sources: Sources, seed: int) -> None:
        self._rules = sources.rules
        self._text, self._plain, self._scheme, self._seed = text, plain, scheme, seed
        self._guesses = [Guesses(learnable(own.spans, scheme), own.seen) for own in sources.guesses.values()]
        self._hints = [hints_of(own.spans, scheme, len(plain)) for own in self._guesses]
        self._first_rule = len(self._hints) - len(self._rules)
        votes = [_vote_block(text, own, hints, scheme) for own, hints in zip(self._guesses, self._hints, strict=True)]
        self._matches = self._hints[self._first_rule :]
        self._trial, self._short = TRIAL, None  # the source that is the word lists, if they are short
        if self._rules and self._rules[0][0].name == WORDS and _is_short(text, self._guesses[self._first_rule].spans):
            self._short = self._first_rule
        self._unmatched = np.all([hints == NO_HINT for hints in self._matches], axis=0)
        if self._rules and scheme.has_outside:
            votes.append(Block(np.zeros((1, 1), np.int32), np.where(self._unmatched, 0, -1), {0: UNMATCHED_WEIGHT}))
        self.features = with_hints(self._with(votes), self._hints, scheme)
        self._primed: dict[tuple[int, bool], Learner] = {}

    def are_examples(self, features: FeatureMatrix, labels: Labels) -> bool:
        """Whether to take the word lists for a few examples, and so look far beyond them."""
        if self._short is None:
            return False
        tokens, listed = np.flatnonzero(labels.known), self._guesses[self._short].spans.types
        unmatched = tokens[hints_in(features, self._short - len(self._hints))[tokens] == NO_HINT]
        return len(tokens) < self._trial or bool(np.isin(self._scheme.types[labels.codes[unmatched]], listed).any())

    def cautious(self) -> "Guide":
        """The same guide for a tagger, which takes a list for examples only if the answers show that it is."""
        twin = copy.copy(self)
        twin._trial = 0
        return twin

    def primed(self, learner: Learner, layer: int, are_examples: bool) -> Learner:
        """An unfitted learner like this one, which starts from the guesses if it can."""
        if not hasattr(learner, "primed"):
            return learner
        if (key := (layer, are_examples)) not in self._primed:
            rng = np.random.default_rng([self._seed, layer])
            lessons = [self._lesson(number, layer, are_examples, rng) for number in range(len(self._guesses))]
            lessons = [lesson for lesson in lessons if lesson.span_counts().any()]
            # Without the guesses' own features, from which it would learn only to copy them.
            features = _only(self.features, range(len(self._plain.blocks)))
            learner = learner.primed(features, lessons, rng) if lessons else learner
            if lessons and self._rules and self._scheme.has_outside and not layer and hasattr(learner, "leaning"):
                learner = self._trusting_rules(learner, rng)
            self._primed[key] = learner
        return self._primed[key].fresh()  # type: ignore[attr-defined]

    def followed(self, learner: Learner, features: FeatureMatrix, labels: Labels, layer: int) -> Bools:
        """For each source and tag, whether to follow it outright: while no answer contradicts it for that label.

        That goes for lists and patterns and, for a learner that cannot start from guesses, every source.
        """
        taught, types = labels.taught(), self._scheme.types
        followed = np.zeros((len(self._hints), len(self._scheme)), bool)
        for number in () if layer else range(self._first_rule * hasattr(learner, "primed"), len(followed)):
            hints = hints_in(features, number - len(followed))[taught]
            tokens, hints = taught[hints != NO_HINT], hints[hints != NO_HINT]
            followed[number] = ~np.isin(types, types[hints[~labels.sets[labels.codes[tokens], hints]]])
        return followed

    def rules(self, followed: Sequence[Bools | None]) -> Rules | None:
        """What a tagger keeps, given each layer's `followed`."""
        return Rules(self._rules, np.array(followed)[:, self._first_rule :]) if self._rules else None

    @cached_property
    def student_features(self) -> FeatureMatrix:
        """Those that new text will have too."""
        return with_hints(self._plain, self._matches, self._scheme)

    def _with(self, blocks: Sequence[Block]) -> FeatureMatrix:
        return FeatureMatrix([*self._plain.blocks, *blocks], self._plain.sentence_offsets)

    def _trusting_rules(self, learner: Any, rng: np.random.Generator) -> Learner:
        scheme, blocks = self._scheme, len(self.features.blocks)
        complete = completeness(self._text, self.features, self._unmatched, learner, scheme, rng)
        handicaps, unmatched = HANDICAP * np.append(complete, 0)[scheme.types], blocks - len(self._hints) - 1
        learner = learner.leaning(_only(self.features, [unmatched]), np.flatnonzero(self._unmatched)[:1], -handicaps)
        for block, hints in enumerate(self._matches, blocks - len(self._matches)):
            tags, tokens = (own[int(NO_HINT in hints) :] for own in np.unique(hints, return_index=True))
            learner = learner.leaning(_only(self.features, [block]), tokens, MATCH_LEAD * np.eye(len(scheme))[tags])
        return learner

    def _lesson(self, source: int, layer: int, are_examples: bool, rng: np.random.Generator) -> Labels:
        """What a source teaches one layer. It says nothing of the labels that it never gives."""
        text, scheme, guesses = self._text, self._scheme, self._guesses[source]
        spans = (split_layers(guesses.spans)[layer:] or [guesses.spans[:0]])[0]
        chances = np.where(np.bincount(text.words)[text.words] >= FREQUENT, FREQUENT_OUTSIDE, RARE_OUTSIDE)
        if source < self._first_rule:
            agreement = consistency(text, guesses).agreement
            chances += (1 - chances) * np.interp(agreement, [ERRATIC, CONSISTENT], [1, 0])
        elif are_examples and source == self._short:
            chances *= min(1, OUTSIDE_RATIO * (spans.ends - spans.starts).sum() / chances.sum())
        chances = np.maximum(chances, FEWEST_OUTSIDE / max(int(guesses.seen.sum()), 1))
        chosen = guesses.seen & (rng.random(len(chances)) < chances)
        chosen[ranges(spans.starts, spans.ends)] = True
        labels = Labels.unknown(scheme, len(chosen))
        labels.answer(chosen, spans, [scheme.labels[number] for number in np.unique(guesses.spans.types).tolist()])
        return labels.only((rng.random(len(text)) * chosen.sum() < MOST_EXAMPLES)[text.sentence_of])


def _only(features: FeatureMatrix, kept: Collection[int]) -> FeatureMatrix:
    """With every other block empty, but in its place."""
    blank = np.full(len(features), NO_HINT, np.int32)
    blocks = [block if i in kept else evolve(block, index=blank) for i, block in enumerate(features.blocks)]
    return FeatureMatrix(blocks, features.sentence_offsets)


def _is_short(text: Corpus, matches: Spans) -> bool:
    return len(np.unique(text.words[ranges(matches.starts, matches.ends)])) < SHORT_LIST * len(np.unique(matches.types))


def _vote_block(text: Corpus, guesses: Guesses, hints: Ints, scheme: Scheme) -> Block:
    """For each word, the share of its uses to which the source gives each label."""
    hinted = hints != NO_HINT
    words, rows = np.unique(text.words[hinted], return_inverse=True)
    votes = np.zeros((len(words), len(scheme.labels)), np.float32)
    np.add.at(votes, (rows, scheme.types[hints[hinted]]), 1)
    votes /= np.bincount(text.words, guesses.seen)[words, None] + 1
    row_of = np.full(len(text.vocabulary), NO_HINT)
    row_of[words] = np.arange(len(words))
    return Block(votes, row_of[text.words], {0: VOTE_WEIGHT})
