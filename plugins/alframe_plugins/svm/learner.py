"""The default learner."""

import numpy as np
from attrs import define, evolve, field, frozen, validators

from alframe import FeatureMatrix, KeyIndex, Labels, Scheme
from alframe.arrays import Arrays, Floats, Ints
from alframe_plugins.svm.multiclass import solve_multiclass

ROUGH_FROM = 14_000  # labelled words; with fewer, a fit is quick and can afford up to half the tolerance
# A first fit to this tolerance, or a rougher one, is rounded to the grain. That costs nothing, and halves its file.
ROUNDED_FROM, GRAIN = 0.01, 2**-8


@frozen(eq=False)
class _Duals:
    """The examples of a fit and their dual variables, in little room: with many labels nearly all of those are 0."""

    tokens: Ints
    tags: Ints
    allowed: Ints  # as bits
    places: tuple[Ints, ...]  # the example and the tag of each amount
    amounts: Floats

    def carry_over(self, tokens: Ints, tags: Ints, allowed: Ints, C: Floats, mass: Floats) -> Ints:
        """Give their mass to the examples whose labels and weights are as they were, and say which those are."""
        _, now, before = np.intersect1d(tokens, self.tokens, assume_unique=True, return_indices=True)
        (examples, columns), rows = self.places, np.full(len(self.tokens), -1)
        same = (tags[now] == self.tags[before]) & (allowed[now] == self.allowed[before]).all(axis=1)
        same &= np.isclose(np.bincount(examples, self.amounts, len(rows))[before], C[now, 0], 1e-3)
        rows[before[same]] = now = now[same]
        mass[now], kept = 0, rows[examples] >= 0
        mass[rows[examples[kept]], columns[kept]] = self.amounts[kept]
        return now


@define(eq=False)
class SVM:
    """A linear SVM over all tags at once, which starts each fit from the last.

    Its first fit, which is a tagger's only one, stops at a duality gap of `final_tolerance`, as a share of the
    objective. Later ones stop at `tolerance`. `boundary_margin` is the margin wanted over a tag with the right label
    but the wrong place in the span; over any other tag it is 1.
    """

    C: float = field(default=0.1, validator=validators.gt(0))
    tolerance: float = field(default=0.2, validator=validators.ge(1e-4))
    final_tolerance: float = field(default=0.05, validator=validators.ge(1e-4))
    boundary_margin: float = field(default=1.0, validator=validators.gt(0))

    _columns: KeyIndex = field(init=False, factory=KeyIndex)
    _weights: Floats = field(init=False, factory=lambda: np.zeros((0, 0), np.float32))
    _last: _Duals | None = field(init=False, default=None)

    def fit(self, features: FeatureMatrix, labels: Labels, rng: np.random.Generator) -> None:
        tokens = labels.taught()
        rows, allowed = features.rows(tokens, self._columns), labels.allowed(tokens)
        weights = _padded(self._weights, (rows.shape[1], len(labels.scheme)))
        head_starts = None if features.head_starts is None else features.head_starts[tokens]

        # A token that may have several tags stands for the one that the model likes best; the others are no rivals.
        tags, unsure = allowed.argmax(axis=1), np.flatnonzero(~labels.known[tokens])
        liking = rows[unsure].dot(weights) + (0 if head_starts is None else head_starts[unsure])
        tags[unsure] = np.where(allowed[unsure], liking, -np.inf).argmax(axis=1)
        types, kinship = labels.scheme.types, _kinship(labels.scheme)
        costs = np.where(types[:, None] == types, self.boundary_margin, 1).astype(np.float32)[tags]
        costs[allowed] = -np.inf
        costs[np.arange(len(tags)), tags] = 0
        C = np.float32(self.C) * labels.weights_of(tokens)[:, None]
        mass = C * (costs == 0)

        last, is_first, bits = self._last, not self._weights.size, np.packbits(allowed, axis=1)
        now = last.carry_over(tokens, tags, bits, C, mass) if last and len(last.tokens) else tokens[:0]
        if not is_first and not (last and 0 < len(now) == len(last.tokens)):  # the weights must forget some labels
            weights[:] = 0
            rows[now].add_to(weights, (C[now] * (costs[now] == 0) - mass[now]) @ kinship)

        tolerance = self.tolerance * float(np.clip(len(tokens) / ROUGH_FROM, 0.5, 1))
        tolerance = min(tolerance, self.final_tolerance) if is_first else tolerance
        newcomers = np.delete(np.arange(len(tokens)), now)
        solve_multiclass(rows, costs, kinship, mass, weights, tolerance, rng, newcomers, head_starts)
        places = np.divmod(np.flatnonzero(mass > 0), mass.shape[1])
        self._weights, self._last = weights, _Duals(tokens, tags, bits, places, mass[places])
        del costs, mass
        if is_first and tolerance >= ROUNDED_FROM:
            weights /= GRAIN  # in place, as with many labels they are large
            weights.round(out=weights)
            weights *= GRAIN
            keys, self._weights = self._in_use()
            self._columns = KeyIndex(keys)

    def scores(self, features: FeatureMatrix) -> Floats:
        return features.dot(self._weights, self._columns)

    def support_vectors(self) -> Ints:
        if not (last := self._last):
            return np.empty(0, np.int64)
        examples, columns = last.places
        return last.tokens[np.unique(examples[columns != last.tags[examples]])]

    def fresh(self) -> "SVM":
        return evolve(self)

    def save(self) -> Arrays:
        """Only the weights that are not 0, which with many labels are few."""
        keys, weights = self._in_use()
        used = weights != 0
        values, short = weights[used], weights[used].astype(np.float16)
        return {
            "flags": keys.astype(np.uint32),
            "places": np.bincount(keys >> 32),  # a key is its flag, and above that its place in the window
            "shape": np.array(weights.shape),
            "used": np.packbits(used),
            "weights": short if (short == values).all() else values,
        }

    def restore(self, arrays: Arrays) -> None:
        if "columns" in arrays:  # model formats 1 and 2
            self._columns, self._weights = KeyIndex(arrays["columns"]), arrays["weights"]
            return
        flags, ends = arrays["flags"].astype(np.int64), arrays["places"].cumsum()
        used = np.unpackbits(arrays["used"]).view(bool)[: arrays["shape"].prod()].reshape(arrays["shape"])
        self._columns = KeyIndex(ends.searchsorted(np.arange(len(flags)), "right") << 32 | flags)
        self._weights = np.zeros(used.shape, np.float32)
        self._weights[used] = arrays["weights"]

    def _in_use(self) -> tuple[Ints, Floats]:
        """The keys of the flags that have a weight, and the weights without the others. They go by key, not as met."""
        keys, dense_width = self._columns.keys(), len(self._weights) - len(self._columns)
        flags = np.flatnonzero(self._weights[dense_width:].any(axis=1))
        flags = flags[np.argsort(keys[flags])]
        return keys[flags], self._weights[np.concatenate([np.arange(dense_width), dense_width + flags])]


def _padded(weights: Floats, shape: tuple[int, ...]) -> Floats:
    """A copy, with further rows of zeros."""
    padded = np.zeros(shape, np.float32)
    if weights.size:
        padded[: len(weights)] = weights
    return padded


def _kinship(scheme: Scheme) -> Floats:
    """A kernel between tags. Those of one label share evidence if both open a span, or both close one, or neither."""
    types, leaves, enters = (values[:, None] == values for values in (scheme.types, scheme.leaves, scheme.enters))
    return (np.eye(len(scheme)) / 2 + types * (leaves / 4 + enters / 4)).astype(np.float32)
