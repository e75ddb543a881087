"""A corpus as flat arrays."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import Any, TypeVar

import numpy as np
from attrs import Factory, evolve, field, frozen

from alframe._native.keys import KeyIndex
from alframe._native.words import number_words
from alframe.arrays import Bools, Ints, offsets_of, owners, ranges
from alframe.errors import AlframeError
from alframe.limits import MAX_SENTENCE_WORDS
from alframe.text.alignment import align, checked_documents, place
from alframe.text.documents import Document, join_tokens
from alframe.text.notes import Notes
from alframe.text.spans import Spans
from alframe.text.splitting import Splitter
from alframe.text.statements import Source

T = TypeVar("T")


@frozen(eq=False, slots=False, repr=False)
class Corpus:
    """Tokens as numbers in one array, with sentence and document offsets, and any labels that came with them."""

    vocabulary: list[str]
    words: Ints  # for each token, its place in `vocabulary`
    sentence_offsets: Ints  # the first token of each sentence, then the number of tokens
    document_offsets: Ints  # the first sentence of each document, then the number of sentences
    columns: Mapping[str, Sequence[str]] = Factory(dict)  # a further value for each token, such as "pos"
    spans: Spans = Factory(lambda: Spans.of([]))
    labelled: Bools = field()  # the tokens that `spans` speaks for; the others are unknown
    source: Sequence[Document] | None = None
    guessed: Bools = field()  # of the labelled tokens, those that only a guess speaks for
    split_by: Splitter | None = None  # None if its tokens were given
    rests: Bools | None = None  # where words were cut for a rule's matches, the pieces that are no part of one

    @guessed.default
    @labelled.default
    def _nothing_labelled(self) -> Bools:
        return np.zeros(len(self.words), bool)

    @classmethod
    def from_tokens(
        cls,
        sentences: Iterable[Sequence[str]],
        documents: Iterable[Hashable] | None = None,
        columns: Mapping[str, Iterable[Sequence[str]]] | None = None,
    ) -> "Corpus":
        """`documents` has an id for each sentence, or is None for one running text. A column is shaped as the text."""
        sentences = list(sentences)
        try:
            vocabulary, words, offsets = number_words(sentences)
        except TypeError:
            raise AlframeError(
                "Each sentence must be a list of strings, as in [['Mira', 'left']]. For raw text, use alframe.read."
            ) from None
        _check_lengths(offsets)
        sizes = [len(sentences)] if documents is None else [len(list(run)) for _, run in groupby(documents)]
        if sum(sizes) != len(sentences):
            raise AlframeError(f"There are {len(sentences)} sentences but {sum(sizes)} document ids. Give one each.")
        flat = {name: list(chain.from_iterable(values)) for name, values in (columns or {}).items()}
        for name, values in flat.items():
            if len(values) != len(words):
                raise AlframeError(f"Column {name!r} has {len(values)} values for {len(words)} tokens. Give one each.")
        return cls(vocabulary, words, offsets, offsets_of(sizes), flat)

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Document],
        splitter: Splitter | None = None,
        notes: Notes | None = None,
        nested: bool = False,
    ) -> "Corpus":
        """Splits texts that have no tokens, and any token that a span cuts.

        Unless it is given, the splitter imitates any tokens that the documents have, and learns from their spans.
        Of overlapping spans the longest stays, unless `nested`. Spans that are left out are counted in `notes`, or else
        logged. `documents` still holds them all.
        """
        logged, documents = Notes(), checked_documents(documents)
        if splitter is None and any(document.tokens is None for document in documents):
            splitter = learned_splitter(documents)
        aligned = align(documents, splitter or Splitter(), logged if notes is None else notes, nested)
        logged.report()
        _check_lengths(aligned.sentence_offsets)
        source = aligned.documents
        vocabulary, words, _ = number_words([document.words() for document in source])
        with_words = [document.columns for document in source if len(document.text)]
        shared = [name for name in (with_words[0] if with_words else ()) if all(name in has for has in with_words)]
        columns = {
            name: list(chain.from_iterable(has[name] for has in with_words))
            for name in shared
            if not name.startswith("_")
        }
        offsets = aligned.sentence_offsets, aligned.document_offsets
        labels = aligned.spans, aligned.labelled
        return cls(vocabulary, words, *offsets, columns, *labels, source, aligned.guessed, splitter)

    def to_documents(self, spans: Spans, labelled: Bools | None = None, source: Source | None = None) -> list[Document]:
        """The documents with these spans, not their own, which speak for the `labelled` tokens (by default, all)."""
        labelled = np.ones(len(self.words), bool) if labelled is None else labelled
        return place(self.documents, self.sentence_offsets[self.document_offsets], spans, labelled, source)

    def __len__(self) -> int:
        """The number of sentences."""
        return len(self.sentence_offsets) - 1

    def __repr__(self) -> str:
        return f"<Corpus: {len(self.document_offsets) - 1} documents, {len(self)} sentences, {len(self.words)} words>"

    @cached_property
    def sentence_of(self) -> Ints:
        """For each token, the number of its sentence."""
        return owners(self.sentence_offsets)

    @cached_property
    def documents(self) -> Sequence[Document]:
        """Each document's text and its tokens' character offsets. Without a source, tokens are joined by spaces."""
        if self.source is not None:
            return self.source
        bounds = pairwise(self.document_offsets.tolist())
        return [join_tokens([self.tokens(i) for i in range(first, last)]) for first, last in bounds]

    @cached_property
    def splitter(self) -> Splitter:
        """Splits raw text as these tokens were split."""
        return self.split_by or Splitter.like(self.vocabulary, self.words)

    def tokens(self, sentence: int) -> list[str]:
        start, end = self.sentence_offsets[sentence : sentence + 2]
        return [self.vocabulary[word] for word in self.words[start:end].tolist()]

    def by_sentence(self, values: list[T]) -> list[list[T]]:
        """A value for each token, cut into sentences."""
        return [values[start:end] for start, end in pairwise(self.sentence_offsets.tolist())]

    def positions(self, sentences: Ints) -> Ints:
        """Where the tokens of these sentences lie in the flat array."""
        return ranges(self.sentence_offsets[sentences], self.sentence_offsets[sentences + 1])

    def unlabelled(self) -> "Corpus":
        """The same tokens, with no trace of their labels."""
        return self.respelled(self.vocabulary, self.words)

    def respelled(self, vocabulary: list[str], words: Ints) -> "Corpus":
        """Other words in the same sentences, with no labels."""
        return Corpus(vocabulary, words, self.sentence_offsets, self.document_offsets, self.columns)

    def only_tokens(self, tokens: Ints) -> "Corpus":
        """The tokens at these rising positions, with a vocabulary of their own and no labels."""
        used = KeyIndex()
        words = used.add(self.words[tokens])
        offsets = np.unique(tokens.searchsorted(self.sentence_offsets))
        documents = np.unique(offsets.searchsorted(tokens.searchsorted(self.sentence_offsets[self.document_offsets])))
        columns = {name: [values[i] for i in tokens.tolist()] for name, values in self.columns.items()}
        return Corpus([self.vocabulary[word] for word in used.keys().tolist()], words, offsets, documents, columns)

    def select(self, sentences: Sequence[int] | Ints) -> "Corpus":
        """These sentences, in corpus order, with their labels and the same vocabulary but not the source text."""
        chosen: Any = np.unique(np.asarray(sentences, np.int64))
        tokens = self.positions(chosen)
        documents = self.document_offsets.searchsorted(chosen, "right")
        spans = self.spans[np.isin(self.spans.starts, tokens)] if len(self.spans) else self.spans
        starts = tokens.searchsorted(spans.starts)
        return Corpus(
            self.vocabulary,
            self.words[tokens],
            offsets_of(np.diff(self.sentence_offsets)[chosen]),
            offsets_of(np.unique(documents, return_counts=True)[1]),
            {name: [values[i] for i in tokens.tolist()] for name, values in self.columns.items()},
            evolve(spans, starts=starts, ends=starts + spans.ends - spans.starts, characters=None),
            self.labelled[tokens],
            guessed=self.guessed[tokens],
            split_by=self.split_by,
        )


def learned_splitter(documents: Sequence[Document]) -> Splitter:
    """One that imitates any tokens that the documents have, and has learned from their spans."""
    return Splitter.like(*number_words([document.words() for document in documents])[:2]).taught(documents)


def _check_lengths(sentence_offsets: Ints) -> None:
    lengths = np.diff(sentence_offsets)
    if lengths.max(initial=0) > MAX_SENTENCE_WORDS:
        raise AlframeError(
            f"Sentence {lengths.argmax() + 1} has {lengths.max():,} words, over the limit of "
            f"{MAX_SENTENCE_WORDS:,}. Split it into sentences."
        )
