"""A document's tokens and sentences, for the formats that have them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import evolve

from alframe import Corpus, Document, Notes, Splitter, batches


def split(documents: Iterable[Document], nested: bool = False) -> Iterator[Document]:
    """The same documents with tokens, which are cut where a span starts or ends inside one."""
    for batch in batches(documents):
        yield from Corpus.from_documents(batch, Splitter(), Notes(), nested).documents


def with_tokens(document: Document, places: Any, sentence_starts: Sequence[int]) -> Document:
    """The document with tokens at these places, and with sentences that start at these characters."""
    tokens = np.array(places, np.int64).reshape(-1, 2)
    firsts = np.union1d(tokens[:, 0].searchsorted(sentence_starts), [0, len(tokens)])
    return evolve(document, tokens=tokens, sentences=firsts)


def by_sentence(document: Document) -> list[list[list[int]]]:
    """For each sentence, each token's start and end."""
    places = np.asarray(document.tokens).tolist()
    return [places[first:last] for first, last in pairwise(np.asarray(document.sentences).tolist())]


def sentence_ranges(document: Document) -> list[tuple[int, int]]:
    tokens, firsts = np.asarray(document.tokens), np.asarray(document.sentences)
    return list(zip(tokens[firsts[:-1], 0].tolist(), tokens[firsts[1:] - 1, 1].tolist(), strict=True))
