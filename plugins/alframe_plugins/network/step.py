"""Small networks learn the pool, under noise, as a learner tags it. Their scores count as much as the tagger's."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from attrs import Factory, define, field, frozen, validators

from alframe import AlframeError, Examples, Tagger, Training, decode
from alframe.arrays import Arrays, Floats, Ints
from alframe.progress import reporting
from alframe_plugins.network.layers import ARRAYS, Adam, forward, initial
from alframe_plugins.network.stretches import OUTSIDE, Stretches

STRETCHES_A_STEP, LENGTH = 24, 24
WARM_UP = 0.08  # the share of a network's training in which the rate rises
MOST_PASSES, FEWEST_STEPS = 15, 100  # a small pool is read only so often
SHARPNESS = 4.5  # log-odds for each unit of score
POSITIVE: Any = validators.gt(0)
SHARE: Any = [validators.ge(0), validators.lt(1)]


@define(eq=False)
class Networks:
    """The mean of some networks' scores, which is averaged with those before."""

    tags: Ints = Factory(lambda: np.empty(0, np.int64))  # those that they were taught
    most_lead: float = 0
    handicap: float = 0
    weights: list[list[Floats]] = Factory(list)

    def scores(self, examples: Examples, before: Sequence[Floats]) -> Sequence[Floats]:
        logits = Stretches.of(examples).read(
            lambda vectors: np.mean([forward(weights, vectors)[0] for weights in self.weights], axis=0),
            len(before) * len(self.tags),
        )
        found = logits.reshape(len(logits), len(before), len(self.tags)).swapaxes(0, 1) / SHARPNESS
        scores = np.full(np.shape(before), -self.most_lead, np.float32)
        scores[:, :, self.tags] = (found - found.max(axis=2, keepdims=True)).clip(-self.most_lead)
        scores[:, :, 0] -= self.handicap
        return list((np.array(before) + scores) / 2)

    def save(self) -> Arrays:
        layers = {f"layer-{number}": np.stack(each) for number, each in enumerate(zip(*self.weights, strict=True))}
        return layers | {"tags": self.tags, "settings": np.array([self.most_lead, self.handicap])}

    def restore(self, arrays: Arrays) -> None:
        self.tags, (self.most_lead, self.handicap) = arrays["tags"], arrays["settings"].tolist()
        layers = (arrays[f"layer-{number}"] for number in range(ARRAYS))
        self.weights = [list(weights) for weights in zip(*layers, strict=True)]


@frozen(eq=False)
class _Targets:
    tags: Ints  # by token and layer of spans
    weights: Floats
    interest: Floats  # a running sum over the tokens of how much each has to teach


@frozen
class TrainNetworks:
    """Small networks over the recipe's word vectors learn the answers, and a learner's surer tags in the pool.

    It trains `networks`, and up to `most_networks` if it is given time. Each takes `steps` steps on `words` words, as
    tagged with those before. Tags with a margin under `least_margin` are not taught, and an answer counts
    `answer_weight`. `dropout` of each vector is hidden. Networks that learn a model's tags grow too sure, and too shy
    of new names: so no tag may lead by over `most_lead`, and "outside" scores `handicap` less.

    The models of an estimate get one network of `brief_steps`, which has most of the gain.
    """

    polishes = True

    networks: int = field(default=3, validator=POSITIVE)
    most_networks: int = field(default=8, validator=POSITIVE)
    steps: int = field(default=700, validator=POSITIVE)
    brief_steps: int = field(default=250, validator=POSITIVE)
    words: int = field(default=300_000, validator=POSITIVE)
    width: int = field(default=80, validator=POSITIVE)
    least_margin: float = 0.6
    answer_weight: float = field(default=3.0, validator=POSITIVE)
    dropout: float = field(default=0.3, validator=SHARE)
    inner_dropout: float = field(default=0.2, validator=SHARE)
    rate: float = field(default=3e-3, validator=POSITIVE)
    most_lead: float = field(default=1.2, validator=POSITIVE)
    handicap: float = 0.25

    def apply(self, tagger: Tagger, training: Training) -> Tagger:
        examples = training.examples(tagger).select(training.sample(self.words))
        if not (stretches := Stretches.of(examples)).blocks:
            raise AlframeError("The step 'network' needs features that give vectors. Add 'encoder' to the recipe.")
        # The teacher has learned no model's tags, so it still shows its doubts and makes mistakes of its own.
        guided, rng = training.guided().select(examples.sentences), np.random.default_rng(training.seed)
        scores = training.learn(guided).scores(guided)
        tags = tagger.scheme.tags_of(tagger.learned)
        stage = Networks(tags, self.most_lead, self.handicap * tagger.scheme.has_outside)
        passes = MOST_PASSES * len(examples.text.words) // (STRETCHES_A_STEP * LENGTH)
        steps, until = min(self.steps, max(passes, FEWEST_STEPS)), training.polish_until or 0
        count, inputs = max(self.networks, self.most_networks * (until > time.monotonic())), len(stretches.scales())
        if training.brief:
            count, steps = 1, min(steps, self.brief_steps)
        with reporting("Polishing", count * steps, "steps") as report:
            for number in range(count):
                began, weights = time.monotonic(), initial(inputs, self.width, len(scores) * len(tags), rng)
                targets = self._targets(examples, stage.scores(examples, scores) if number else scores, tags)
                for step in self._train(weights, stretches, targets, steps, rng):
                    report(number * steps + step)
                    if training.stop.is_set():
                        return tagger.with_stage("network", stage) if number else tagger
                stage.weights.append(weights)
                if number + 1 >= self.networks and 2 * time.monotonic() - began > until:  # no time for another
                    break
        return tagger.with_stage("network", stage)

    def _targets(self, examples: Examples, scores: Sequence[Floats], known: Ints) -> _Targets:
        tags, weights, interest = [], [], np.full(len(examples.text.words), 0.01)
        for table, answers in zip(scores, examples.labels, strict=True):
            best = decode(table, examples.text.sentence_offsets, answers)
            tags.append(known.searchsorted(best.tags).clip(max=len(known) - 1))
            weights.append(np.where(answers.known, self.answer_weight, best.margins > self.least_margin))
            interest += (answers.scheme.types[best.tags] >= 0) * 1 + (best.margins < 1)
            interest += answers.known * self.answer_weight / 2
        return _Targets(np.column_stack(tags), np.column_stack(weights).astype(np.float32), interest.cumsum())

    def _train(
        self, weights: list[Floats], stretches: Stretches, targets: _Targets, steps: int, rng: np.random.Generator
    ) -> Iterator[int]:
        """Changes the weights in place, and yields the number of steps done after each."""
        from scipy.special import softmax

        def noise(layer: int, shape: tuple[int, ...]) -> Floats:
            share = self.inner_dropout if layer else self.dropout
            lots = np.frombuffer(rng.bytes(int(np.prod(shape))), np.uint8).reshape(shape)
            return (lots >= round(256 * share)) * np.float32(1 / (1 - share))

        scales, optimiser = stretches.scales(), Adam(weights)
        for step in range(1, steps + 1):
            tokens = targets.interest.searchsorted(rng.random(STRETCHES_A_STEP) * targets.interest[-1])
            places = stretches.around(tokens, rng.integers(LENGTH, size=len(tokens)), LENGTH)
            logits, backward = forward(weights, stretches.vectors(places) * scales, noise)
            tags, counts = targets.tags[places], targets.weights[places] * (places != OUTSIDE)[:, :, None]
            errors = softmax(logits.reshape(*tags.shape, -1), axis=3)
            errors -= np.arange(errors.shape[3]) == tags[..., None]
            slopes = (errors * counts[..., None] / tags.size).reshape(logits.shape)
            optimiser.step(backward(slopes), self.rate * min(step / steps / WARM_UP, 1 - (step - 1) / steps))
            yield step
        weights[0][:-1] *= scales[:, None]
