"""A trained model: tagging with it, and saving it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise, repeat
from numbers import Real
from typing import overload

import numpy as np
from attrs import Factory, evolve, frozen

from alframe._native.words import name_spans
from alframe.arrays import Floats, Ints, ranges
from alframe.errors import AlframeError, blame, require
from alframe.features.matrix import FeatureMatrix
from alframe.framework.interfaces import Learner, Stored, Task
from alframe.framework.polishers import Polisher
from alframe.framework.registry import Spec
from alframe.late import Late
from alframe.models.calibration import Calibration
from alframe.models.companions import TAKES
from alframe.models.featuring import FeatureSet
from alframe.models.model_file import Place, write_model
from alframe.models.rules import Rules, follow, with_hints
from alframe.models.saving import described
from alframe.notes import Notes
from alframe.tags.chances import best_of_layers, weigh
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches
from alframe.text.spans import Spans
from alframe.text.splitting import Splitter
from alframe.text.statements import Mention, Source
from alframe.text.survey import silent_tokens
from alframe.threads import one_thread

# A larger corpus is tagged in pieces, so that memory does not grow with it.
TOKENS_AT_ONCE, SCORES_AT_ONCE = 250_000, 2**24
SENTENCES_AT_ONCE = 1_200  # where a document is cut, if it alone is too large
STRAY_SHARE = 0.02  # of a text's words
MODEL = Source("alframe", "guess")
Find = Callable[[list[Floats], Corpus, Scheme], Spans]  # from each layer's scores for a text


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
    learners: tuple[Learner, ...]  # one for each layer of spans
    learner_spec: Spec | None  # None for a learner that was given as an object
    _splitter: Splitter | Late[Splitter] = Factory(Splitter)
    _calibration: Calibration | Late[Calibration] | None = None
    rules: Rules | None = None  # word lists and patterns
    polisher: tuple[Spec, Polisher] | None = None  # a second model, whose scores count as much as the learners'
    companions: Mapping[str, Late["Tagger"]] = Factory(dict)  # for text with no case, and for raw Chinese
    skips_marks: bool = False  # whether it reads text as if its footnote marks were not there

    def __repr__(self) -> str:
        return f"<Tagger for {self.task_name}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.scheme.labels

    @property
    def splitter(self) -> Splitter:
        """What splits raw text for it."""
        return self._splitter() if isinstance(self._splitter, Late) else self._splitter

    @property
    def calibration(self) -> Calibration | None:
        """What gives its confidences. A model of release 0.1.0 has none."""
        return self._calibration() if isinstance(self._calibration, Late) else self._calibration

    @property
    def learner(self) -> Learner:
        return self.learners[0]

    def __call__(self, text: str, min_confidence: float | None = None) -> list[Mention]:
        """The spans of a text, as offsets into it."""
        if not isinstance(text, str):
            raise AlframeError("A tagger is called on one string. For many, use `annotate`; for tokens, `tag`.")
        return list(next(self.annotate([text], min_confidence=min_confidence)).spans)

    def annotate(
        self, documents: Iterable[Document | str], fill: bool = False, min_confidence: float | None = None
    ) -> Iterator[Document]:
        """Each text with the model's spans in place of its own or, with `fill`, only where it has no labels."""
        if isinstance(documents, str):
            raise AlframeError("`annotate` takes many texts. For one, call the tagger itself: tagger(text).")
        for batch in batches(Document(item) if isinstance(item, str) else item for item in documents):
            texts = batch if fill else list(map(_bare, batch))
            corpus = Corpus.from_documents(texts, self.splitter, Notes(), nested=True)
            spans = self.predict(corpus, min_confidence)
            if fill:
                spans = spans.within(~corpus.labelled)
            placed = corpus.to_documents(spans, ~corpus.labelled, MODEL)
            if self.rules:
                self.rules.identify(chain.from_iterable(document.spans for document in placed), corpus, spans)
            for given, tagged in zip(texts, placed, strict=True):
                result = given if self.task.spans else _with_own_words(tagged)
                found, statements = sorted([*given.spans, *tagged.spans]), [*given.said(), *tagged.statements]
                yield evolve(result, spans=found, labelled=[(0, len(given.text))], statements=statements)

    def split(self, documents: Iterable[Document]) -> Corpus:
        """The texts as the model sees them. Their own spans do not shape the tokens."""
        return Corpus.from_documents(map(_bare, documents), self.splitter)

    def predict(self, corpus: Corpus, min_confidence: float | None = None) -> Spans:
        """The model's spans with their confidences, as positions in the corpus's flat token array.

        `min_confidence` drops those below it, and adds any that reach it although the best tagging left them out.
        """
        self.check_bar(min_confidence)
        if self._calibration is None:
            return self.best(corpus)
        return self._shared_out(corpus, lambda tagger: partial(tagger._rated, min_confidence))

    def best(self, corpus: Corpus) -> Spans:
        """What `predict` gives, but sooner, with no confidences."""
        return self._shared_out(corpus, lambda _: best_of_layers)

    def spans(self, corpus: Corpus, min_confidence: float | None = None) -> list[list[Mention]]:
        """For each sentence, its spans as (start, end, label) in tokens, each with a `confidence`."""
        spans = self.predict(corpus, min_confidence)
        origins = corpus.sentence_offsets[corpus.sentence_of[spans.starts]]
        labels = [spans.names[number] for number in spans.types.tolist()]
        confidences = repeat(None) if spans.confidences is None else spans.confidences.tolist()
        found = list(
            map(Mention, (spans.starts - origins).tolist(), (spans.ends - origins).tolist(), labels, confidences)
        )
        if self.rules:
            self.rules.identify(found, corpus, spans)
        return [
            found[first:last] for first, last in pairwise(spans.starts.searchsorted(corpus.sentence_offsets).tolist())
        ]

    def trimmed_for(self, corpus: Corpus) -> "Tagger":
        """Without a companion that hardly any of this text needs, so that a learning curve does not train it."""
        lengths, least = np.diff(corpus.sentence_offsets), STRAY_SHARE * len(corpus.words)
        needed = {name: own for name, own in self.companions.items() if lengths[TAKES[name](corpus)].sum() > least}
        return evolve(self, companions=needed)

    def check_bar(self, min_confidence: float | None) -> None:
        """Refuse a `min_confidence` that this tagger cannot use."""
        if min_confidence is None:
            return
        if not (isinstance(min_confidence, Real) and 0 <= min_confidence <= 1):
            raise AlframeError(f"{min_confidence!r} is not a confidence. Give a number from 0 to 1, such as 0.8.")
        if self._calibration is None:
            raise AlframeError(
                "This model is from alframe 0.1.0, and gives no confidences. Train it again to get them."
            )

    @overload
    def tag(self, corpus: Corpus) -> list[list[str]]: ...
    @overload
    def tag(self, corpus: str) -> list[Mention]: ...
    def tag(self, corpus: Corpus | str) -> list[list[str]] | list[Mention]:
        """A tag for each token of each sentence: IOB2, or the label itself in a task without spans.

        Of nested spans, these are the outermost. A string has no tokens yet, so it gets spans of characters.
        """
        if isinstance(corpus, str):
            return self(corpus)
        spans = self.best(corpus)
        spans = split_layers(spans)[0] if self.task.nested else spans
        first, later = ([prefix * self.task.spans + label for label in self.labels] for prefix in ("B-", "I-"))
        return name_spans(spans.starts, spans.ends, spans.types.astype(np.int64), first, later, corpus.sentence_offsets)

    def save(self, place: Place) -> None:
        """Write one file that holds all that tagging needs, to a path or an open binary file."""
        write_model(place, *described(self))

    @property
    def can_save(self) -> bool:
        parts = [self.learner, *(part for _, part in self.features.parts)]
        return self.learner_spec is not None and all(isinstance(part, Stored) for part in parts)

    @property
    def _learner_name(self) -> str:
        return self.learner_spec.name if self.learner_spec else type(self.learner).__name__

    def _rated(self, bar: float | None, scores: list[Floats], text: Corpus, scheme: Scheme) -> Spans:
        assert self.calibration
        chances = weigh(scores, text, scheme)
        chances = chances[chances.best] if bar is None else chances
        return chances.above(self.calibration.confidences(chances), bar)

    def _shared_out(self, corpus: Corpus, finder: Callable[["Tagger"], Find]) -> Spans:
        """The spans that its companions find in their sentences, and that it finds in the rest."""
        if not isinstance(corpus, Corpus):
            raise AlframeError("That is not a Corpus. Use Corpus.from_tokens, or call the tagger on a string.")
        left, found = ~silent_tokens(corpus) if self.skips_marks else np.ones(len(corpus.words), bool), []
        for name, companion in self.companions.items():
            taken = corpus.positions(np.flatnonzero(TAKES[name](corpus)))
            if len(tokens := taken[left[taken]]):
                found.append(companion()._find(corpus, tokens, finder(companion())).only(self.labels))
                left[tokens] = False
        if left.any():
            found.append(self._find(corpus, np.flatnonzero(left), finder(self)))
        return found[0] if len(found) == 1 else Spans.union(found) if found else Spans.of([]).only(self.labels)

    def _find(self, corpus: Corpus, tokens: Ints, find: Find) -> Spans:
        """What it finds by itself in the tokens at these positions, read as if there were no others."""
        size = min(TOKENS_AT_ONCE, SCORES_AT_ONCE // (len(self.scheme) * len(self.learners)))
        found, hints = [], self.rules.hints(corpus, self.scheme) if self.rules else []
        for own in [tokens] if len(tokens) <= size else np.split(tokens, tokens.searchsorted(_breaks(corpus, size))):
            if not len(own):
                continue
            piece = corpus if len(own) == len(corpus.words) else corpus.only_tokens(own)
            with one_thread():
                features = self.features.transform(piece)
                hinted = with_hints(features, [whole[own] for whole in hints], self.scheme)
                scores = layer_scores(self, hinted, polisher_scores(self, piece, features))
            spans = find(scores, piece, self.scheme)
            found.append((0, evolve(spans, starts=own[spans.starts], ends=own[spans.ends - 1] + 1)))
        return Spans.joined(found)


def polisher_scores(tagger: Tagger, corpus: Corpus, features: FeatureMatrix) -> list[Floats]:
    """A table for each layer, or none if the tagger is not polished."""
    if not tagger.polisher:
        return []
    spec, polisher = tagger.polisher
    with blame("polisher", spec.name):
        scores = np.asarray(polisher.scores(tagger.features.plain(corpus), features), np.float32)
    shape = (len(tagger.learners), len(corpus.words), len(tagger.scheme))
    require(scores.shape == shape, "polisher", spec.name, f"gave scores of shape {scores.shape}, not {shape}")
    require(np.isfinite(scores).all(), "polisher", spec.name, "gave NaN or an infinite score")
    return list(scores)


def layer_scores(tagger: Tagger, features: FeatureMatrix, polished: Sequence[Floats] = ()) -> list[Floats]:
    """A table for each layer, from the tagger's learners, the polisher's scores if there are any, and its rules."""
    scores = [token_scores(learner, tagger._learner_name, features, tagger.scheme) for learner in tagger.learners]
    if polished:
        scores = [(one + other) / 2 for one, other in zip(scores, polished, strict=True)]
    return list(map(follow, scores, repeat(features), tagger.rules.followed)) if tagger.rules else scores


def _with_own_words(tagged: Document) -> Document:
    """A label for each word needs the model's own words. In Chinese, a span may make one word of several tokens."""
    if tagged.tokens is None or tagged.sentences is None or len(tagged.spans) == len(tagged.tokens):
        return tagged
    (starts, ends), edges = tagged.tokens.T, np.array([span[:2] for span in tagged.spans], np.int64).reshape(-1, 2).T
    later = ranges(starts.searchsorted(edges[0]) + 1, starts.searchsorted(edges[1]))
    if not len(later):
        return tagged
    tokens = np.column_stack([np.delete(starts, later), np.delete(ends, later - 1)])
    return evolve(tagged, tokens=tokens, sentences=tagged.sentences - later.searchsorted(tagged.sentences), columns={})


def _bare(document: Document) -> Document:
    return evolve(document, spans=(), labelled=(), statements=()) if document.said() else document


def _breaks(corpus: Corpus, size: int) -> Ints:
    """The first tokens of runs of whole documents that have about `size` tokens."""
    offsets, documents = corpus.sentence_offsets, corpus.document_offsets
    large = np.flatnonzero(np.diff(offsets[documents]) > size)
    within = [np.arange(documents[i], documents[i + 1], SENTENCES_AT_ONCE) for i in large.tolist()]
    allowed = offsets[np.unique(np.concatenate([documents, *within]))]
    return allowed[np.unique(allowed // size, return_index=True)[1]]
