"""Each answer about an attribute or a relation, beside what a model says that was taught nothing of its document."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alframe.arrays import Ints
from alframe.facts.choices import Choice, Items
from alframe.facts.describing import described
from alframe.learning.facts import MOST_ITEMS, at_most, labels_of, possible_values, taught, with_spans_of, within
from alframe.learning.training import Training
from alframe.text.facts import Fact
from alframe.text.spans import Span

FOLDS = 4


class Check(NamedTuple):
    """Of a span, or of a head and a tail. Positions count within the sentence, and None is "unrelated"."""

    sentence: int
    spans: tuple[Span, ...]
    answer: Fact | None
    guess: Fact | None
    doubt: float  # the model's chance that the answer is wrong


def cross_checked(training: Training) -> Iterator[Check]:
    if not training.facts:
        return
    examples = training.examples(training.blank).select(np.array(sorted(training.facts)))
    answers, rng = within(training.facts, examples.sentences), np.random.default_rng(training.seed)
    spans = with_spans_of(answers, examples.spans(), examples.text)
    for choice in Choice.all_of(training.topics):
        items = choice.items(examples.text, spans)
        possible = possible_values(choice, items, answers)
        known = at_most(MOST_ITEMS // FOLDS, possible.sum(axis=1) == 1, rng)
        items, possible = items[known], possible[known]
        labels, vectors, folds = labels_of(choice, items, possible), examples.features.vectors, _folds(items)
        features = described(items, vectors)
        for is_held in (folds == fold for fold in np.unique(folds)):
            if possible[~is_held].any(axis=0).sum() < 2:
                continue
            chooser, held = taught(choice, features, labels.only(~is_held), training.blank, training), items[is_held]
            chances, given = chooser.chances(held, vectors), labels.codes[is_held]
            values, sure = chooser.best(chances)
            guesses = np.where(sure >= chooser.least_chance, values, 0).tolist()
            doubts = (1 - chances[np.arange(len(held)), given]).tolist()
            for (sentence, about), *pair, doubt in zip(held.places(), given.tolist(), guesses, doubts, strict=True):
                answer, guess = (choice.fact(about, value) if choice.says(value) else None for value in pair)
                yield Check(int(examples.sentences[sentence]), about, answer, guess, doubt)


def _folds(items: Items) -> Ints:
    """Runs of documents or, if there is only one, of sentences."""
    documents = items.text.document_offsets.searchsorted(items.sentences, "right")
    groups, places = np.unique(documents if len(np.unique(documents)) > 1 else items.sentences, return_inverse=True)
    return places * FOLDS // max(len(groups), 1)
