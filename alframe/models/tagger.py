"""A trained model: tagging with it, saving it and loading it."""

import json
import os
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, overload

import numpy as np
from attrs import Factory, asdict, evolve, frozen

from alframe._native.keys import KeyIndex
from alframe._native.words import name_spans
from alframe.arrays import Arrays, Floats, offsets_of
from alframe.errors import AlframeError, PluginError, blame, require
from alframe.features.matrix import FeatureMatrix
from alframe.framework.interfaces import Learner, Stored, Task
from alframe.framework.registry import Registry, Spec
from alframe.models.featuring import FeatureSet
from alframe.models.model_file import NUMBERS, Place, damaged, read_model, write_model
from alframe.notes import Notes
from alframe.tags.decoding import best_spans
from alframe.tags.labels import Labels
from alframe.tags.schemes import Scheme, checked_labels
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches
from alframe.text.spans import Spans
from alframe.text.splitting import Splitter
from alframe.text.statements import Mention, Source
from alframe.threads import one_thread

# A larger corpus is tagged in pieces, so that memory does not grow with it.
TOKENS_AT_ONCE, SCORES_AT_ONCE = 250_000, 2**24
SENTENCES_AT_ONCE = 1_200  # where a document is cut, if it alone is too large
MODEL = Source("alframe", "guess")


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
    splitter: Splitter = Factory(Splitter)  # for raw text

    def __repr__(self) -> str:
        return f"<Tagger for {self.task_name}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.scheme.labels

    def __call__(self, text: str) -> list[Mention]:
        """The spans of a text, as offsets into it."""
        if not isinstance(text, str):
            raise AlframeError("A tagger is called on one string. For many, use `annotate`; for tokens, `tag`.")
        return list(next(self.annotate([text])).spans)

    def annotate(self, documents: Iterable[Document | str], fill: bool = False) -> Iterator[Document]:
        """Each text with the model's spans in place of its own or, with `fill`, only where it has no labels."""
        if isinstance(documents, str):
            raise AlframeError("`annotate` takes many texts. For one, call the tagger itself: tagger(text).")
        for batch in batches(Document(item) if isinstance(item, str) else item for item in documents):
            # Without `fill`, the old spans must not even shape the tokens.
            texts = batch if fill else [evolve(document, spans=(), labelled=(), statements=()) for document in batch]
            corpus = Corpus.from_documents(texts, self.splitter, Notes())
            spans = self.predict(corpus)
            if fill:
                known = offsets_of(corpus.labelled)
                spans = spans[known[spans.starts] == known[spans.ends]]
            for given, tagged in zip(texts, corpus.to_documents(spans, ~corpus.labelled, MODEL), strict=True):
                result = given if self.task.spans else tagged  # a label for each word needs the model's own words
                found, statements = sorted([*given.spans, *tagged.spans]), [*given.said(), *tagged.statements]
                yield evolve(result, spans=found, labelled=[(0, len(given.text))], statements=statements)

    def predict(self, corpus: Corpus) -> Spans:
        """The spans that the model finds, as positions in the corpus's flat token array."""
        if not isinstance(corpus, Corpus):
            raise AlframeError("That is not a Corpus. Use Corpus.from_tokens, or call the tagger on a string.")
        size = min(TOKENS_AT_ONCE, SCORES_AT_ONCE // len(self.scheme))
        if len(corpus.words) <= size:
            return self._predict(corpus)
        return Spans.joined([(origin, self._predict(piece)) for origin, piece in _pieces(corpus, size)])

    @overload
    def tag(self, corpus: Corpus) -> list[list[str]]: ...
    @overload
    def tag(self, corpus: str) -> list[Mention]: ...
    def tag(self, corpus: Corpus | str) -> list[list[str]] | list[Mention]:
        """A tag for each token of each sentence: IOB2, or the label itself in a task without spans.

        A string has no tokens yet, so it gets spans of characters, as when the tagger is called.
        """
        if isinstance(corpus, str):
            return self(corpus)
        spans = self.predict(corpus)
        first, later = ([prefix * self.task.spans + label for label in self.labels] for prefix in ("B-", "I-"))
        return name_spans(spans.starts, spans.ends, spans.types.astype(np.int64), first, later, corpus.sentence_offsets)

    def save(self, place: Place) -> None:
        """Write one file that holds all that tagging needs, to a path or an open binary file."""
        if self.learner_spec is None:
            raise PluginError(
                f"The learner {self._learner_name!r} was given as an object, so a model file cannot name it. "
                "Register it as a plugin, and give its name."
            )
        parts = {f"features-{i}": _arrays("features", *part) for i, part in enumerate(self.features.parts)}
        description = {
            "task": {"name": self.task_name, **asdict(self.task)},
            "scheme": self.scheme.name,
            "labels": self.labels,
            "joins": sorted(self.splitter.joins),
            "features": [asdict(spec) for spec, _ in self.features.parts],
            "learner": asdict(self.learner_spec),
        }
        write_model(place, description, parts | {"learner": _arrays("learner", self.learner_spec, self.learner)})

    @property
    def can_save(self) -> bool:
        parts = [self.learner, *(part for _, part in self.features.parts)]
        return self.learner_spec is not None and all(isinstance(part, Stored) for part in parts)

    @property
    def _learner_name(self) -> str:
        return self.learner_spec.name if self.learner_spec else type(self.learner).__name__

    def _predict(self, corpus: Corpus) -> Spans:
        if not len(corpus.words):
            return Spans.of([]).only(self.labels)
        with one_thread():
            scores = token_scores(self.learner, self._learner_name, self.features.transform(corpus), self.scheme)
        return best_spans(scores, corpus.sentence_offsets, Labels.unknown(self.scheme, len(scores)))


def load(place: Place, registry: Registry | None = None) -> Tagger:
    """The tagger in a model file, given as a path or an open binary file. Its plugins must be installed."""
    name = os.fspath(place) if isinstance(place, str | os.PathLike) else "The file"
    description, arrays = read_model(place, name)
    registry = registry or Registry()
    try:
        task, learner_spec = description["task"], Spec(**description["learner"])
        features = FeatureSet(registry, [Spec(**spec) for spec in description["features"]])
        tagger = Tagger(
            str(task["name"]),
            Task(bool(task["spans"]), str(task["column"])),
            Scheme.named(description["scheme"], checked_labels(description["labels"])),
            features,
            registry.create("learner", learner_spec),
            learner_spec,
            Splitter(frozenset(description["joins"])),
        )
    except PluginError as error:
        raise PluginError(f"{name} needs a plugin that cannot be used here. {error}") from error
    except Exception as error:
        raise damaged(name, repr(error)) from error
    try:
        if tagger.task.spans != tagger.scheme.has_outside:
            raise ValueError("its scheme does not suit its task")
        parts: dict[str, Any] = {f"features-{i}": part for i, (_, part) in enumerate(features.parts)}
        parts["learner"] = tagger.learner
        for key, part in parts.items():
            part.restore(arrays.get(key, {}))
        # Parts that do not fit each other fail here, on the checks that guard the compiled kernels.
        with np.errstate(all="ignore"):
            tagger.predict(Corpus.from_tokens([["A", "trial"]], columns={"pos": [["DT", "NN"]]}))
    except Exception as error:
        if type(error) is AlframeError:  # a plugin's own account, such as of weights that it cannot download
            raise
        raise damaged(name, repr(error.__cause__ or error)) from error
    return tagger


def _arrays(kind: str, spec: Spec, part: object) -> Arrays:
    if not isinstance(part, Stored):
        raise PluginError(f"The {kind} {spec.name!r} cannot be saved. Give it `save` and `restore`, or choose another.")
    with blame(kind, spec.name):
        json.dumps(dict(spec.options), default=os.fspath)
        arrays = {name: np.asarray(array) for name, array in part.save().items()}
    for name, array in arrays.items():
        require(array.dtype.kind in NUMBERS, kind, spec.name, f"saved {name!r} as {array.dtype}, not as numbers")
    return arrays


def _pieces(corpus: Corpus, size: int) -> Iterator[tuple[int, Corpus]]:
    """Runs of whole documents with about `size` tokens, each with its first token's position."""
    offsets, documents = corpus.sentence_offsets, corpus.document_offsets
    large = np.flatnonzero(np.diff(offsets[documents]) > size)
    within = [np.arange(documents[i], documents[i + 1], SENTENCES_AT_ONCE) for i in large.tolist()]
    allowed = np.unique(np.concatenate([documents, *within]))
    firsts = allowed[np.unique(offsets[allowed] // size, return_index=True)[1]]
    for first, last in pairwise(np.union1d(firsts, [len(corpus)]).tolist()):
        start, end = offsets[[first, last]].tolist()
        used = KeyIndex()
        words = used.add(corpus.words[start:end])
        inner = documents[documents.searchsorted(first, "right") : documents.searchsorted(last)]
        yield (
            start,
            Corpus(
                [corpus.vocabulary[word] for word in used.keys().tolist()],
                words,
                offsets[first : last + 1] - start,
                np.concatenate([[first], inner, [last]]) - first,
                {name: values[start:end] for name, values in corpus.columns.items()},
            ),
        )
