"""Reads a word list from text, CSV or Excel."""

import csv
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from alframe.errors import AlframeError
from alframe.files.streams import InputFile
from alframe.limits import MAX_ENTRY_CHARACTERS, MAX_LISTED_WORDS

NAME_HEADER = re.compile(r"(.*[ _.-])?(name|term|word|entry|entity|text|synonym|alias|phrase)(e?s)?|entries", re.I)
ID_HEADER = re.compile(r"(.*[ _.-])?(id|identifier|code|cui|uri)s?", re.I)
IDENTIFIER = re.compile(r"\S*\d\S*")
SAMPLE_ROWS, TITLE_ROWS = 200, 10
SEPARATORS = "\t;,|"
Row = tuple[int, list[str]]


def read_words(path: str | os.PathLike[str], encoding: str = "utf-8", label: str = "") -> list[str]:
    """The entries, each followed by a tab and its identifier if it has one. A column may be named for the `label`."""
    if not Path(path).is_file():
        raise AlframeError(f"{path}: there is no such file. Give a word list as text, CSV or Excel.")
    file = InputFile(Path(path), str(path), encoding=encoding)
    if file.suffix in (".xlsx", ".xlsm"):
        rows: Iterable[Row] = _sheet_rows(file)
    elif not file.is_text:
        raise file.not_text(None)
    elif file.suffix in (".csv", ".tsv"):
        rows = _csv_rows(file)
    else:
        rows = enumerate((line.split("\t") for line in file.lines()), 1)
    entries = list(islice(_entries(file, rows, label), MAX_LISTED_WORDS + 1))
    if len(entries) > MAX_LISTED_WORDS:
        raise file.error(None, f"it is over the limit of {MAX_LISTED_WORDS:,} entries. Shorten it.")
    if not entries:
        raise file.error(None, "it has no entries. Give a name on each line.")
    return entries


def _entries(file: InputFile, table: Iterable[Row], label: str) -> Iterator[str]:
    rows = ((line, [" ".join(cell.split()) for cell in cells]) for line, cells in table)
    rows = (row for row in rows if any(row[1]))
    head = list(islice(rows, SAMPLE_ROWS))
    if not head:
        return
    skipped, names, identifier = _header(head, label) or _unnamed_columns(file, head)
    width = max(len(cells) for _, cells in head[max(skipped - 1, 0) : skipped or None])
    for line, cells in chain(head[skipped:], rows):
        if any(cells[width:]):
            raise file.error(
                line, "the row has more cells than the first. Put quotes around a name that holds a comma."
            )
        cells += [""] * (width - len(cells))
        ending = f"\t{cells[identifier]}" if identifier is not None and cells[identifier] else ""
        for name in filter(None, [cells[column] for column in names]):
            if len(name) + len(ending) > MAX_ENTRY_CHARACTERS:
                cause = f"the entry is over the limit of {MAX_ENTRY_CHARACTERS:,} characters"
                raise file.error(line, f"{cause}. Give each name a line of its own.")
            yield name + ending


def _header(head: list[Row], label: str) -> tuple[int, list[int], int | None] | None:
    """How many rows come before the entries, the columns with names, and the one with identifiers."""
    for place, (_, cells) in enumerate(head[:TITLE_ROWS]):
        is_alone = sum(map(bool, cells)) == 1
        if is_alone and place:
            continue
        names = [
            column
            for column, cell in enumerate(cells)
            if cell.casefold() in (label.casefold(), f"{label.casefold()}s")
            or ((match := NAME_HEADER.fullmatch(cell)) and not (is_alone and _is_other(match[1], label)))
        ]
        if names := [column for column in names if cells[column]]:
            identifiers = (column for column, cell in enumerate(cells) if ID_HEADER.fullmatch(cell))
            return place + 1, names, next(identifiers, None)
    return None


def _is_other(prefix: str | None, label: str) -> bool:
    """Whether a lone cell such as "Microsoft Word" is an entry, unlike "Drug name"."""
    return prefix is not None and prefix[:-1].casefold() != label.casefold()


def _unnamed_columns(file: InputFile, head: list[Row]) -> tuple[int, list[int], int | None]:
    columns: dict[int, list[str]] = {}
    for _, cells in head:
        for column, cell in enumerate(cells):
            if cell:
                columns.setdefault(column, []).append(cell)
    identifiers = [column for column in sorted(columns) if all(map(IDENTIFIER.fullmatch, columns[column]))]
    if len(columns) == 1:
        return 0, [*columns], None
    if len(columns) == 2 and (identifiers or file.suffix not in (".csv", ".xlsx", ".xlsm")):
        identifier = identifiers[-1] if identifiers else max(columns)
        return 0, [*columns.keys() - {identifier}], identifier
    raise file.error(
        next((line for line, cells in head if sum(map(bool, cells)) > 1), None),
        "there are several columns, and none is headed 'name'. Head the entries with 'name' and any identifiers with "
        "'id', or save the list as .txt with an entry on each line.",
    )


def _csv_rows(file: InputFile) -> Iterator[Row]:
    lines = [line for line in file.head_lines[:SAMPLE_ROWS] if line.strip()]
    stated = re.fullmatch(r'"?sep=(.)"?', lines[0]) if lines else None  # as Excel reads it
    usual = "\t" if file.suffix == ".tsv" else ","
    separator = stated[1] if stated else max(usual + SEPARATORS, key=lambda mark: _share(lines, mark, usual))
    rows = csv.reader((f"{line}\n" for line in file.lines()), delimiter=separator, strict=True, skipinitialspace=True)
    try:
        yield from ((rows.line_num, cells) for cells in islice(rows, bool(stated), None))
    except csv.Error as error:
        raise file.error(rows.line_num, f"it is not valid CSV ({error}). Check that each quote is closed.") from None


def _share(lines: list[str], mark: str, usual: str) -> float:
    """The share of lines that hold the mark. The usual one wins unless another is in most of them."""
    return max(sum(mark in line for line in lines) / max(len(lines), 1), 0.5 * (mark == usual))


def _sheet_rows(file: InputFile) -> list[Row]:
    import openpyxl

    try:
        with file.binary() as stream:
            file.check_unpacked(sum(member.file_size for member in zipfile.ZipFile(stream).infolist()))
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            tables = [_cells(sheet) for sheet in sheets]
    except AlframeError:
        raise
    except Exception as error:  # openpyxl has many ways to say so
        raise file.error(None, f"it cannot be read as a workbook ({error!r:.100}). Save it again from Excel.") from None
    if len(filled := [table for table in tables if table]) > 1:
        raise file.error(None, f"it has {len(filled)} sheets with cells in them. Save the list's sheet by itself.")
    return filled[0] if filled else []


def _cells(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some writers state them wrongly
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    return [(line, ["" if cell is None else str(cell) for cell in cells]) for line, cells in rows if any(cells)]
