"""Global diversity: batches drawn from different clusters (thesis, sections 3.3.1 and 4.1)."""

import numpy as np
from attrs import field, frozen, validators

from alframe import Context, PluginError
from alframe.arrays import Floats, Ints
from alframe_plugins.criteria.batchers import turns

MOST_STRINGS = 20_000  # their similarities take 1.6 GB
CLUSTERS_A_QUESTION = 10  # a bound on the work; founders come largest first, so only small clusters are lost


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
    """Clusters the ranked candidates, into as many clusters as they form, and picks the best of each in turn.

    The string with the most candidates founds a cluster, which takes every string that is clearly like it: by
    `likeness`, or else one standard deviation above the mean similarity. Those left found further clusters. A cluster
    with fewer than `smallest` candidates holds outliers, which are picked only when nothing else is left.
    """

    likeness: float | None = field(default=None, validator=validators.optional(validators.gt(0)))
    smallest: int = field(default=3, validator=validators.ge(1))

    def pick(self, context: Context, ranking: Ints) -> Ints:
        ranked = context.candidates[ranking]
        keys = context.similarity.keys(ranked)
        _, firsts, string_of, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        compare, cluster_of = context.similarity.against(ranked[firsts]), np.full(len(firsts), -1)
        sample = compare(ranked[context.rng.choice(firsts, min(len(firsts), 32), replace=False)])
        likeness = self.likeness or np.clip(sample.mean() + sample.std(), 0.01, 0.99)
        founders = np.lexsort((firsts, -counts))
        for cluster in range(CLUSTERS_A_QUESTION * context.size):
            if not len(founders := founders[cluster_of[founders] < 0]):
                break
            cluster_of[(cluster_of < 0) & (compare(ranked[firsts[founders[:1]]])[:, 0] >= likeness)] = cluster
            cluster_of[founders[0]] = cluster
        clusters = cluster_of[string_of] + 1  # 0 holds what no cluster took
        outliers = (clusters == 0) | (np.bincount(clusters)[clusters] < self.smallest)
        return ranking[np.lexsort((turns(clusters), turns(string_of), outliers))]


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
