"""What more labelling is likely to add to a model's score."""

from typing import NamedTuple

from alframe.tags.labels import Labels

# A model's error falls about as a power of the time spent. These are the exponents of a slow, a usual and a fast fall.
EXPONENTS = 0.05, 0.2, 0.45
FEWEST_MINUTES = 3  # before then, the score jumps about
FAIR_CHANCE = 500  # labelled words


class Gain(NamedTuple):
    """In the score's own scale, from 0 to 1."""

    low: float
    value: float
    high: float


def likely_gain(f1: float, minutes: float, labelled: float, more: float = 15) -> Gain | None:
    """What `more` minutes should add to a score of `f1`, which took `minutes` and the share `labelled` of the pool.

    None while it is too early to tell.
    """
    if labelled >= 1:
        return Gain(0, 0, 0)
    if minutes < FEWEST_MINUTES or not (f1 > 0 and labelled > 0):
        return None
    growth = min(1 + more / minutes, 1 / labelled)  # the pool may run out first
    return Gain(*((1 - f1) * (1 - growth**-exponent) for exponent in EXPONENTS))


def search_advice(labels: Labels) -> str | None:
    """Names the labels that questions have not turned up, once they have had a fair chance to."""
    counts = zip(labels.scheme.labels, labels.span_counts().tolist(), strict=True)
    missing = [name for name, count in counts if not count]
    if not missing or len(labels.taught()) < FAIR_CHANCE or labels.known.all():
        return None
    return f"No answer has an example of {', '.join(missing)} yet. Search the texts for one, or give a word list."
