"""Other taggers: alframe's own, and spaCy's."""

from typing import Any

import alframe
from alframe import AlframeError, Corpus, Guesses, Span, excerpts, missing_extra


class SavedTagger:
    """The spans of an alframe model. `model` is its file."""

    def __init__(self, model: str, registry: alframe.Registry | None = None) -> None:
        self._tagger = alframe.load(model, registry)
        self.labels = list(self._tagger.labels)

    def guess(self, corpus: Corpus) -> Guesses:
        return Guesses.from_characters(corpus, [one.spans for one in self._tagger.annotate(corpus.documents)])


class SpacyPipeline:
    """What a spaCy pipeline finds. `model` is its package or folder.

    It gives entities and the span categoriser's spans or, by `task`, noun chunks (as NP) or parts of speech.
    """

    def __init__(self, model: str, task: str = "ner") -> None:
        try:
            import spacy
        except ImportError:
            raise missing_extra("A spaCy pipeline", "spacy") from None
        try:
            self._pipeline = spacy.load(model)
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split())[:200].rstrip(".")
            raise AlframeError(f"spaCy could not load {model!r}: {cause}. Check that it is installed.") from error
        self._task = task

    def guess(self, corpus: Corpus) -> Guesses:
        parts = excerpts(corpus, range(len(corpus)))
        found: list[list[Span]] = [[] for _ in corpus.documents]
        for part, parsed in zip(parts, self._pipeline.pipe(part.document.text for part in parts), strict=True):
            found[part.owner] += [
                (part.origin + span.start_char, part.origin + span.end_char, span.label_)
                for span in self._spans(parsed)
            ]
        return Guesses.from_characters(corpus, found)

    def _spans(self, parsed: Any) -> list[Any]:
        if self._task == "chunk":
            return list(parsed.noun_chunks)
        if self._task == "pos":
            return [parsed.char_span(word.idx, word.idx + len(word), word.pos_) for word in parsed if word.pos_]
        return [*parsed.ents, *parsed.spans.get("sc", ())]
