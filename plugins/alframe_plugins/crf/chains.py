"""Distributions over the taggings of runs of tokens."""

import numpy as np
from attrs import frozen

from alframe import Scheme
from alframe.arrays import Bools, Floats, Ints, owners
from alframe_plugins.crf._chain import forward_backward

# A table of links has a column for each tag. Its rows weigh that tag after each tag, then in these three cases.
FIRST, LAST, ANYWHERE = -3, -2, -1
FORBIDDEN = -100.0  # finite, so that some path always has weight
FLOOR = -80.0  # how far a tag's score can fall below its token's best: about where float32 underflows


def valid_links(scheme: Scheme) -> Bools:
    follows = scheme.enters[:, None] == scheme.leaves
    return np.vstack([follows, scheme.leaves == 0, scheme.enters == 0, np.ones(len(scheme), bool)])


@frozen(eq=False)
class Posterior:
    log_totals: Floats  # for each chain, the log of the summed weight of its paths
    marginals: Floats  # for each token (row) and tag (column)
    pairs: Floats  # the expected number of times that each tag (row) comes before each tag (column)


@frozen(eq=False)
class Chains:
    """Runs of tokens, laid end to end. A run that was cut out of a sentence may start or stop within a span."""

    offsets: Ints
    firsts: Ints  # the tokens that begin a sentence
    lasts: Ints

    @classmethod
    def of_sentences(cls, offsets: Ints) -> "Chains":
        filled = np.diff(offsets) > 0
        return cls(offsets, offsets[:-1][filled], offsets[1:][filled] - 1)

    @classmethod
    def of_tokens(cls, tokens: Ints, sentence_offsets: Ints) -> "Chains":
        """The runs that these sorted positions form."""
        first, last = np.isin(tokens, sentence_offsets), np.isin(tokens + 1, sentence_offsets)
        starts = np.flatnonzero(first | (np.diff(tokens, prepend=-2) > 1))
        return cls(np.append(starts, len(tokens)), np.flatnonzero(first), np.flatnonzero(last))

    def log_potentials(self, scores: Floats, links: Floats) -> Floats:
        """`scores`, changed in place: with the links that weigh one tag added, and each token's best tag at 0."""
        scores += links[ANYWHERE]
        scores[self.firsts] += links[FIRST]
        scores[self.lasts] += links[LAST]
        # NumPy finds the place of a short row's maximum much faster than its value.
        scores -= np.take_along_axis(scores, scores.argmax(axis=1)[:, None], axis=1)
        return np.maximum(scores, FLOOR, out=scores)

    def posterior(self, potentials: Floats, links: Floats, negligible: float = 1e-30) -> Posterior:
        tags = links.shape[1]
        if potentials.shape != (self.offsets[-1], tags) or links.shape != (tags + 3, tags):
            raise ValueError(f"potentials {potentials.shape} and links {links.shape} do not fit the chains")
        found = Posterior(np.empty(len(self.offsets) - 1), np.empty_like(potentials), np.empty((tags, tags)))
        transitions = np.exp(links[:tags], dtype=np.float64)
        forward_backward(
            potentials, self.offsets, transitions, negligible, found.log_totals, found.marginals, found.pairs
        )
        return found

    def link_counts(self, marginals: Floats, pairs: Floats) -> Floats:
        """How often each link is expected to be used."""
        places = (self.firsts, self.lasts, slice(None))
        return np.vstack([pairs, *(np.einsum("ij->j", marginals[place]) for place in places)])

    def log_weights(self, log_potentials: Floats, links: Floats, tags: Ints) -> Floats:
        """For each chain, the log of the weight of the path `tags`."""
        chain = owners(self.offsets)
        steps = log_potentials[np.arange(len(tags)), tags]
        steps[1:] += links[tags[:-1], tags[1:]] * (chain[:-1] == chain[1:])
        return np.asarray(np.bincount(chain, steps, len(self.offsets) - 1), np.float64)
