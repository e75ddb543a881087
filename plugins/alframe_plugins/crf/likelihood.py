"""What the CRF minimises: minus the log-probability of all the taggings that agree with the labels, plus a penalty."""

import numpy as np

from alframe import FeatureMatrix, KeyIndex, Labels
from alframe.arrays import Bools, Floats, Ints, ranges
from alframe_plugins.crf.chains import FORBIDDEN, Chains, valid_links

COMMON = 3  # a flag on this many tokens has a weight for every tag; a rarer one, only for the tags that it came with
NEGLIGIBLE = 1e-7  # a probability that is lost in float32 beside 1
CURVATURE = 0.02  # a token's typical p(1 - p). It scales the search, and does not move the optimum


class Likelihood:
    """A function of one vector: the free cells of a table that has a row for each feature, then the links' rows.

    Each cell is scaled by its expected curvature, so that rare and common features converge together.
    """

    def __init__(self, features: FeatureMatrix, labels: Labels, columns: KeyIndex, C: float, reach: int) -> None:
        taught = labels.taught()
        tokens = _within_reach(taught, features.sentence_offsets, reach)
        taught_rows = features.rows(taught, columns)
        self._rows = features.rows(tokens, columns, grow=False) if len(tokens) > len(taught) else taught_rows
        self._chains = Chains.of_tokens(tokens, features.sentence_offsets)
        self._allowed, self._valid = labels.allowed(tokens), valid_links(labels.scheme)

        present = taught_rows.flags >= 0
        flags, values = taught_rows.flags[present], np.broadcast_to(taught_rows.flag_scales, present.shape)[present]
        met = np.zeros((taught_rows.shape[1], len(labels.scheme)), np.float32)
        taught_rows.add_to(met, labels.allowed(taught).astype(np.float32))
        free = met != 0
        free[: features.dense_width] = True
        free[features.dense_width :][np.bincount(flags, minlength=len(columns)) >= COMMON] = True
        self._free = np.flatnonzero(np.vstack([free, self._valid]))

        sample = taught_rows[np.arange(0, len(taught), 1 + len(taught) // 1000)].dense
        squares = [
            np.einsum("ij,ij->j", sample, sample) * len(taught) / max(len(sample), 1),
            np.bincount(flags, values**2, len(columns)),
            np.full(len(self._valid), len(taught) / 4),
        ]
        curvatures = CURVATURE * np.concatenate(squares) + 1 / C
        self._scales = (curvatures**-0.5).astype(np.float32)[self._free // len(labels.scheme)]
        self._C = C
        self._table, self._slopes = np.zeros((2, len(curvatures), len(labels.scheme)), np.float32)

    def point(self, weights: Floats, links: Floats) -> Floats:
        """The vector for a model that may lack the latest features."""
        table = np.zeros_like(self._table)
        if links.size:
            table[: len(weights)], table[-len(links) :] = weights, links
        return table.take(self._free) / self._scales

    def model(self, point: Floats) -> tuple[Floats, Floats]:
        """The weights and links at a point. The next call overwrites the weights."""
        self._table.reshape(-1)[self._free] = point * self._scales
        count = len(self._valid)
        return self._table[:-count], np.where(self._valid, self._table[-count:], np.float32(FORBIDDEN))

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        weights, links = self.model(point)
        loss, errors, link_errors = log_loss(self._chains, self._rows.dot(weights), links, self._allowed)
        self._slopes[: len(weights)], self._slopes[len(weights) :] = 0, link_errors
        self._rows.add_to(self._slopes, errors)
        cells = point * self._scales
        penalty = float(np.square(cells).sum(dtype=np.float64)) / (2 * self._C)
        return loss + penalty, (self._slopes.take(self._free) + cells / self._C) * self._scales


def log_loss(chains: Chains, scores: Floats, links: Floats, allowed: Bools) -> tuple[float, Floats, Floats]:
    """Minus the log-probability that every token has an allowed tag, with its gradients in `scores` and `links`."""
    potentials = np.exp(chains.log_potentials(scores, links), out=scores)
    every = chains.posterior(potentials, links, NEGLIGIBLE)
    agreeing = chains.posterior(np.multiply(potentials, allowed, out=potentials), links, NEGLIGIBLE)
    errors = np.subtract(every.marginals, agreeing.marginals, out=every.marginals)
    loss = float((every.log_totals - agreeing.log_totals).sum())
    return loss, errors, chains.link_counts(errors, every.pairs - agreeing.pairs)


def _within_reach(taught: Ints, sentence_offsets: Ints, reach: int) -> Ints:
    """The taught tokens, and those up to `reach` from one in its sentence."""
    after = sentence_offsets.searchsorted(taught, "right")
    starts = np.maximum(taught - reach, sentence_offsets[after - 1])
    ends = np.minimum(taught + reach + 1, sentence_offsets[after])
    starts[1:] = np.maximum(starts[1:], ends[:-1])
    return ranges(starts, ends)
