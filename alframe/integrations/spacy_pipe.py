"""A tagger as a component of a spaCy pipeline: `nlp.add_pipe("alframe", config={"model": "m.alf"})`.

spaCy imports this module whenever it makes a pipeline, so the rest of alframe is loaded only when it is needed.
"""

import io
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from attrs import define
from spacy.language import Language
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans, minibatch

import alframe

if TYPE_CHECKING:
    from alframe.models.tagger import Tagger
    from alframe.text.documents import Document
    from alframe.text.statements import Mention

MODEL_FILE = "model.alf"
ALIGNMENTS = ("split", "expand")
DEFAULTS = {
    "model": None,
    "spans_key": None,
    "alignment": "split",
    "overwrite": False,
    "min_confidence": None,
    "thorough": False,
}


@Language.factory(
    "alframe",
    default_config=DEFAULTS,
    assigns=["doc.ents", "doc.spans"],
    retokenizes=True,
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    spans_key: str | None,
    alignment: str,
    overwrite: bool,
    min_confidence: float | None,
    thorough: bool,
) -> "Component":
    if alignment not in ALIGNMENTS:
        raise alframe.AlframeError(f"There is no alignment {alignment!r}. {alframe.choices(alignment, ALIGNMENTS)}")
    for holder, extension in ((Span, "confidence"), (Span, "attributes"), (Doc, "relations")):
        if not holder.has_extension(extension):
            holder.set_extension(extension, default=None)
    path = Path(model).expanduser().absolute() if model else None  # the program may change folder before it is read
    return Component(name, path, spans_key, alignment, overwrite, min_confidence, thorough)


@define(eq=False, slots=False)
class Component:
    """Sets `doc.ents`, `doc.spans[spans_key]` or, for parts of speech, `token.tag_`. Spans have `._.confidence`.

    Where a span starts or ends inside one of spaCy's tokens, the token is split, or the span is expanded. What earlier
    components set stays, unless `overwrite` is true.
    """

    name: str
    _model: Path | None
    _spans_key: str | None
    _alignment: str
    _overwrite: bool
    _min_confidence: float | None
    _thorough: bool
    _tagger: "Tagger | None" = None

    @property
    def tagger(self) -> "Tagger":
        """Loaded on first use: a saved pipeline has its own copy, and may be far from the file that it was given."""
        if self._tagger is None:
            if self._model is None:
                raise alframe.AlframeError('The component has no model. Add it with config={"model": "m.alf"}.')
            self._tagger = alframe.load(self._model)
        return self._tagger

    @tagger.setter
    def tagger(self, tagger: "Tagger") -> None:
        self._tagger = tagger

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tagger.labels if self._tagger or (self._model and self._model.is_file()) else ()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1_000) -> Iterator[Doc]:
        tagger = self.tagger.thorough() if self._thorough else self.tagger
        for batch in minibatch(docs, batch_size):
            tagged = tagger.annotate([doc.text for doc in batch], min_confidence=self._min_confidence)
            for doc, document in zip(batch, tagged, strict=True):
                self._set(doc, document.spans)
                if tagger.facts.choosers:
                    _set_facts(doc, document)
                yield doc

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """For `nlp.evaluate` and `spacy evaluate`, under the names that spaCy's own components use."""
        if key := self._spans_key:
            return Scorer.score_spans(
                examples, f"spans_{key}", getter=lambda doc, _: doc.spans.get(key, []), allow_overlap=True
            )
        return get_ner_prf(examples) if self.tagger.task.spans else Scorer.score_token_attr(examples, "tag")

    def to_bytes(self, **_: Any) -> bytes:
        self.tagger.save(stream := io.BytesIO())
        return stream.getvalue()

    def from_bytes(self, content: bytes, **_: Any) -> Self:
        self._tagger = alframe.load(io.BytesIO(content))
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.tagger.save(Path(path, MODEL_FILE))

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        self._tagger = alframe.load(Path(path, MODEL_FILE))
        return self

    def __getstate__(self) -> dict[str, Any]:
        """For `nlp.pipe(n_process=...)`. Every plugin can restore itself from the model's file."""
        return self.__dict__ | {"_tagger": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.from_bytes(state["_tagger"])

    def _set(self, doc: Doc, mentions: Sequence["Mention"]) -> None:
        if key := self._spans_key:
            earlier = () if self._overwrite else doc.spans.get(key, ())
            doc.spans[key] = [*earlier, *self._spans(doc, mentions)]
        elif self.tagger.task.spans:
            if not self._overwrite and doc.ents:
                mentions = [mention for mention in mentions if not _is_taken(doc, mention)]
            # Of nested spans, `doc.ents` can hold only the outermost.
            spans = filter_spans(self._spans(doc, mentions))
            doc.set_ents(spans if self._overwrite else [*doc.ents, *spans])
        else:
            for span in self._spans(doc, mentions):
                for token in span:
                    if self._overwrite or not token.tag:
                        token.tag_ = span.label_

    def _spans(self, doc: Doc, mentions: Sequence["Mention"]) -> list[Span]:
        spans = [doc.char_span(*mention) for mention in mentions]
        if any(span is None for span in spans):
            if self._alignment == "split":
                _split_tokens(doc, {edge for mention in mentions for edge in mention[:2]})
            spans = [doc.char_span(*mention, alignment_mode="expand") for mention in mentions]
        for span, mention in zip(spans, mentions, strict=True):
            if mention.identifier:
                span.kb_id_ = mention.identifier
            span._.confidence = mention.confidence
        return spans


def _set_facts(doc: Doc, document: "Document") -> None:
    """As plain values, which spaCy can serialise."""
    for place, named in document.attributes.items():
        chosen = {name: {"value": fact.value, "confidence": fact.confidence} for name, fact in named.items()}
        doc.char_span(*place, alignment_mode="expand")._.attributes = chosen
    doc._.relations = [
        {"head": tuple(fact.head), "tail": tuple(fact.tail), "label": fact.name, "confidence": fact.confidence}
        for fact in document.relations
    ]


def _is_taken(doc: Doc, mention: "Mention") -> bool:
    """Whether it touches an entity. It must then not split that one's tokens, or lend it its confidence."""
    return any(token.ent_type for token in doc.char_span(*mention, alignment_mode="expand"))


def _split_tokens(doc: Doc, edges: set[int]) -> None:
    """The last part of a token takes its place in the parse, and the others depend on it."""
    starts, cuts = [token.idx for token in doc], defaultdict(list)
    for edge in sorted(edges):
        token = doc[bisect_right(starts, edge) - 1]
        if token.idx < edge < token.idx + len(token):
            cuts[token.i].append(edge - token.idx)
    with doc.retokenize() as retokenizer:
        for i, places in cuts.items():
            token, last = doc[i], len(places)
            parts = [token.text[start:end] for start, end in zip([0, *places], [*places, None], strict=True)]
            head = (token, last) if token.head == token else token.head
            retokenizer.split(token, parts, [(token, last)] * last + [head])
