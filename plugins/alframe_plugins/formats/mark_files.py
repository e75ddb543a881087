"""NAME.marks, which says what in NAME is a guess, for files that have no room to say so themselves.

Columns have none: scorers such as conlleval pair their lines with those of the true labels, so no line may be added.
"""

import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from attrs import Factory, define

from alframe import Document, InputFile, OutputFile, RangeIndex
from alframe_plugins.formats import marks
from alframe_plugins.formats.checks import BadRecord, Record, checked_ranges, typed
from alframe_plugins.formats.json_output import dumps

SUFFIX = ".marks"
BESIDE = "files written beside it to mark what is guessed or empty (keep {} with it)"
UNMARKED = "outputs whose guesses are not marked (to read them as guesses: --guesses)"
DAMAGED = "it is damaged. Write the labels again, or delete this file to take guesses as answers."
EDITED = "files read as all guesses, since they have changed since {} was written"


@define
class GuessedWords:
    """Notes where the guesses are as a file's words are written."""

    _flags: bytearray = Factory(bytearray)
    _guesser: str = ""

    def add(self, document: Document, guessed: Sequence[bool]) -> None:
        self._flags.extend(guessed)
        self._guesser = (marks.guesser(document) or "") if any(guessed) else self._guesser

    def save(self, file: OutputFile) -> None:
        """Once the file is written."""
        runs = marks.runs_of(np.frombuffer(self._flags, bool))
        check = _check(InputFile(file.path, "")) if runs and not file.is_stdout else None
        save_mark({"by": self._guesser, "guessed_words": runs, "check": check} if runs else None, file)


def save_mark(mark: Record | None, file: OutputFile) -> None:
    """With none, the file loses the marks of the one that it replaced."""
    if file.is_stdout:
        file.notes.add(UNMARKED, bool(mark and mark["by"]))
        return
    path = file.path.with_name(_name_for(file.path.name))
    if not mark:
        path.unlink(missing_ok=True)
        return
    with OutputFile(path).text() as out:
        out.write(dumps(mark) + "\n")
    file.notes.add(BESIDE.format(path.name))


def mark_file(file: InputFile) -> list[InputFile]:
    """The file's marks, if it has any."""
    return file.in_folder(_name_for(file.path.name))


def load_marks(file: InputFile) -> Record:
    with suppress(ValueError, RecursionError):
        if isinstance(held := json.loads(file.text()), dict):
            return held
    raise file.error(None, DAMAGED)


def with_guessed_words(documents: Iterable[Document], file: InputFile) -> Iterator[Document]:
    """The file's documents, which have their tokens, as its marks describe them."""
    if not (found := mark_file(file)):
        yield from documents
        return
    mark = load_marks(found[0])
    try:
        runs, name = checked_ranges(typed(mark, "guessed_words", list), sys.maxsize), typed(mark, "by", str, "")
    except BadRecord:
        raise found[0].error(None, DAMAGED) from None
    if mark.get("check") != _check(file):
        file.notes.add(EDITED.format(found[0].path.name))
        runs = [(0, sys.maxsize)]
    guessed, first = RangeIndex(runs), 0
    for document in documents:
        assert document.tokens is not None
        last = first + len(document.tokens)
        within = [(max(start, first) - first, min(end, last) - first) for start, end in guessed.touching(first, last)]
        yield marks.with_guessed_tokens(document, within, name or file.name)
        first = last


def _name_for(name: str) -> str:
    return name.removesuffix(".gz") + SUFFIX


def _check(file: InputFile) -> int:
    """A sum of the text that does not change when it is saved with other line ends or blanks."""
    check = 0
    for chunk in file.chunks():
        check = zlib.crc32("".join(chunk.split()).encode("utf-8", "replace"), check)
    return check
