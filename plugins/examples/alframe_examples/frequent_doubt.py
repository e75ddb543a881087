import numpy as np

import alframe


class FrequentDoubt:
    """Doubt about a word, weighed by how often the word is still unlabelled."""

    def __init__(self, power: float = 0.25):
        self.power = power

    def score(self, context: alframe.Context) -> np.ndarray:
        words = context.corpus.words
        counts = np.bincount(words, weights=context.askable)[words]
        doubt = np.exp(-4 * context.prediction.margins)
        return context.candidates.max(doubt * counts**self.power)


def strategy() -> dict:
    """Doubtful words that are common, no two alike in a batch."""
    return {"unit": "word", "scorers": ["frequent-doubt"], "batcher": "distinct"}


@alframe.hookimpl
def alframe_register(register: alframe.Register) -> None:
    register("scorer", "frequent-doubt", FrequentDoubt)
    register("strategy", "frequent-doubt", strategy)
