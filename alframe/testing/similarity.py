"""The checks of a similarity."""

from typing import Any

import numpy as np

from alframe import Candidates
from alframe.testing.samples import sample
from alframe.testing.subject import Subject, close, expect


def _bound(subject: Subject) -> tuple[Any, Candidates]:
    corpus, plugin = sample(20), subject.make()
    plugin.bind(subject.spelling(corpus), subject.registry.create("learner", "svm"))
    return plugin, Candidates(corpus.spans.starts, corpus.spans.ends)


def compares_from_0_to_1(subject: Subject) -> None:
    plugin, spans = _bound(subject)
    for values in (plugin.words(spans.starts, spans.starts[:3]), plugin.spans(spans, spans[:3])):
        expect(np.shape(values) == (len(spans), 3), "it does not give a row for each item and a column for each other")
        expect(((values >= 0) & (values <= 1)).all(), "it gave a value outside 0 to 1")
        expect(close(values.diagonal(), np.ones(3)), "a thing's similarity to itself is not 1")


def agrees_with_itself(subject: Subject) -> None:
    plugin, every = _bound(subject)
    for spans in (every, every[3:], every[:8]):  # candidates come and go between rounds
        values = plugin.spans(spans, spans)
        expect(close(plugin.against(spans)(spans[:2]), values[:, :2]), "`against` differs from `spans`")
        means = (values.sum(axis=1) - values.diagonal()) / (len(spans) - 1)
        expect(close(plugin.density(spans), means), "`density` is not the mean similarity to the other candidates")
        _, firsts, groups = np.unique(plugin.keys(spans), return_index=True, return_inverse=True)
        expect(close(values, values[firsts[groups]]), "`keys` is equal for candidates that `spans` tells apart")


CHECKS = (compares_from_0_to_1, agrees_with_itself)
