"""CSV and TSV: text columns in, and a row for each mention out."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from alframe import Document, InputFile, OutputFile
from alframe.limits import MAX_LINE_CHARACTERS
from alframe_plugins.formats.json_output import dumps
from alframe_plugins.formats.mentions import HEADER, mention_rows
from alframe_plugins.formats.rows import TITLE_ROWS, Header, find_header, row_documents

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


class Table:
    """CSV or TSV. Reading takes each row's text, or title and abstract; writing gives a row for each mention."""

    suffixes = (".csv", ".tsv")
    writes = (".csv",)
    holds = ("attributes",)

    def claims(self, file: InputFile) -> float:
        if file.suffix not in (*self.suffixes, ".tab") and not (file.suffix == ".txt" and "\t" in file.head):
            return 0
        separator, header = _separated(file)
        if tuple(header.names[: len(HEADER)]) == HEADER:
            return 4
        if file.suffix == ".txt":  # as spreadsheets name a table with tabs
            return 2.5 * (separator == "\t" and len(header.names) > 1 and bool(header.texts))
        has_prose = any(len(cell.split()) > 3 for row in _head_rows(file, separator) for cell in row)
        return 2.5 if header.texts else 1.2 * (file.suffix == ".csv" or (has_prose and len(header.names) > 1))

    def read(self, file: InputFile) -> Iterator[Document]:
        separator, header = _separated(file)
        names = [*_head_rows(file, separator), []][header.row]
        spaced = len(names) > 1 and all(cell.startswith(" ") for cell in names[1:] if cell)  # as people type it
        return row_documents(file, lambda: _rows(file, separator, spaced))

    def replaces(self, file: InputFile) -> bool:
        return tuple(_separated(file)[1].names[: len(HEADER)]) == HEADER

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        with file.text() as out:
            out.write("\ufeff")  # without it, Excel does not take the file for UTF-8
            csv.writer(out).writerows(map(_inert, row) for row in mention_rows(documents, file))


def _head_rows(file: InputFile, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(io.StringIO(file.head, newline=""), delimiter=separator), TITLE_ROWS))
    return rows


def _separated(file: InputFile) -> tuple[str, Header]:
    """The separator that gives the best header."""
    headers = ((separator, find_header(file, _head_rows(file, separator))) for separator in ",\t;|")
    return max(headers, key=lambda found: found[1].merit)


def _rows(file: InputFile, separator: str, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    quoting, line = _quoting(file, separator), 1
    rows = csv.reader(_lines(file.blocks()), delimiter=separator, strict=True, quoting=quoting, skipinitialspace=spaced)
    try:
        for row in rows:
            yield line, row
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
    if not isinstance(value, str):
        return value if value is None or type(value) is int else dumps(value)
    return f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r")) else value
