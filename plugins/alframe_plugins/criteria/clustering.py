"""Global diversity: batches drawn from different clusters (thesis, sections 3.3.1 and 4.1)."""

from collections.abc import Iterator

import numpy as np
from attrs import field, frozen, validators

from alframe import Context, PluginError
from alframe.arrays import Floats, Ints

MOST_STRINGS = 20_000  # their similarities take 1.6 GB
MOST_CLUSTERED = 4_000  # of the best distinct strings, which bounds the time and the memory


@frozen
class Medoids:
    """Clusters the ranked candidates, one cluster for each question wanted, and picks the clusters' medoids."""

    rounds: int = field(default=20, validator=validators.ge(1))

    def pick(self, context: Context, ranking: Ints) -> Ints:
        ranked = context.candidates[ranking]
        _, firsts, counts = np.unique(context.similarity.keys(ranked), return_index=True, return_counts=True)
        if len(firsts) > MOST_STRINGS:
            raise PluginError(
                f"The batcher 'medoids' takes at most {MOST_STRINGS:,} distinct candidates, not {len(firsts):,}. "
                "Shortlist them with the combiner 'top-m', or use the batcher 'clusters'."
            )
        similarities = context.similarity.spans(ranked[firsts], ranked[firsts])
        clusters = context.rng.permutation(len(firsts)) % context.size
        return ranking[np.sort(firsts[k_medoids(similarities, counts, clusters, self.rounds)])]


@frozen
class Clusters:
    """Adds one cluster after another to the ranked candidates, and picks each one's centre.

    The next centre is the string that most raises the candidates' similarity to their nearest centre. An outlier raises
    only its own, so it waits while any larger cluster is left to found or to split.
    """

    def pick(self, context: Context, ranking: Ints) -> Iterator[int]:
        ranked = context.candidates[ranking]
        _, firsts, counts = np.unique(context.similarity.keys(ranked), return_index=True, return_counts=True)
        best = np.argsort(firsts)[:MOST_CLUSTERED]
        firsts, counts = firsts[best], counts[best].astype(np.float64)
        similarities = context.similarity.spans(ranked[firsts], ranked[firsts])
        nearest, gains = np.zeros(len(firsts), np.float32), counts @ similarities
        for _ in firsts:
            centre = int(gains.argmax())
            yield int(ranking[firsts[centre]])
            members = np.flatnonzero(similarities[:, centre] > nearest)
            before, after = nearest[members, None], similarities[members, centre, None]
            gains -= counts[members] @ (similarities[members].clip(before, after) - before)
            nearest[members], gains[centre] = after[:, 0], -np.inf


def k_medoids(similarities: Floats, counts: Ints, clusters: Ints, rounds: int) -> Ints:
    """The medoids that Figure 3.4 reaches from a first partition, where item i stands for counts[i] candidates."""
    weights, medoids = counts.astype(similarities.dtype), np.empty(0, np.int64)
    for _ in range(rounds):
        centrality = (similarities * (clusters[:, None] == clusters)) @ weights
        order = np.lexsort((-centrality, clusters))
        before, medoids = medoids, order[np.unique(clusters[order], return_index=True)[1]]
        if np.array_equal(before, medoids):
            break
        clusters = similarities[:, medoids].argmax(axis=1)
        clusters[medoids] = np.arange(len(medoids))  # so that a tie cannot leave a cluster empty
    return medoids
