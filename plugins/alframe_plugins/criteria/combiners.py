"""Ways to merge scorers (thesis, chapter 4)."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from attrs import field, frozen, validators

from alframe import Context, PluginError
from alframe.arrays import Floats, Ints


@frozen
class Linear:
    """Scales each scorer to 0-1 and sums them. The first weighs `balance` (the thesis's λ), or give all `weights`."""

    balance: float | Literal["auto"] | None = field(default=None)
    weights: list[float] | None = None

    @balance.validator
    def _check(self, attribute: object, balance: float | str | None) -> None:
        if balance is not None and self.weights is not None:
            raise ValueError("give `balance` or `weights`, not both")
        if isinstance(balance, int | float) and not 0 <= balance <= 1:
            raise ValueError(f"`balance` must be from 0 to 1, not {balance}")

    def combine(self, context: Context, scores: Mapping[str, Floats]) -> Ints:
        weights = self._weights(context, len(scores))
        total = sum(weight * _normalised(values) for weight, values in zip(weights, scores.values(), strict=True))
        return np.argsort(np.negative(total), kind="stable")

    def _weights(self, context: Context, count: int) -> list[float]:
        if self.weights is not None and len(self.weights) != count:
            raise PluginError(
                f"The combiner 'linear' has {len(self.weights)} weights for {count} scorers. Give one each."
            )
        if self.balance is None or count == 1:
            return self.weights or [1.0] * count
        first = _settled_share(context) if self.balance == "auto" else self.balance
        return [first] + [(1 - first) / (count - 1)] * (count - 1)


@frozen
class TopM:
    """Keeps the best by the scorers' sum: `m` of them, or else `per_question` for each question wanted."""

    m: int | None = field(default=None, validator=validators.optional(validators.ge(1)))
    per_question: int = field(default=10, validator=validators.ge(1))

    def combine(self, context: Context, scores: Mapping[str, Floats]) -> Ints:
        return Linear().combine(context, scores)[: self.m or self.per_question * context.size]


def _normalised(values: Floats) -> Floats:
    return (values - values.min()) / (np.ptp(values) or 1)


def _settled_share(context: Context) -> float:
    """Doubt says more when it is rarer, so its weight rises from 0.6 as doubtful candidates thin out."""
    return 1 - 0.4 * float(np.mean(context.candidates.min(context.prediction.margins) < 0.5))
