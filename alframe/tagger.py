"""A trained model."""

import os
from pathlib import Path

import numpy as np
from attrs import frozen

from alframe.arrays import Floats
from alframe.corpus import Corpus
from alframe.decoding import decode
from alframe.errors import AlframeError, blame, require
from alframe.featuring import FeatureSet
from alframe.interfaces import Learner, Task
from alframe.labels import Labels
from alframe.matrix import FeatureMatrix
from alframe.registry import Spec
from alframe.schemes import Scheme
from alframe.spans import Spans
from alframe.threads import one_thread


def token_scores(learner: Learner, name: str, features: FeatureMatrix, scheme: Scheme) -> Floats:
    """The learner's scores, held to its contract."""
    with blame("learner", name):
        scores = np.asarray(learner.scores(features), np.float32)
    shape = (len(features), len(scheme))
    require(scores.shape == shape, "learner", name, f"gave scores of shape {scores.shape}, not {shape}")
    require(np.isfinite(scores).all(), "learner", name, "gave NaN or an infinite score")
    return scores


@frozen(eq=False, repr=False)
class Tagger:
    """Made by `Loop.tagger` or `alframe.load`. Teaching the loop more does not change it."""

    task_name: str
    task: Task
    scheme: Scheme
    features: FeatureSet
    learner: Learner
    learner_spec: Spec | None  # None for a learner that was given as an object

    def __repr__(self) -> str:
        return f"<Tagger for {self.task_name}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.scheme.labels

    def predict(self, corpus: Corpus) -> Spans:
        """The spans that the model finds, as positions in the corpus's flat token array."""
        if not len(corpus.words):
            return Spans.of([]).only(self.labels)
        name = self.learner_spec.name if self.learner_spec else type(self.learner).__name__
        with one_thread():
            scores = token_scores(self.learner, name, self.features.transform(corpus), self.scheme)
        return decode(scores, corpus.sentence_offsets, Labels.unknown(self.scheme, len(scores))).spans

    def tag(self, corpus: Corpus) -> list[list[str]]:
        """A tag for each token of each sentence: IOB2, or the label itself in a task without spans."""
        spans = self.predict(corpus)
        if not self.task.spans:
            return corpus.by_sentence(np.array(self.labels, object)[spans.types].tolist())
        names = np.array(["O", *(f"{prefix}-{label}" for label in self.labels for prefix in "BI")], object)
        tags = np.zeros(len(corpus.words), np.int64)
        tags[self.scheme.encode(spans)[0]] = np.repeat(2 * spans.types + 2, spans.ends - spans.starts)
        tags[spans.starts] -= 1
        return corpus.by_sentence(names[tags].tolist())

    def save(self, path: str | os.PathLike[str]) -> None:
        raise AlframeError(f"Cannot save to {Path(path)} yet.")
