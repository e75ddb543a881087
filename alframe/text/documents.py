"""Texts as files hold them: characters, and spans that may nest or overlap."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from attrs import Factory, evolve, frozen

from alframe.arrays import Ints, offsets_of


class Mention(NamedTuple):
    """A labelled, half-open range of code points."""

    start: int
    end: int
    label: str


@frozen(eq=False)
class Document:
    """One text. Outside the `labelled` character ranges its labels are unknown, which is not "no entities"."""

    text: str
    spans: Sequence[Mention] = ()
    labelled: Sequence[tuple[int, int]] = ()
    meta: dict[str, Any] = Factory(dict)
    tokens: Ints | None = None  # a row a token: its start and end in `text`; None until the text is split
    sentences: Ints | None = None  # the first token of each sentence, then the number of tokens
    # A further value for each token, such as "pos". A name that starts with "_" is hidden from models.
    columns: Mapping[str, Sequence[str]] = Factory(dict)

    @property
    def is_labelled(self) -> bool:
        """Whether all of the text is labelled."""
        edges = [0, *chain.from_iterable(merge_ranges(self.labelled)), len(self.text)]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return bool(self.labelled) and not any(self.text[start:end].strip() for start, end in gaps)

    def only(self, labels: Collection[str]) -> "Document":
        """The same document with the spans of these labels alone."""
        return evolve(self, spans=[span for span in self.spans if span[2] in labels])

    def words(self) -> list[str]:
        """The text of each token; none until the text is split."""
        text = self.text
        return (
            [] if self.tokens is None else [text[start:end] for start, end in zip(*self.tokens.T.tolist(), strict=True)]
        )


def join_tokens(sentences: Sequence[Sequence[str]]) -> Document:
    """The unlabelled document that has a space between these tokens and a line for each sentence."""
    lengths = np.fromiter(map(len, chain.from_iterable(sentences)), np.int64)
    tokens = np.empty((len(lengths), 2), np.int64)
    tokens[:, 1] = (lengths + 1).cumsum() - 1
    tokens[:, 0] = tokens[:, 1] - lengths
    text = "\n".join(map(" ".join, filter(None, sentences)))
    return Document(text, tokens=tokens, sentences=offsets_of(list(map(len, sentences))))


def merge_ranges(ranges: Iterable[Sequence[Any]]) -> list[tuple[int, int]]:
    """The same positions as ranges that are in order and do not touch."""
    merged: list[tuple[int, int]] = []
    for start, end, *_ in sorted(map(tuple, ranges)):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def batches(documents: Iterable[Document], characters: int = 250_000) -> Iterator[list[Document]]:
    """The documents in order, in lists that are worth the cost of array operations and still fit in memory."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 50  # so that empty documents fill a batch too
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
