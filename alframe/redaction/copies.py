"""The files that redaction writes: plain text, tables and JSON Lines, and nothing that could hide a word."""

import codecs
import csv
import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import IO, Any, NamedTuple

from alframe.errors import AlframeError
from alframe.files.reading import Paths, read_documents
from alframe.files.streams import STDOUT, InputFile, inert
from alframe.framework.interfaces import Task
from alframe.redaction.letters import GAP
from alframe.text.documents import Document

TEXT, RECORDS = (".txt", ".text", ".md"), (".jsonl", ".ndjson", ".json")
SHEETS, TABBED = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (".tsv", ".tab", ".txt")
_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
Row = tuple[Document, Sequence[Any]]  # a document, and what its copy has for each column
Between = Callable[[int, int], str]  # a range of the joined texts, without its names


class Copy(NamedTuple):
    """A file to write, for the documents of one that was read."""

    source: str
    name: str
    suffix: str
    keep: tuple[str, ...] = ()  # the columns or fields that are copied
    texts: tuple[str, ...] = ()  # those that are redacted. Plain text has none.
    has_mark: bool = False  # of the byte order, without which Excel does not take a table for UTF-8

    @classmethod
    def of(cls, file: InputFile, document: Document, keep: Sequence[str]) -> "Copy":
        source = str(file.path)
        if not (document.cells or file.suffix in (".csv", ".parquet", *SHEETS, *RECORDS)):
            suffix = file.suffix if file.suffix in TEXT else ".txt"
            return cls(source, file.name.removesuffix(suffix), suffix)
        if file.suffix in RECORDS:  # each has text fields of its own
            return cls(source, file.name.removesuffix(".jsonl"), ".jsonl", tuple(keep), ("text",))
        suffix, texts = ".tsv" if file.suffix in TABBED else ".csv", text_fields(document)
        kept = tuple(name for name in keep if name not in texts)
        has_mark = file.suffix in SHEETS or file.magic.startswith(codecs.BOM_UTF8)
        return cls(source, file.name.removesuffix(suffix), suffix, kept, texts, has_mark)

    def kept(self, document: Document) -> list[str]:
        """The fields to copy, as text in which to look for names."""
        values = (document.meta.get(name, "") for name in self.keep)
        return [value if isinstance(value, str) else _json(value) for value in values]

    def cells(self, document: Document, between: Between, origin: int) -> list[Any]:
        """A row of the copy. The document's text begins at `origin`, and what is `kept` follows it."""
        cells: list[Any] = []
        at = origin + len(document.text) + len(GAP)
        for name, text in zip(self.keep, self.kept(document), strict=True):
            cell = between(at, at + len(text))
            cells.append(document.meta.get(name) if cell == text else _as_given(cell, document.meta[name]))
            at += len(text) + len(GAP)
        for _, length in document.cells or [("", len(document.text))]:
            cells.append(between(origin, origin + length))
            origin += length and length + len(GAP)
        return cells

    def write(self, rows: Iterable[Row], path: Path) -> None:
        with path.open("w", encoding="utf-8", errors="replace", newline="") as out:
            if not self.texts:
                _write_text(rows, out)
            elif self.suffix == ".jsonl":
                records = (zip(self.keep + text_fields(document), cells, strict=True) for document, cells in rows)
                out.writelines(_json(dict(record)) + "\n" for record in records)
            else:
                out.write("\ufeff" * self.has_mark)
                table = csv.writer(out, delimiter="\t" if self.suffix == ".tsv" else ",")
                table.writerow(map(_cell, self.keep + self.texts))
                table.writerows(map(_cell, cells) for _, cells in rows)


def text_fields(document: Document) -> tuple[str, ...]:
    return tuple(name for name, _ in document.cells) or ("text",)


def read_files(paths: Paths, task: str | Task = "ner", **options: Any) -> Iterator[tuple[InputFile, Document]]:
    """`read_documents`, with each one's file."""
    latest = deque[InputFile](maxlen=1)
    return ((latest[0], document) for document in read_documents(paths, task, on_file=latest.append, **options))


def _as_given(cell: str, value: object) -> object:
    """A list stays a list, unless a placeholder stands for a number in it."""
    try:
        return cell if isinstance(value, str) else json.loads(cell)
    except ValueError:
        return cell


def _cell(value: object) -> object:
    return inert(value) if isinstance(value, str) else value


def _write_text(rows: Iterable[Row], out: IO[str]) -> None:
    gap = ""
    for document, (text,) in rows:
        out.write(text if document.meta.get("offset") else gap + text)  # a long file comes in parts
        gap = "\n\n" if "\n" in text else "\n"


def check_places(folder: Path, key: Path | None, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, to mix the copies with anything that must not be shared."""
    if str(folder) == STDOUT or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise AlframeError(f"{folder} is not a new or empty folder. The copies need one to themselves: name another.")
    for source in inputs:
        if folder.resolve().is_relative_to(source.resolve()):
            raise AlframeError(f"{folder} lies inside {source}, among the private texts. Name a folder outside it.")
    if key and key.resolve().is_relative_to(folder.resolve()):
        raise AlframeError(f"{key} would be shared with the copies. Keep the real names outside {folder}.")
    if key and os.path.lexists(key):
        raise AlframeError(f"{key} exists, and would be lost. Give the table of real names another name.")
    for path in filter(None, (folder, key)):
        if not path.parent.is_dir():
            raise AlframeError(f"{path}: there is no folder {path.parent}. Make it first.")


def distinct(names: Iterable[tuple[str, str]]) -> list[str]:
    """A path for each name and suffix, which no other has in any letter case."""
    paths: dict[str, str] = {}
    numbers: dict[str, count[int]] = {}
    for name, suffix in names:
        path = name + suffix
        while path.casefold() in paths:
            path = f"{name} ({next(numbers.setdefault(name.casefold(), count(2)))}){suffix}"
        paths[path.casefold()] = path
    return list(paths.values())


def write_key(rows: Iterable[tuple[str, str]], path: Path) -> None:
    """The table of real names, which only its owner may read."""
    path.touch(0o600)
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as out:
        csv.writer(out).writerows(map(inert, row) for row in chain([("pseudonym", "name")], rows))
