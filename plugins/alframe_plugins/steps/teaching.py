"""Steps in which a new learner is taught the pool as a model tags it."""

from functools import partial

import numpy as np
from attrs import field, frozen, validators

from alframe import Corpus, Prediction, Tagger, Training
from alframe.arrays import Bools, ranges

FEWEST_SURE = 200  # words outside spans, so that a small pool teaches nearly all of its own


def telling(best: Prediction, near: float, share: float) -> Bools:
    """The tokens in spans or with a margin under `near`, and a share of the rest, which have little to teach."""
    chosen = np.random.default_rng(0).random(len(best.tags)) < max(share, FEWEST_SURE / max(len(best.tags), 1))
    chosen[ranges(best.spans.starts, best.spans.ends)] = True
    return chosen | (best.margins < near)


@frozen
class SelfTrain:
    """Learns `words` words of the pool as the model tags them. So what guesses teach reaches new text, which has none.

    A name that is plain in one place also becomes known in others. Models miss more than they invent, so "outside"
    scores `boldness` less, and a word with at most `rare` uses is taught as outside only with a margin over 1. Any
    other tag needs `least_margin`. Where a source of guesses has read the text, the model needs none of this care.
    Of the words outside spans with a margin over `near`, a `share` is enough.
    """

    words: int = field(default=100_000, validator=validators.gt(0))
    boldness: float = 0.15
    rare: int = 2
    least_margin: float = 0.25
    near: float = 0.8
    share: float = field(default=0.05, validator=[validators.ge(0), validators.le(1)])

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        answers, is_flat = training.answers[0], tagger.task.spans and not tagger.task.nested
        # Nested spans and parts of speech gain nothing from their own tags.
        if answers.known.all() or not (training.guesses or (is_flat and answers.span_counts().any())):
            return tagger
        examples = training.guided().select(training.sample(self.words))
        scores = (training.learn(examples) if training.guesses else tagger).scores(examples)
        guessed = training.guessed[training.text.positions(examples.sentences)]
        scores[0][~guessed, 0] -= self.boldness * is_flat
        return training.teach_pool(tagger, examples.completed(scores, partial(self._chosen, guessed)))

    def _chosen(self, guessed: Bools, text: Corpus, best: Prediction) -> Bools:
        may_be_missed = np.bincount(text.words)[text.words] <= self.rare
        may_be_missed[ranges(best.spans.starts, best.spans.ends)] = False
        is_sure = best.margins > np.where(may_be_missed, 1, self.least_margin)
        return (guessed | is_sure) & telling(best, self.near, self.share)
