"""Query by committee."""

import numpy as np
from attrs import define, field, validators

from alframe import Context, FeatureMatrix, Learner, decode
from alframe.arrays import Floats, Ints, hash_runs, mix


@define(eq=False)
class Committee:
    """The mean entropy of the votes of `members` learners, each trained on a `share` of the labelled sentences."""

    needs = ("fresh",)

    members: int = field(default=5, validator=validators.ge(2))
    share: float = field(default=0.63, validator=[validators.gt(0), validators.lt(1)])  # what a bootstrap sample holds

    _learners: list[Learner] = field(init=False)
    _salt: int = field(init=False)
    _features: FeatureMatrix | None = field(init=False, default=None)
    _voted_on: Floats | None = field(init=False, default=None)
    _entropies: Floats = field(init=False)

    def score(self, context: Context) -> Floats:
        if context.scores is not self._voted_on:  # the loop may run a strategy more than once on one fit
            self._entropies, self._voted_on = vote_entropies(self._votes(context)), context.scores
        return context.candidates.mean(self._entropies)

    def _votes(self, context: Context) -> Ints:
        corpus, features, labels = context.corpus, context.features, context.labels
        if features is not self._features:
            self._learners = [context.learner.fresh() for _ in range(self.members)]
            self._features, self._salt = features, int(context.rng.integers(2**62))
        # A member keeps its sentences from round to round, so that it can start warm.
        texts = hash_runs(corpus.words, corpus.sentence_offsets)
        votes = []
        for number, learner in enumerate(self._learners):
            kept = (mix(self._salt, number, texts) / 2.0**63 < self.share)[corpus.sentence_of]
            learner.fit(features, labels.only(kept), context.rng)
            votes.append(decode(features.started(learner.scores(features)), corpus.sentence_offsets, labels).tags)
        return np.array(votes)


def vote_entropies(votes: Ints) -> Floats:
    """For each column, the entropy of its votes."""
    return -np.mean([np.log((votes == vote).mean(axis=0)) for vote in votes], axis=0)
