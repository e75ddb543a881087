"""Sentences of a corpus as texts of their own, and the words around a place."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from alframe.text.corpus import Corpus
from alframe.text.documents import Document

CONTEXT = 30  # characters on each side of an example


class Excerpt(NamedTuple):
    """A part of a document, with its tokens and without its labels."""

    document: Document
    owner: int  # the number of the document that it is from
    origin: int  # the character at which it starts there


def excerpts(corpus: Corpus, sentences: Iterable[int]) -> list[Excerpt]:
    """Each of these sentences as it is written in its document."""
    numbers, offsets, parts = np.fromiter(sentences, np.int64), corpus.sentence_offsets, []
    owners = corpus.document_offsets.searchsorted(numbers, "right") - 1
    firsts = offsets[corpus.document_offsets[owners]]
    bounds = (offsets[numbers] - firsts).tolist(), (offsets[numbers + 1] - firsts).tolist()
    for owner, first, last in zip(owners.tolist(), *bounds, strict=True):
        whole = corpus.documents[owner]
        assert whole.tokens is not None
        tokens = whole.tokens[first:last]
        start, end = (int(tokens[0, 0]), int(tokens[-1, 1])) if len(tokens) else (0, 0)
        part = Document(whole.text[start:end], tokens=tokens - start, sentences=np.array([0, len(tokens)]))
        parts.append(Excerpt(part, owner, start))
    return parts


def context_of(text: str, start: int, end: int) -> str:
    """The range and the text around it, on one line, without the words that the edges would cut."""
    before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    before = before.split(" ", 1)[-1] if start > CONTEXT else before
    after = after.rsplit(" ", 1)[0] if end + CONTEXT < len(text) else after
    return " ".join(f"{before}{text[start:end]}{after}".split())
