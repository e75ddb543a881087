"""The default polisher: some of the encoder's layers learn the pool as the usual model tags it."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import asdict, define, field, validators

from alframe import AlframeError, Corpus, Features, Lesson, decode
from alframe.arrays import Arrays, Floats, pack_strings, unpack_strings
from alframe_plugins.encoder.features import EncoderFeatures
from alframe_plugins.encoder.network import is_plain_bert, require_torch
from alframe_plugins.encoder.reader import Reader

if TYPE_CHECKING:
    from alframe_plugins.polish.branch import Branch
    from alframe_plugins.polish.trainer import Trainer

WORDS_A_STEP = 250
WARM_UP = 0.08  # the share of the time in which the rate rises
ANSWER_WEIGHT = 3.0
LEAST_MARGIN = 0.3  # the usual model's closer calls are left out
SHARPNESS = 4.5  # log-odds for each unit of score
MOST_PASSES, LEAST_WORDS = 4, 15_000  # a small pool does not take all the time: it ends a fit once past both
SECOND_RATE = 0.5  # the share of the rate with which a second fit goes on


@define(eq=False)
class Tuning:
    """Fine-tunes some of the encoder's layers on the answers, and on the rest of the pool as the usual model tags it.

    `layers` gives the first and the last layer to tune; by default they are the third quarter of the network.
    """

    layers: list[int] | None = None
    rate: float = field(default=1e-4, validator=validators.gt(0))
    dropout: float = field(default=0.1, validator=[validators.ge(0), validators.lt(1)])

    _reader: Reader = field(init=False)
    _tuned: range = field(init=False)
    _branch: "Branch" = field(init=False)
    _trainer: "Trainer | None" = field(init=False, default=None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tuning, (self.layers, self.rate, self.dropout), self.save()

    def __setstate__(self, arrays: Arrays) -> None:
        self.restore(arrays)

    def check(self) -> None:
        require_torch("Polishing")

    def bind(self, features: Sequence[Features]) -> None:
        encoders = [part for part in features if isinstance(part, EncoderFeatures)]
        if not encoders:
            raise AlframeError("The polisher 'tuning' needs the features 'encoder'. Add them to the recipe.")
        self._reader = encoders[0].reader
        network = self._reader.network()
        if not is_plain_bert(network.name, network.folder):
            raise AlframeError(f"Only the BERT family can be polished, unlike {network.name!r}. Try RoBERTa.")
        ends = self.layers or [network.depth // 2 + 1, -(-3 * network.depth // 4)]
        if len(ends) != 2 or not 1 <= ends[0] <= ends[1] <= network.depth:
            raise AlframeError(f"Cannot tune the layers {ends}. Give a first and a last, from 1 to {network.depth}.")
        self._tuned = range(ends[0], ends[1] + 1)

    def fit(self, lesson: Lesson, steps: Iterator[float], rng: np.random.Generator) -> None:
        from alframe_plugins.polish.branch import Branch, light_network
        from alframe_plugins.polish.trainer import Trainer

        network, (targets, interest) = light_network(self._reader), _targets(lesson)
        windows = self._reader.windows(network, lesson.text)
        worth = np.array([interest[window.words].sum() / len(window.pieces) for window in windows])
        highest = self.rate * (SECOND_RATE if self._trainer else 1)
        most, read = max(MOST_PASSES * len(targets), LEAST_WORDS), 0
        if not self._trainer:
            shares = targets.sum(axis=0) / np.maximum(targets.sum(axis=(0, 2)), 1)[:, None]
            self._trainer = Trainer(network, self._tuned, shares, self.dropout, int(rng.integers(2**31)))
        try:
            for spent in steps:
                if (done := max(spent, read / most)) >= 1:
                    break
                batch, words = [], 0
                while words < WORDS_A_STEP:
                    batch.append(windows[rng.choice(len(windows), p=worth / worth.sum())])
                    words += len(batch[-1].sizes)
                rate, read = highest * min(done / WARM_UP, 1 - done), read + words
                self._trainer.step(batch, np.vstack([targets[window.words] for window in batch]) / words, rate)
        finally:
            self._branch = Branch(self._reader, self._trainer.weights())

    def scores(self, corpus: Corpus) -> Sequence[Floats]:
        logits = self._branch.logits(corpus)
        return list((logits - logits.max(axis=2, keepdims=True)).transpose(1, 0, 2) / SHARPNESS)

    def save(self) -> Arrays:
        return {**self._branch.weights, "reader": pack_strings([json.dumps(asdict(self._branch.reader))])}

    def restore(self, arrays: Arrays) -> None:
        from alframe_plugins.polish.branch import Branch

        weights = dict(arrays)
        self._branch = Branch(Reader(**json.loads(unpack_strings(weights.pop("reader"))[0])), weights)


def _targets(lesson: Lesson) -> tuple[Floats, Floats]:
    """By token, layer of spans and tag, how much to learn that tag; and for each token, how much it has to teach."""
    size, tags = lesson.scores[0].shape
    targets, interest = np.zeros((size, len(lesson.scores), tags), np.float32), np.full(size, 0.01)
    for number, (scores, answers) in enumerate(zip(lesson.scores, lesson.answers, strict=True)):
        best = decode(scores, lesson.text.sentence_offsets, answers)
        weights = np.where(answers.known, ANSWER_WEIGHT, best.margins > LEAST_MARGIN) * ~lesson.hidden
        targets[np.arange(size), number, best.tags] = weights
        interest += weights * (answers.known / 2 + (answers.scheme.types[best.tags] >= 0)) + (best.margins < 1)
    return targets, interest
