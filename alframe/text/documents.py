"""Texts as files hold them: characters, and spans that may nest or overlap."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from attrs import Factory, evolve, frozen

from alframe.arrays import Ints, offsets_of
from alframe.text.statements import Mention, Source, Statement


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
    # Who said what, where that is known. `spans` and `labelled` show what it adds up to, guesses included.
    statements: Sequence[Statement] = ()

    @property
    def is_labelled(self) -> bool:
        """Whether all of the text is labelled."""
        edges = [0, *chain.from_iterable(merge_ranges(self.labelled)), len(self.text)]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return bool(self.labelled) and not any(self.text[start:end].strip() for start, end in gaps)

    def only(self, labels: Collection[str]) -> "Document":
        """The same document with the spans of these labels alone."""
        statements = [evolve(said, spans=_of_labels(said.spans, labels)) for said in self.statements]
        return evolve(self, spans=_of_labels(self.spans, labels), statements=statements)

    def said(self) -> Sequence[Statement]:
        """The statements. Labels that name no source are those of an anonymous file."""
        if self.statements or not (self.labelled or self.spans):
            return self.statements
        return [Statement(Source(), self.labelled, self.spans)]

    def saying(self, statements: Sequence[Statement]) -> "Document":
        """The same text with these statements in place of its own, and the spans that they add up to."""
        answers = [said for said in statements if not said.source.is_guess]
        known = merge_ranges(chain.from_iterable([*said.ranges, *said.spans] for said in answers))
        guesses = [span for said in statements if said.source.is_guess for span in said.spans]
        spans = [span for said in answers for span in said.spans]
        spans += [span for span in guesses if not any(start < span[1] and span[0] < end for start, end in known)]
        labelled = merge_ranges(chain.from_iterable(said.ranges for said in statements))
        return evolve(self, spans=sorted(set(spans)), labelled=labelled, statements=statements)

    def answered(self) -> "Document":
        """The same document without its guesses."""
        answers = [said for said in self.statements if not said.source.is_guess]
        return self if len(answers) == len(self.statements) else self.saying(answers)

    @property
    def guessed(self) -> list[tuple[int, int]]:
        """The ranges that only a guess speaks for."""
        if (answered := self.answered()) is self:
            return []
        return subtract_ranges([*self.labelled, *self.spans], [*answered.labelled, *answered.spans])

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


def subtract_ranges(ranges: Iterable[Sequence[Any]], holes: Iterable[Sequence[Any]]) -> list[tuple[int, int]]:
    """The positions of `ranges` that are in none of the `holes`."""
    left, ahead = [], merge_ranges(holes)[::-1]
    for start, end in merge_ranges(ranges):
        while ahead and ahead[-1][0] < end:
            if start < ahead[-1][0]:
                left.append((start, ahead[-1][0]))
            start = max(start, ahead[-1][1])
            if start > end:
                break
            ahead.pop()
        if start < end:
            left.append((start, end))
    return left


def _of_labels(spans: Sequence[Mention], labels: Collection[str]) -> list[Mention]:
    return [span for span in spans if span[2] in labels]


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
