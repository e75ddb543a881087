"""What one source guesses about a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Ints, offsets_of, owners, ranges
from alframe.errors import AlframeError
from alframe.text.corpus import Corpus
from alframe.text.resolver import latest_spans
from alframe.text.spans import Span, Spans
from alframe.text.splitting import laid_out
from alframe.text.statements import Statement

UNNAMED = "guesses"  # a source that gives no name


@frozen(eq=False)
class Guesses:
    """Spans, which may overlap, and the tokens that the source looked at. It says nothing about the others."""

    spans: Spans
    seen: Bools

    @classmethod
    def everywhere(cls, corpus: Corpus, spans: Spans) -> "Guesses":
        return cls(spans, np.ones(len(corpus.words), bool))

    @classmethod
    def from_tokens(cls, corpus: Corpus, sentences: Iterable[Iterable[Span] | None]) -> "Guesses":
        """From each sentence's (start, end, label) in tokens, or None for a sentence that the source has not seen."""
        sentences, offsets, found = list(sentences), corpus.sentence_offsets.tolist(), []
        if len(sentences) != len(corpus):
            raise AlframeError(
                f"There are guesses for {len(sentences):,} sentences, but the pool has {len(corpus):,}. "
                "Give a list of spans for each, or None."
            )
        for number, spans in enumerate(sentences):
            origin, size = offsets[number], offsets[number + 1] - offsets[number]
            for span in () if spans is None else spans:
                if not _is_span(span, size):
                    raise AlframeError(
                        f"The guess {span!r:.60} is not a span of sentence {number}. "
                        f"Give (start, end, label), with 0 <= start < end <= {size}."
                    )
                found.append((origin + span[0], origin + span[1], span[2]))
        seen = np.array([spans is not None for spans in sentences], bool)
        return cls(Spans.union([Spans.of(found)]), seen[corpus.sentence_of])

    @classmethod
    def from_characters(
        cls, corpus: Corpus, documents: Sequence[Sequence[Span] | None], widen: bool = True
    ) -> "Guesses":
        """From the (start, end, label) in characters of each of `corpus.documents`, or None for one not seen.

        A span that cuts a token takes all of it or, without `widen`, is left out. So is one that leaves its sentence.
        """
        places = _Places(corpus)
        seen = np.repeat([spans is not None for spans in documents], np.diff(places.token_offsets)).astype(bool)
        return cls(places.spans([spans or () for spans in documents], widen), seen)

    @classmethod
    def by_source(cls, corpus: Corpus, statements: Sequence[Sequence[Statement]] | None = None) -> dict[str, "Guesses"]:
        """The guesses among each document's statements (by default, its own), under the name of their source."""
        if statements is None and corpus.source is None:
            guessed = corpus.guessed
            return {UNNAMED: cls(corpus.spans[guessed[corpus.spans.starts]], guessed)} if guessed.any() else {}
        sources: dict[str, dict[int, list[Statement]]] = defaultdict(lambda: defaultdict(list))
        for number, of_text in enumerate(statements or (document.statements for document in corpus.documents)):
            for said in of_text:
                if said.source.is_guess:
                    sources[said.source.name or UNNAMED][number].append(said)
        if not sources:
            return {}
        places, numbers = _Places(corpus), range(len(corpus.documents))
        return {
            name: cls(
                places.spans([latest_spans(by[number]) if number in by else () for number in numbers], widen=True),
                places.touched([[*chain(*(said.ranges for said in by.get(number, ())))] for number in numbers]),
            )
            for name, by in sources.items()
        }

    def select(self, corpus: Corpus, sentences: Sequence[int] | Ints) -> "Guesses":
        """The same guesses for `corpus.select(sentences)`."""
        part = evolve(corpus, columns={}, spans=self.spans, labelled=self.seen).select(sentences)
        return Guesses(part.spans, part.labelled)

    def renamed(self, names: Mapping[str, str]) -> "Guesses":
        """With each label under its new name. Those that `names` lacks are left out."""
        kept, new = self.spans.only(list(names)), tuple(sorted(set(names.values())))
        types = np.array([new.index(name) for name in names.values()], np.int64)[kept.types]
        return Guesses(Spans.union([evolve(kept, types=types, names=new)]), self.seen)


def label_names(theirs: Iterable[str], ours: Sequence[str] | None, mapping: Mapping[str, str]) -> dict[str, str]:
    """What a source's labels are called here: as in `mapping`, or else the same, whatever the case."""
    by_case = {label.casefold(): label for label in ours or ()}
    names = {label: mapping.get(label, label) for label in theirs}
    if ours is None:
        return names
    return {
        label: name if name in ours else by_case[name.casefold()]
        for label, name in names.items()
        if name.casefold() in by_case
    }


def require_shared_label(
    source: object, theirs: Sequence[str], ours: Sequence[str] | None, mapping: Mapping[str, str]
) -> None:
    if ours is not None and not label_names(theirs, ours, mapping):
        raise AlframeError(
            f"{source} has the labels {', '.join(theirs[:20])}, and none is among {', '.join(ours)}. "
            f"Rename them, as in --map {theirs[0]}={ours[0]}."
        )


def _is_span(span: Any, size: int) -> bool:
    return (
        isinstance(span, Sequence)
        and len(span) == 3
        and all(isinstance(edge, int | np.integer) for edge in span[:2])
        and isinstance(span[2], str)
        and 0 <= span[0] < span[1] <= size
    )


class _Places:
    """From ranges of characters to ranges of tokens, with all documents laid end to end."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self.token_offsets = corpus, corpus.sentence_offsets[corpus.document_offsets]
        self._origins = offsets_of([len(document.text) for document in corpus.documents])
        self._starts, self._ends = laid_out([np.asarray(text.tokens) for text in corpus.documents], self._origins)[0].T

    def spans(self, documents: Sequence[Sequence[Span]], widen: bool) -> Spans:
        characters, (starts, ends) = self._ranges(documents)
        kept = np.flatnonzero(starts < ends)
        kept = kept[self._corpus.sentence_of[starts[kept]] == self._corpus.sentence_of[ends[kept] - 1]]
        if not widen:
            cuts = (self._starts[starts[kept]] < characters[0, kept]) | (
                self._ends[ends[kept] - 1] > characters[1, kept]
            )
            kept = kept[~cuts]
        labels = [span[2] for spans in documents for span in spans]
        triples = zip(starts[kept].tolist(), ends[kept].tolist(), (labels[i] for i in kept.tolist()), strict=True)
        return Spans.union([Spans.of(list(triples))])

    def touched(self, documents: Sequence[Sequence[tuple[int, int]]]) -> Bools:
        starts, ends = self._ranges(documents)[1]
        touched = np.zeros(len(self._starts), bool)
        touched[ranges(starts, np.maximum(starts, ends))] = True
        return touched

    def _ranges(self, documents: Sequence[Sequence[Sequence[Any]]]) -> tuple[Ints, tuple[Ints, Ints]]:
        places, offsets = laid_out(documents, self._origins)
        characters = places.T.clip(self._origins[owners(offsets)], self._origins[owners(offsets) + 1])
        return characters, (self._ends.searchsorted(characters[0], "right"), self._starts.searchsorted(characters[1]))
