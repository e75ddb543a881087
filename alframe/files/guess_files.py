"""Reads files of another tool's predictions, and lays them over the texts that they are about."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve

from alframe.errors import AlframeError
from alframe.files.finding import Paths, listed
from alframe.files.reading import read_documents
from alframe.files.streams import plain_name
from alframe.framework.interfaces import Task
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.facts import carried
from alframe.text.guesses import Guesses, label_names, require_shared_label
from alframe.text.notes import Notes
from alframe.text.overlay import Overlay
from alframe.text.ranges import merge_ranges
from alframe.text.statements import Mention, Source, Statement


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
    texts, names = Overlay(documents), set[str]()
    for path in listed(files):
        found = list(read_documents(path, task, expect_guesses=True, **reading))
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
    theirs = sorted({span[2] for some in chosen for said in some for span in said.spans})
    names, notes = label_names(theirs, labels, mapping), Notes()
    if not theirs:
        raise AlframeError(f"{path} has no spans, and so no guesses. For text alone, give it without --guesses.")
    require_shared_label(path, theirs, labels, mapping)
    for document, some in zip(documents, chosen, strict=True):
        statements = []
        for said in some:
            source = Source(f"{name}: {said.source.name}" if len(marked) > 1 else name, "guess")
            spans = [
                Mention(*span[:2], names[span[2]], getattr(span, "confidence", None), source)
                for span in said.spans
                if span[2] in names
            ]
            for span in said.spans:
                notes.add(f"guesses left out for their label {span[2]!r} (see --map)", span[2] not in names)
            statements.append(Statement(source, merge_ranges([*said.ranges, *spans]), spans))
        facts = carried(document.facts, lambda span: (*span[:2], names[span[2]]) if span[2] in names else None)
        guessed = [fact._replace(source=Source(name, "guess")) for fact in facts]
        yield evolve(document, spans=(), labelled=(), statements=statements, facts=guessed)
    notes.report(path)
