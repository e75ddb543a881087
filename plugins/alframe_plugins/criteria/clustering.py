"""Global diversity: batches made of cluster centres (thesis, section 3.3.1)."""

import numpy as np
from attrs import field, frozen, validators

from alframe import Context, PluginError
from alframe.arrays import Floats, Ints

MOST_STRINGS = 20_000  # their similarities take 1.6 GB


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
