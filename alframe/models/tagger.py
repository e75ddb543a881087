"""A trained model: tagging with it, and saving it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise, repeat
from numbers import Real
from typing import Any, Protocol, overload

import numpy as np
from attrs import Factory, asdict, evolve, frozen

from alframe._native.words import name_spans
from alframe.arrays import Arrays, Bools, Floats, Ints, ranges
from alframe.errors import AlframeError, PluginError, blame, require
from alframe.facts.model import FactModel
from alframe.facts.placing import in_tokens
from alframe.features.matrix import FeatureMatrix
from alframe.framework.interfaces import Learner, Stored, Task
from alframe.framework.registry import Spec
from alframe.models.calibration import Calibration
from alframe.models.doubt import READ, STUDENT, TAGGED, Doubt, doubts, greatest_near
from alframe.models.examples import Examples
from alframe.models.featuring import FeatureSet, in_passing
from alframe.models.model_file import Place, plugin_arrays, write_model
from alframe.models.rules import Hints, Rules
from alframe.parallel import one_thread
from alframe.tags.chances import best_of_layers, weigh
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.cutting import cut_for, without_rests
from alframe.text.documents import Document, batches
from alframe.text.notes import Notes
from alframe.text.spans import Spans
from alframe.text.splitting import Splitter
from alframe.text.statements import MODEL, Mention

# A larger corpus is tagged in pieces, so that memory does not grow with it.
TOKENS_AT_ONCE, SCORES_AT_ONCE = 250_000, 2**24
SENTENCES_AT_ONCE = 1_200  # where a document is cut, if it alone is too large
RULED_OUT = 10  # how far behind every other tag those of a label with no example are
Find = Callable[[list[Floats], Corpus, Scheme], Spans]  # from each layer's scores for a text


class Stage(Protocol):
    """Changes a tagger's scores. It is made with no options, so `save` must give all that it needs."""

    def scores(self, examples: Examples, before: Sequence[Floats]) -> Sequence[Floats]:
        """For each layer of spans, a score for each token and tag. A lead of 1 is about 90 times as likely."""

    def save(self) -> Arrays:
        """Arrays of numbers."""

    def restore(self, arrays: Arrays) -> None:
        """Take up what `save` gave."""


class Route(Protocol):
    """Hands some of a text to another tagger, or to none. The first tagger reads the rest as if that were all."""

    def takes(self, text: Corpus, tagger: "Tagger | None") -> Bools:
        """For each token, whether it goes to `tagger`. A document's answer may not depend on the others."""


@frozen(eq=False, repr=False, kw_only=True)
class Tagger:
    """Made by `Loop.tagger` or `alframe.load`. Teaching the loop more does not change it.

    Its `routes` take their part of a text. The rest is scored by its `learners`, then its `stages`, then its `rules`.
    If it has a `student`, that scores the text first, and only the words around its doubts are scored again.
    """

    task_name: str
    task: Task
    scheme: Scheme
    features: FeatureSet
    learner_spec: Spec | None  # None for a learner that was given as an object
    learners: tuple[Learner, ...] = ()  # one for each layer of spans
    learned: tuple[str, ...] = ()  # the labels that they know of
    stages: tuple[tuple[str, Stage], ...] = ()
    rules: Rules = Factory(Rules)  # word lists and patterns
    routes: tuple[tuple[str, Route, "Tagger | None"], ...] = ()
    splitter: Splitter = Factory(Splitter)  # for raw text
    calibration: Calibration | None = Factory(Calibration)  # a model of release 0.1.0 has none, and no confidences
    facts: FactModel = Factory(FactModel)  # gives the spans attributes, relations and identifiers
    card: Mapping[str, Any] = Factory(dict)  # what it was taught and how good it is, as JSON's types

    def __repr__(self) -> str:
        return f"<Tagger for {self.task_name}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.scheme.labels

    @property
    def learner(self) -> Learner:
        return self.learners[0]

    @property
    def learner_name(self) -> str:
        return self.learner_spec.name if self.learner_spec else type(self.learner).__name__

    @property
    def student(self) -> "Tagger | None":
        """The tagger inside this one that needs no encoder, if there is one."""
        return next((other for name, _, other in self.routes if name == STUDENT), None)

    @property
    def bar(self) -> float:
        """The least of the student's doubts that the encoder is asked about. At 0 it reads everything."""
        return next((route.bar for _, route, _ in self.routes if isinstance(route, Doubt)), 0)

    def thorough(self) -> "Tagger":
        """The tagger without its student, so that its encoder reads every word."""
        return evolve(self, routes=tuple(route for route in self.routes if route[0] != STUDENT))

    def with_student(self, student: "Tagger", bar: float) -> "Tagger":
        """The tagger with this `student` and `bar`. The student must have the same scheme, layers and rules."""
        return self.thorough().with_route(STUDENT, Doubt(bar), student)

    def with_stage(self, name: str, stage: Stage) -> "Tagger":
        """The tagger with a further stage, which is registered under `name`."""
        return evolve(self, stages=(*self.stages, (name, stage)))

    def with_route(self, name: str, route: Route, tagger: "Tagger | None") -> "Tagger":
        """The tagger with a further route, which is registered under `name`, and leads to `tagger` or to none."""
        return evolve(self, routes=(*self.routes, (name, route, tagger)))

    def with_card(self, **entries: Any) -> "Tagger":
        """The tagger with these entries in its `card`."""
        return evolve(self, card={**self.card, **entries})

    def scores(self, examples: Examples) -> list[Floats]:
        """For each layer of spans, a score for each token and tag."""
        scores = [self._learner_scores(learner, examples.seen_by(i)) for i, learner in enumerate(self.learners)]
        for name, stage in self.stages:
            with blame("stage", name):
                changed = stage.scores(examples, scores)
                scores = list(_checked(changed, (len(scores), *scores[0].shape), "stage", name))
        return [self.rules.follow(scores[0], examples.hints), *scores[1:]]

    def urgency(self, examples: Examples) -> Floats:
        """For each token, the highest `bar` at which an encoder would read it, were this tagger its student."""
        scores, text = self.scores(examples), examples.text
        urgency = greatest_near(doubts(scores, text, self.scheme), text, READ)
        if self.facts.choosers:
            spans = best_of_layers(scores, text, self.scheme)
            urgency = urgency.clip(self.facts.doubts(text, spans, self.features.vectors)[text.sentence_of])
        return urgency

    def scores_around(self, text: Corpus, hints: Sequence[Hints], wanted: Bools) -> tuple[Ints, list[Floats]]:
        """The tokens at and beside those `wanted`, and their `scores`. An encoder reads only a few words more."""
        read = np.flatnonzero(greatest_near(wanted, text, READ))
        excerpt = Examples(text.only_tokens(read), self.features.excerpt(text, read), [part[read] for part in hints])
        is_inner = greatest_near(wanted, text, TAGGED)[read]
        return read[is_inner], [table[is_inner] for table in self.scores(excerpt)]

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
            corpus = self._corpus_of(texts)
            with in_passing() as tally:
                tally.words += len(corpus.words)
                spans = self.predict(corpus, min_confidence)
            if fill:
                spans = spans.within(~corpus.labelled)
            placed = corpus.to_documents(spans, ~corpus.labelled, MODEL)
            self.rules.identify(chain.from_iterable(document.spans for document in placed), corpus, spans)
            done = []
            for given, tagged in zip(texts, placed, strict=True):
                result = given if self.task.spans else _with_own_words(tagged)
                found, statements = sorted([*given.spans, *tagged.spans]), [*given.said(), *tagged.statements]
                done.append(evolve(result, spans=found, labelled=[(0, len(given.text))], statements=statements))
            yield from self.with_facts(done, corpus, min_confidence)

    def with_facts(self, documents: list[Document], corpus: Corpus, bar: float | None = None) -> list[Document]:
        """The corpus's documents with their own spans, and a guess at each fact that they leave unknown."""
        if not self.facts:
            return documents
        placed, left, chosen = in_tokens(corpus, [each.spans for each in documents]), np.ones(len(corpus), bool), []
        with one_thread(), in_passing(), blame("learner", self.learner_name):
            if (student := self.student) and self.bar:
                left = student.facts.doubts(corpus, placed.spans, student.features.vectors) >= self.bar
                chosen = list(student.facts.chosen(placed, ~left, student.features.vectors, bar))
            chosen += self.facts.chosen(placed, left, self.features.vectors, bar)
        return self.facts.completed(documents, chosen)

    def split(self, documents: Iterable[Document]) -> Corpus:
        """The texts as the model sees them. Their own spans do not shape the tokens."""
        return self._corpus_of(list(map(_bare, documents)))

    def predict(self, corpus: Corpus, min_confidence: float | None = None) -> Spans:
        """The model's spans with their confidences, as positions in the corpus's flat token array.

        `min_confidence` drops those below it, and adds any that reach it although the best tagging left them out.
        """
        self.check_bar(min_confidence)
        if self.calibration is None:
            return self.best(corpus)
        return without_rests(self._shared_out(corpus, lambda tagger: partial(tagger._rated, min_confidence)), corpus)

    def best(self, corpus: Corpus) -> Spans:
        """What `predict` gives, but sooner, with no confidences."""
        return without_rests(self.find(corpus, best_of_layers), corpus)

    def find(self, corpus: Corpus, find: Find) -> Spans:
        """What `find` makes of the scores, which are those of each route's tagger for its part of the text."""
        return self._shared_out(corpus, lambda _: find)

    def spans(self, corpus: Corpus, min_confidence: float | None = None) -> list[list[Mention]]:
        """For each sentence, its spans as (start, end, label) in tokens, each with a `confidence`."""
        spans = self.predict(corpus, min_confidence)
        origins = corpus.sentence_offsets[corpus.sentence_of[spans.starts]]
        labels = [spans.names[number] for number in spans.types.tolist()]
        confidences = repeat(None) if spans.confidences is None else spans.confidences.tolist()
        found = list(
            map(Mention, (spans.starts - origins).tolist(), (spans.ends - origins).tolist(), labels, confidences)
        )
        self.rules.identify(found, corpus, spans)
        return [
            found[first:last] for first, last in pairwise(spans.starts.searchsorted(corpus.sentence_offsets).tolist())
        ]

    def check_bar(self, min_confidence: float | None) -> None:
        """Refuse a `min_confidence` that this tagger cannot use."""
        if min_confidence is None:
            return
        if not (isinstance(min_confidence, Real) and 0 <= min_confidence <= 1):
            raise AlframeError(f"{min_confidence!r} is not a confidence. Give a number from 0 to 1, such as 0.8.")
        if self.calibration is None:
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
        write_model(place, *self.described())

    @property
    def can_save(self) -> bool:
        return self.learner_spec is not None and all(isinstance(part[-1], Stored) for part in self.stored_plugins())

    def described(self) -> tuple[dict[str, Any], dict[str, Arrays]]:
        """What a model file holds: a description, and each part's arrays. `loading` goes the other way."""
        if self.learner_spec is None:
            raise PluginError(
                f"The learner {type(self.learner).__name__!r} was given as an object, so a model file cannot name "
                "it. Register it as a plugin, and give its name."
            )
        description: dict[str, Any] = {
            "card": self.card,
            "task": {"name": self.task_name, **asdict(self.task)},
            "scheme": self.scheme.name,
            "labels": self.labels,
            "learned": self.learned,
            "splitter": self.splitter.name,
            "features": [asdict(spec) for spec, _ in self.features.parts],
            "learner": asdict(self.learner_spec),
            "layers": len(self.learners),
            "stages": [name for name, _ in self.stages],
            "rules": [asdict(spec) for spec, _ in self.rules.parts],
            "routes": [],
            "facts": self.facts.description(),
        }
        parts = {part: plugin_arrays(kind, spec, plugin) for part, kind, spec, plugin in self.stored_plugins()}
        parts |= {"splitter": self.splitter.save(), **self.facts.arrays()}
        parts |= {"rules": {"limits": self.rules.limits, "rejected": self.rules.rejected}}
        if self.features.plain_form:
            parts["plain"] = self.features.plain_form.save()
        if self.calibration:
            parts["calibration"] = {"weights": self.calibration.weights}
        for number, (name, _, other) in enumerate(self.routes):
            inner, inner_parts = other.described() if other else (None, {})
            description["routes"].append({"name": name, "tagger": inner})
            parts |= {f"route-{number}.{part}": arrays for part, arrays in inner_parts.items()}
        return description, parts

    def stored_plugins(self) -> Iterator[tuple[str, str, Spec, Any]]:
        """Each plugin that has arrays: their name in the file, its kind, its spec and itself."""
        for number, (spec, features) in enumerate(self.features.parts):
            yield f"features-{number}", "features", spec, features
        for number, learner in enumerate(self.learners):
            yield f"learner-{number}" if number else "learner", "learner", self.learner_spec or Spec(""), learner
        for number, chooser in enumerate(self.facts.choosers):
            yield f"choice-{number}", "learner", self.learner_spec or Spec(""), chooser.learner
        for number, (name, stage) in enumerate(self.stages):
            yield f"stage-{number}", "stage", Spec(name), stage
        for number, (spec, guesser) in enumerate(self.rules.parts):
            yield f"rule-{number}", "guesser", spec, guesser
        for number, (name, route, _) in enumerate(self.routes):
            if isinstance(route, Stored):
                yield f"route-{number}", "route", Spec(name), route

    def _corpus_of(self, texts: Sequence[Document]) -> Corpus:
        whole = Corpus.from_documents(texts, self.splitter, Notes(), nested=True)
        return cut_for([part for _, part in self.rules.parts], whole, texts)

    def _learner_scores(self, learner: Learner, features: FeatureMatrix) -> Floats:
        tags = self.scheme.tags_of(self.learned)
        with blame("learner", self.learner_name):
            scores = _checked(learner.scores(features), (len(features), len(tags)), "learner", self.learner_name)
        if len(tags) < len(self.scheme):
            known, scores = scores, np.repeat(scores.min(axis=1, keepdims=True) - RULED_OUT, len(self.scheme), axis=1)
            scores[:, tags] = known
        return features.started(scores)

    def _rated(self, bar: float | None, scores: list[Floats], text: Corpus, scheme: Scheme) -> Spans:
        assert self.calibration
        chances = weigh(scores, text, scheme)
        chances = chances[chances.best] if bar is None else chances
        return chances.above(self.calibration.confidences(chances), bar)

    def _shared_out(self, corpus: Corpus, finder: Callable[["Tagger"], Find], left: Bools | None = None) -> Spans:
        """The spans that its routes' taggers find in their tokens, and that it finds in the rest of those `left`."""
        if not isinstance(corpus, Corpus):
            raise AlframeError("That is not a Corpus. Use Corpus.from_tokens, or call the tagger on a string.")
        left, found = np.ones(len(corpus.words), bool) if left is None else left, []
        for name, route, other in self.routes:
            with blame("route", name):
                taken = left & route.takes(corpus, other)
            if other and taken.any():
                found.append(other._shared_out(corpus, finder, taken).only(self.labels))
            left = left & ~taken
        if left.any():
            found.append(self._find(corpus, np.flatnonzero(left), finder(self)))
        return found[0] if len(found) == 1 else Spans.union(found) if found else Spans.of([]).only(self.labels)

    def _find(self, corpus: Corpus, tokens: Ints, find: Find) -> Spans:
        """What it finds by itself in the tokens at these positions, read as if there were no others."""
        size = min(TOKENS_AT_ONCE, SCORES_AT_ONCE // (len(self.scheme) * len(self.learners)))
        found, hints = [], self.rules.hints(corpus, self.scheme)
        for part in [tokens] if len(tokens) <= size else np.split(tokens, tokens.searchsorted(_breaks(corpus, size))):
            if not len(part):
                continue
            with one_thread():
                piece, scores = self._joint_scores(corpus, part, [whole[part] for whole in hints])
            spans = find(scores, piece, self.scheme)
            found.append((0, evolve(spans, starts=part[spans.starts], ends=part[spans.ends - 1] + 1)))
        return Spans.joined(found)

    def _joint_scores(self, corpus: Corpus, part: Ints, hints: Sequence[Hints]) -> tuple[Corpus, list[Floats]]:
        """Those tokens as a text, and the student's scores for it, with its own around the student's doubts."""
        first = self.student if self.student and self.bar else self
        text, features = first.features.read(corpus, part)
        scores = first.scores(Examples(text, features, hints))
        if first is not self and (doubted := doubts(scores, text, self.scheme) >= self.bar).any():
            tokens, better = self.scores_around(text, hints, doubted)
            for table, rows in zip(scores, better, strict=True):
                table[tokens] = rows
        return text, scores


def _checked(given: Floats | Sequence[Floats], shape: tuple[int, ...], kind: str, name: str) -> Floats:
    """A plugin's scores, held to its contract."""
    scores = np.asarray(given, np.float32)
    require(scores.shape == shape, kind, name, f"gave scores of shape {scores.shape}, not {shape}")
    require(np.isfinite(scores).all(), kind, name, "gave NaN or an infinite score")
    return scores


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
    return evolve(document, spans=(), labelled=(), statements=(), facts=()) if document.said() else document


def _breaks(corpus: Corpus, size: int) -> Ints:
    """The first tokens of runs of whole documents that have about `size` tokens."""
    offsets, documents = corpus.sentence_offsets, corpus.document_offsets
    large = np.flatnonzero(np.diff(offsets[documents]) > size)
    within = [np.arange(documents[i], documents[i + 1], SENTENCES_AT_ONCE) for i in large.tolist()]
    allowed = offsets[np.unique(np.concatenate([documents, *within]))]
    return allowed[np.unique(allowed // size, return_index=True)[1]]
