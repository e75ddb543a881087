"""Reads files of another tool's predictions, and lays them over the texts that they are about."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve

from alframe.arrays import Ints
from alframe.errors import AlframeError
from alframe.files.finding import Paths, listed
from alframe.files.reading import read_documents
from alframe.files.streams import plain_name
from alframe.framework.interfaces import Task
from alframe.notes import Notes
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.guesses import Guesses, label_names
from alframe.text.ranges import merge_ranges
from alframe.text.splitting import Splitter
from alframe.text.statements import Mention, Source, Statement

Place = tuple[int, int]  # a document's number, and how many characters other than white space come before the place


def read_guesses(
    files: Paths,
    documents: Sequence[Document],
    task: str | Task = "ner",
    labels: Sequence[str] | None = None,
    mapping: Mapping[str, str] | None = None,
    **reading: Any,
) -> list[Document]:
    """The `documents` with the files' guesses among their statements, then the files' other texts with theirs.

    Each file is a source, and all its labels are guesses. If it marks some as guesses, it gives those alone.
    """
    texts, names = _Texts(documents), set[str]()
    for path in listed(files):
        found = list(read_documents(path, task, **reading))
        name = plain_name(Path(path).name).stem
        name = str(path) if name in names else name
        names.add(name)
        for document in _as_guesses(found, path, name, labels, mapping or {}):
            texts.add(document)
    return texts.documents()


def guesses_for(
    files: Paths,
    pool: Corpus,
    task: str | Task = "ner",
    labels: Sequence[str] | None = None,
    mapping: Mapping[str, str] | None = None,
    **reading: Any,
) -> dict[str, Guesses]:
    """The files' guesses about the texts of a pool, as `Loop` takes them."""
    bare = [evolve(document, spans=(), labelled=(), statements=()) for document in pool.documents]
    documents, notes = read_guesses(files, bare, task, labels, mapping, **reading), Notes()
    guesses = Guesses.by_source(pool, [document.statements for document in documents[: len(bare)]])
    if listed(files) and not guesses:
        raise AlframeError(f"{listed(files)[0]} has none of the pool's texts. Give guesses about the same texts.")
    notes.add("texts with guesses left out because they are not in the pool", len(documents) - len(bare))
    notes.report()
    return guesses


def _as_guesses(
    documents: list[Document], path: object, name: str, labels: Sequence[str] | None, mapping: Mapping[str, str]
) -> Iterator[Document]:
    marked = {said.source for document in documents for said in document.statements if said.source.is_guess}
    chosen = [[said for said in document.said() if said.source in marked or not marked] for document in documents]
    theirs = sorted({span[2] for own in chosen for said in own for span in said.spans})
    names, notes = label_names(theirs, labels, mapping), Notes()
    if not theirs:
        raise AlframeError(f"{path} has no spans, and so no guesses. For text alone, give it without --guesses.")
    if not names:
        raise AlframeError(
            f"{path} has the labels {', '.join(theirs[:20])}, and none is among {', '.join(labels or ())}. "
            f"Rename them, as in --map {theirs[0]}={(labels or theirs)[0]}."
        )
    for document, own in zip(documents, chosen, strict=True):
        statements = []
        for said in own:
            source = Source(f"{name}: {said.source.name}" if len(marked) > 1 else name, "guess")
            spans = [
                Mention(*span[:2], names[span[2]], getattr(span, "confidence", None), source)
                for span in said.spans
                if span[2] in names
            ]
            for span in said.spans:
                notes.add(f"guesses left out for their label {span[2]!r} (see --map)", span[2] not in names)
            statements.append(Statement(source, merge_ranges([*said.ranges, *spans]), spans))
        yield evolve(document, spans=(), labelled=(), statements=statements)
    notes.report(path)


class _Texts:
    """Finds a text, or else each of its sentences, among others. White space is ignored: tools differ in it."""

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
            self._documents.append(evolve(document, statements=()))
            self._added[len(self._documents) - 1] += document.statements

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

        for said in document.statements:
            if ranges := merge_ranges(place[1:] for place in moved(said.ranges)):
                spans = [said.spans[i].moved(start, end) for i, start, end in moved(said.spans)]
                self._added[number].append(Statement(said.source, ranges, spans))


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
