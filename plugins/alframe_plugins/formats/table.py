"""CSV and TSV: text columns in, and a row for each mention out."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from alframe import Document, InputFile, OutputFile, inert
from alframe.limits import MAX_LINE_CHARACTERS
from alframe_plugins.formats.json_output import dumps
from alframe_plugins.formats.layout import best_split
from alframe_plugins.formats.mentions import mention_rows
from alframe_plugins.formats.rows import TITLE_ROWS, Header, Rows, find_header, row_documents

STATED = re.compile(r'\s*"?sep=(.)')  # as Excel reads it


class Table:
    """CSV or TSV. Reading takes each row's text, or title and abstract; writing gives a row for each mention."""

    suffixes = (".csv", ".tsv")
    writes = (".csv",)
    holds = ("attributes",)

    def claims(self, file: InputFile) -> float:
        if file.suffix not in (*self.suffixes, ".tab") and not (file.suffix == ".txt" and "\t" in file.head):
            return 0
        separator, header = _separated(file)
        if header.lists_mentions:
            return 4
        if file.suffix == ".txt":  # as spreadsheets name a table with tabs
            return 2.5 * (separator == "\t" and len(header.names) > 1 and bool(header.texts))
        has_prose = any(len(cell.split()) > 3 for row in _head_rows(file, separator) for cell in row)
        return 2.5 if header.texts else 1.2 * (file.suffix == ".csv" or (has_prose and len(header.names) > 1))

    def tables(self, file: InputFile, is_header: Callable[[list[str]], object]) -> list[tuple[InputFile, Rows]]:
        separator = _separator(file, is_header)
        return [(file, lambda: _rows(file, separator))]

    def read(self, file: InputFile) -> Iterator[Document]:
        separator = _separated(file)[0]
        return row_documents(file, lambda: _rows(file, separator))

    def replaces(self, file: InputFile) -> bool:
        return _separated(file)[1].lists_mentions

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        with file.text() as out:
            out.write("\ufeff")  # without it, Excel does not take the file for UTF-8
            csv.writer(out).writerows(map(_inert, row) for row in mention_rows(documents, file))


def _head_rows(file: InputFile, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(io.StringIO(file.head, newline=""), delimiter=separator), TITLE_ROWS))
    return rows


def _separator(file: InputFile, is_header: Callable[[list[str]], object]) -> str:
    """Of the separators that give a header of several cells, if any does, the one that fits the rows best."""
    if stated := STATED.match(file.head):
        return stated[1]
    usual = "," if file.suffix == ".csv" else "\t"
    splits = {separator: _head_rows(file, separator) for separator in usual + "\t,;|"}
    headed = {mark: rows for mark, rows in splits.items() if any(len(row) > 1 and is_header(row) for row in rows)}
    separator, _, share = best_split(headed or splits)
    is_one_column = not headed and any(map(is_header, [row for row in splits[usual] if row][:1]))
    return separator if share and not is_one_column else next(iter(headed), usual)


def _separated(file: InputFile) -> tuple[str, Header]:
    separator = _separator(file, lambda row: find_header(file, [row]).texts)
    return separator, find_header(file, _head_rows(file, separator))


def _rows(file: InputFile, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    first = next((row for row in _head_rows(file, separator) if any(row[1:])), [])
    spaced = bool(first) and all(cell.startswith(" ") for cell in first[1:] if cell)  # as people type it
    quoting, line = _quoting(file, separator), 1
    rows = csv.reader(_lines(file.blocks()), delimiter=separator, strict=True, quoting=quoting, skipinitialspace=spaced)
    try:
        for row in rows:
            yield line, [] if line == 1 and STATED.match(file.head) else row
            line = rows.line_num + 1
    except csv.Error as error:
        raise file.error(line, f"the row is not valid CSV ({error}). Check that each quote is closed.") from None


def _quoting(file: InputFile, separator: str) -> Any:
    """Spreadsheets quote cells in TSV, but scripts mostly do not, and then a quote is just text."""
    try:
        for _ in csv.reader(_lines([file.head] if separator == "\t" else []), delimiter=separator, strict=True):
            pass
    except csv.Error as error:
        if "expected after" in str(error):
            return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    """Lines lose the blanks at their end, unless that is within a quoted cell."""
    quotes = 0
    for block in blocks:
        for line in io.StringIO(block, newline=""):
            quotes += line.count('"')
            yield line if quotes % 2 else line.rstrip("\r\n").rstrip(" \t") + "\n"


def _inert(value: object) -> object:
    """A cell that a spreadsheet will not run as a formula."""
    return inert(value) if isinstance(value, str) else value if value is None or type(value) is int else dumps(value)
