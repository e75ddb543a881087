"""The checks of a Learner."""

from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe import Corpus, FeatureMatrix, Labels, Scheme, Spans, Stored, decode, score
from alframe.arrays import Bools, Floats, ranges
from alframe.testing.samples import alone, sample
from alframe.testing.subject import Subject, arrays_of, close, expect, left_alone, saved

GOOD_F1 = 0.8


@frozen
class Trial:
    """A new learner with a text to learn."""

    learner: Any
    corpus: Corpus
    features: FeatureMatrix
    scheme: Scheme

    @classmethod
    def of(cls, subject: Subject, scheme: str = "bioes", size: int = 100) -> "Trial":
        corpus = sample(size, spans=scheme != "plain")
        return cls(subject.make(), corpus, subject.spelling(corpus), Scheme.named(scheme, corpus.spans.names))

    def labels(self, tokens: Bools | None = None, spans: Spans | None = None) -> Labels:
        """The answers for these tokens (by default all), as if the truth were `spans`."""
        labels = Labels.unknown(self.scheme, len(self.features))
        tokens = self.corpus.labelled if tokens is None else tokens
        spans = self.corpus.spans if spans is None else spans
        labels.answer(tokens, spans[tokens[spans.starts]])
        return labels

    def fit(self, labels: Labels) -> Floats:
        with left_alone(arrays_of(self.features, labels)):
            self.learner.fit(self.features, labels, np.random.default_rng(0))
            return self.scores(self.features)

    def scores(self, features: FeatureMatrix) -> Floats:
        scores, shape = np.array(self.learner.scores(features), np.float32), (len(features), len(self.scheme))
        expect(scores.shape == shape, f"its scores have shape {scores.shape}, not {shape}")
        expect(np.isfinite(scores).all(), "it gave NaN or an infinite score")
        return scores

    def learns(self, labels: Labels, truth: Spans, what: str) -> None:
        found = decode(self.fit(labels), self.corpus.sentence_offsets, Labels.unknown(self.scheme, len(self.features)))
        f1 = score(truth, found.spans).f1
        expect(f1 >= GOOD_F1, f"its F1 is only {f1:.2f} {what}")

    def sentences_before(self, sentence: int) -> Bools:
        return self.corpus.sentence_of < sentence


def fits_with_no_labels_or_one_tag(subject: Subject) -> None:
    trial = Trial.of(subject, size=10)
    trial.fit(trial.labels(trial.sentences_before(0)))
    trial.fit(trial.labels(np.arange(len(trial.features)) < 2))
    trial.fit(trial.labels(trial.sentences_before(1)))
    trial.fit(trial.labels(trial.sentences_before(0)))


def learns_in_every_scheme(subject: Subject) -> None:
    for scheme in ("bioes", "io", "plain"):
        trial = Trial.of(subject, scheme)
        trial.learns(trial.labels(), trial.corpus.spans, f"on its own training text, in the scheme {scheme!r}")


def tells_unknown_from_outside(subject: Subject) -> None:
    trial = Trial.of(subject, size=300)
    trial.learns(trial.labels(trial.sentences_before(100)), trial.corpus.spans, "when two thirds are unknown")


def respects_labels_that_allow_several_tags(subject: Subject) -> None:
    trial = Trial.of(subject, size=300)
    spans, early = trial.corpus.spans, trial.sentences_before(100)
    labels, people = trial.labels(early), spans[spans.types == spans.names.index("person")]
    labels.answer(~early, people[~early[people.starts]], among=["person"])
    places = spans[spans.types == spans.names.index("place")]
    tags = trial.fit(labels).argmax(axis=1)[ranges(places.starts, places.ends)]
    expect(np.mean(tags > 0) >= GOOD_F1, "it took words that may still be of a later label as outside")


def follows_corrected_labels(subject: Subject) -> None:
    trial = Trial.of(subject)
    trial.fit(trial.labels())
    swapped = evolve(trial.corpus.spans, types=1 - trial.corpus.spans.types)
    trial.learns(trial.labels(spans=swapped), swapped, "after the labels were corrected")


def scores_any_corpus(subject: Subject) -> None:
    trial = Trial.of(subject, size=30)
    scores, part = trial.fit(trial.labels()), range(8, 12)
    trial.scores(subject.spelling(Corpus.from_tokens([["wholly", "new", "words"], []])))
    again = trial.scores(subject.spelling(alone(trial.corpus, part)))
    expect(close(again, scores[trial.corpus.positions(np.array(part))]), "a document's scores change when it is alone")


def fits_the_same_for_a_seed(subject: Subject) -> None:
    first, second = (Trial.of(subject) for _ in range(2))
    same = close(first.fit(first.labels()), second.fit(second.labels()), 1e-6)
    expect(same, "two fits differ. Draw random numbers from `rng` alone")


def offers_what_it_declares(subject: Subject) -> None:
    trial = Trial.of(subject, size=30)
    labels, learner, features = trial.labels(trial.sentences_before(20)), trial.learner, trial.features
    scores = trial.fit(labels)
    if hasattr(learner, "probabilities"):
        values = np.asarray(learner.probabilities(features))
        valid = values.shape == scores.shape and (values >= 0).all() and close(values.sum(1), np.ones(len(values)))
        expect(valid, "`probabilities` is not a distribution over the tags of each token")
    if hasattr(learner, "sentence_log_probabilities"):
        values = np.asarray(learner.sentence_log_probabilities(features, trial.labels().codes))
        valid = values.shape == (len(trial.corpus),) and (values < 1e-3).all()
        expect(valid, "`sentence_log_probabilities` is not the logarithm of a probability for each sentence")
    if hasattr(learner, "kernel_function"):
        dots = np.array([[4, 1], [1, 2]], np.float32)
        values = np.asarray(learner.kernel_function(dots.copy(), dots.diagonal()[:, None], dots.diagonal()))
        valid = values.shape == dots.shape and close(values, values.T)
        expect(valid, "`kernel_function` does not give one value for each pair, whatever their order")
    if hasattr(learner, "vectors"):
        values = np.asarray(learner.vectors(features, np.array([5, 0, 5])))
        valid = values.ndim == 2 and len(values) == 3 and np.isfinite(values).all() and close(values[0], values[2])
        expect(valid, "`vectors` does not give a finite row for each token asked for")
    if hasattr(learner, "support_vectors"):
        expect(np.isin(learner.support_vectors(), labels.taught()).all(), "`support_vectors` names unlabelled tokens")
    if hasattr(learner, "fresh"):
        few = trial.labels(trial.sentences_before(5))
        fresh, new = (evolve(trial, learner=each).fit(few) for each in (learner.fresh(), subject.make()))
        expect(close(fresh, new), "`fresh` does not give an unfitted learner with the same options")
        expect(close(trial.scores(features), scores), "fitting what `fresh` gives changes the original")


def restores_what_it_saved(subject: Subject) -> None:
    trial = Trial.of(subject, size=30)
    if not isinstance(trial.learner, Stored):
        return
    scores = trial.fit(trial.labels(trial.sentences_before(10)))
    restored = evolve(trial, learner=subject.make())
    restored.learner.restore(saved(trial.learner))
    expect(close(restored.scores(trial.features), scores), "a restored learner gives other scores")
    with left_alone({f"the saved {name!r}": array for name, array in trial.learner.save().items()}):
        trial.fit(trial.labels())


CHECKS = (
    fits_with_no_labels_or_one_tag,
    learns_in_every_scheme,
    tells_unknown_from_outside,
    respects_labels_that_allow_several_tags,
    follows_corrected_labels,
    scores_any_corpus,
    fits_the_same_for_a_seed,
    offers_what_it_declares,
    restores_what_it_saved,
)
