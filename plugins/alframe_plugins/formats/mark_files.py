"""NAME.marks, which says which words of NAME are guesses, for files that have no room to say so themselves.

Scorers such as conlleval pair a file's lines with those of the true labels, so not even a comment may be added.
"""

import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence

from attrs import Factory, define

from alframe import Document, InputFile, OutputFile, RangeIndex
from alframe_plugins.formats import marks
from alframe_plugins.formats.checks import at_line, checked_ranges, typed
from alframe_plugins.formats.json_output import dumps

SUFFIX = ".marks"
BESIDE = "words with guesses, which {} marks as such (keep the two files together)"
UNMARKED = "words with guesses, which nothing marks as such on stdout (to read them as guesses: --guesses)"
EDITED = "files read as all guesses, since they have changed since {} was written"


@define
class GuessedWords:
    """Notes where the guesses are as a file's words are written."""

    _runs: list[list[int]] = Factory(list)
    _count: int = 0
    _guesser: str = ""

    def add(self, document: Document, guessed: Sequence[bool]) -> None:
        for start, end in marks.runs_of(guessed) if any(guessed) else ():
            if self._runs and self._runs[-1][1] == self._count + start:
                self._runs[-1][1] = self._count + end
            else:
                self._runs.append([self._count + start, self._count + end])
            self._guesser = marks.guesser(document) or ""
        self._count += len(guessed)

    def save(self, file: OutputFile) -> None:
        """Once the file is written. A file with no guesses loses the marks of the one that it replaced."""
        count = sum(end - start for start, end in self._runs)
        if file.is_stdout:
            file.notes.add(UNMARKED, count)
            return
        path = file.path.with_name(_name_for(file.path.name))
        if not count:
            path.unlink(missing_ok=True)
            return
        mark = {"by": self._guesser, "guessed_words": self._runs, "check": _check(InputFile(file.path, ""))}
        with OutputFile(path).text() as out:
            out.write(dumps(mark) + "\n")
        file.notes.add(BESIDE.format(path.name), count)


def mark_file(file: InputFile) -> list[InputFile]:
    """The file's marks, if it has any."""
    return file.in_folder(_name_for(file.path.name))


def marked(documents: Iterable[Document], file: InputFile) -> Iterator[Document]:
    """The file's documents, which have their tokens, as its marks describe them."""
    if not (found := mark_file(file)):
        yield from documents
        return
    mark = marks.load(found[0])
    with at_line(found[0], None):
        runs, name = checked_ranges(typed(mark, "guessed_words", list), sys.maxsize), typed(mark, "by", str, "")
    if mark.get("check") != _check(file):
        file.notes.add(EDITED.format(found[0].path.name))
        runs = [(0, sys.maxsize)]
    guessed, first = RangeIndex(runs), 0
    for document in documents:
        assert document.tokens is not None
        last = first + len(document.tokens)
        own = [(max(start, first) - first, min(end, last) - first) for start, end in guessed.touching(first, last)]
        yield marks.with_guessed_tokens(document, own, name or file.name)
        first = last


def _name_for(name: str) -> str:
    return name.removesuffix(".gz") + SUFFIX


def _check(file: InputFile) -> int:
    """A sum of the text that does not change when it is saved with other line ends or blanks."""
    check = 0
    for chunk in file.chunks():
        check = zlib.crc32("".join(chunk.split()).encode("utf-8", "replace"), check)
    return check
