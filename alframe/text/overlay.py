"""Lays what one file says over the same texts as another file holds them."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import evolve

from alframe.arrays import Ints
from alframe.text.documents import Document
from alframe.text.ranges import merge_ranges
from alframe.text.splitting import Splitter
from alframe.text.statements import Statement

Place = tuple[int, int]  # a document's number, and how many characters other than white space come before the place


class Overlay:
    """Finds a text, or else each of its sentences, among the given ones. White space is ignored: tools differ in it."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = list(documents)
        self._added: dict[int, list[Statement]] = defaultdict(list)
        self._wholes: dict[str, deque[Place]] = defaultdict(deque)
        self._sentences: dict[str, deque[Place]] | None = None
        self._given = len(documents)
        self._shown: dict[int, Ints] = {}
        for number, document in enumerate(documents):
            self._wholes[_squeezed(document.text)].append((number, 0))

    def add(self, document: Document) -> None:
        """Lay its statements over the same text or, if there is none, keep it as a further document."""
        shown, key = _shown(document.text), _squeezed(document.text)
        if key in self._wholes:
            self._lay(document, shown, (0, len(shown)), self._wholes[key])
            return
        parts = [((0, len(key)), key), *_sentences(document, shown)] if self._given else []
        found = [(part, places) for part, words in parts if (places := self._by_sentence().get(words))]
        # A sentence or two in common, such as a heading, do not make it one of the same texts.
        if 2 * sum(end - start for (start, end), _ in found) > len(key):
            for part, places in found[:1] if found[0][0] == (0, len(key)) else found:
                self._lay(document, shown, part, places)
        elif key:
            self._wholes[key].append((len(self._documents), 0))
            self._documents.append(evolve(document, spans=(), labelled=(), statements=()))
            self._added[len(self._documents) - 1] += document.said()

    def documents(self) -> list[Document]:
        return [
            document.saying([*document.said(), *self._added[number]]) if self._added.get(number) else document
            for number, document in enumerate(self._documents)
        ]

    def _by_sentence(self) -> dict[str, deque[Place]]:
        if self._sentences is None:
            self._sentences = defaultdict(deque)
            for number, document in enumerate(self._documents[: self._given]):
                for (start, _), words in _sentences(document, self._shown_of(number)):
                    self._sentences[words].append((number, start))
        return self._sentences

    def _shown_of(self, number: int) -> Ints:
        if number not in self._shown:
            self._shown[number] = _shown(self._documents[number].text)
        return self._shown[number]

    def _lay(self, document: Document, shown: Ints, part: tuple[int, int], places: deque[Place]) -> None:
        """Copy what is said of a part of the document to a place with the same text. Copies take turns."""
        number, origin = places[0]
        places.rotate(-1)
        theirs = self._shown_of(number)[origin:]

        def moved(ranges: Sequence[Sequence[Any]]) -> Iterator[tuple[int, int, int]]:
            edges = shown.searchsorted(np.array([place[:2] for place in ranges], np.int64).reshape(-1, 2))
            edges = edges.clip(*part) - part[0]
            kept = np.flatnonzero(edges[:, 0] < edges[:, 1])
            starts, ends = theirs[edges[kept, 0]].tolist(), (theirs[edges[kept, 1] - 1] + 1).tolist()
            return zip(kept.tolist(), starts, ends, strict=True)

        for said in document.said():
            if ranges := merge_ranges(place[1:] for place in moved(said.ranges)):
                spans = [said.spans[i].moved(start, end) for i, start, end in moved(said.spans)]
                self._added[number].append(Statement(said.source, ranges, spans, said.labels))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _shown(text: str) -> Ints:
    """Where the characters other than white space lie."""
    return np.flatnonzero(~np.strings.isspace(np.frombuffer(text.encode("utf-32-le", "replace"), "<U1")))


def _sentences(document: Document, shown: Ints) -> Iterator[tuple[tuple[int, int], str]]:
    """Each sentence's range among the characters that are shown, and those characters."""
    if document.tokens is None or document.sentences is None:
        tokens, sentences = Splitter().split(document.text)
    else:
        tokens, sentences = document.tokens, document.sentences
    firsts = sentences[sentences < len(tokens)]
    text, edges = _squeezed(document.text), np.unique([0, *shown.searchsorted(tokens[firsts, 0]), len(shown)])
    return (((start, end), text[start:end]) for start, end in pairwise(edges.tolist()))
