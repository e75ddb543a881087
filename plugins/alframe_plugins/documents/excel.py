"""Excel workbooks, read as tables."""

import datetime
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from attrs import evolve

from alframe import AlframeError, Document, InputFile, OutputFile
from alframe.limits import MAX_COLUMNS
from alframe_plugins.documents.damage import damaged, locked, parsing
from alframe_plugins.documents.office import COMPOUND, ZIP, check_package, check_unlocked
from alframe_plugins.documents.workbook import ROWS, is_report, write_workbook
from alframe_plugins.formats.rows import TITLE_ROWS, has_text, row_documents

KIND = "an Excel workbook"
OTHER_SUFFIXES = (".ods", ".xlsb")  # known, so that they get advice and are not passed over in a folder
ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")  # how Excel stores a control character, such as a carriage return
Rows = Iterator[tuple[int, list[str]]]


class Sheet(NamedTuple):
    name: str
    rows: Callable[[], Rows]  # those that are not empty, each with its number


class Excel:
    """Excel. Reading takes each row's text; writing gives sheets of mentions, documents and entities."""

    suffixes = (".xlsx", ".xlsm", ".xls", *OTHER_SUFFIXES)
    writes = (".xlsx",)
    holds = ("attributes", "relations")

    def claims(self, file: InputFile) -> int:
        return 5 * (file.suffix in self.suffixes)

    def read(self, file: InputFile) -> Iterator[Document]:
        """A document for each row of each sheet that has a column of text."""
        tops = ((sheet, [cells for _, cells in islice(sheet.rows(), TITLE_ROWS)]) for sheet in _sheets(file))
        found = [(sheet, top) for sheet, top in tops if top]
        chosen = [sheet for sheet, top in found if has_text(file, top)]
        file.notes.add("sheets left out because they have no column of text", len(found) - len(chosen) if chosen else 0)
        for sheet in chosen or [sheet for sheet, _ in found[:1]]:  # with none, the first one's error names its columns
            for document in row_documents(evolve(file, sheet=sheet.name), sheet.rows):
                yield evolve(document, meta=document.meta | {"sheet": sheet.name}) if len(chosen) > 1 else document

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        write_workbook(documents, file)

    def replaces(self, file: InputFile) -> bool:
        try:
            return is_report([sheet.name for sheet in _sheets(file)])
        except AlframeError:
            return False


def _sheets(file: InputFile) -> list[Sheet]:
    """Those that are not hidden. A formula gives the value that Excel last showed."""
    content = file.data()
    with parsing(file, KIND):
        check_unlocked(file, content)
        if file.suffix in OTHER_SUFFIXES:
            raise file.error(None, "alframe reads Excel's .xlsx and .xls formats. Open it, and save it as .xlsx.")
        if not content.startswith((ZIP, COMPOUND)):
            raise damaged(file, KIND, "it does not start like one")
        found = list(_xlsx(file, content) if content.startswith(ZIP) else _xls(file, content))
    file.notes.add("hidden sheets left out", sum(not is_shown for _, is_shown, _ in found))
    return [Sheet(name, partial(_rows, file, values)) for name, is_shown, values in found if is_shown]


def _xlsx(file: InputFile, content: bytes) -> Iterator[tuple[str, bool, Callable[[], Iterable[Any]]]]:
    from openpyxl import load_workbook

    check_package(file, content, streamed="xl/worksheets/sheet")
    with warnings.catch_warnings(action="ignore"):  # about styles and other things that are not text
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # other programs write wrong ones, and rows would be lost
        yield sheet.title, sheet.sheet_state == "visible", partial(sheet.iter_rows, values_only=True)


def _xls(file: InputFile, content: bytes) -> Iterator[tuple[str, bool, Callable[[], Iterable[Any]]]]:
    import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return {xlrd.XL_CELL_BOOLEAN: bool(cell.value), xlrd.XL_CELL_ERROR: None}.get(cell.ctype, cell.value)

    def values(sheet: Any) -> Iterator[list[object]]:
        return ([value(cell) for cell in row] for row in sheet.get_rows())

    try:
        book = xlrd.open_workbook(file_contents=content, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        raise locked(file) if "encrypted" in str(error) else error from None
    for sheet in book.sheets():
        yield sheet.name, not sheet.visibility, partial(values, sheet)


def _rows(file: InputFile, values: Callable[[], Iterable[Any]]) -> Rows:
    size = 0
    with parsing(file, KIND):
        for number, row in enumerate(values(), 1):
            cells = [] if row.count(None) == len(row) else [_shown(value) for value in row[:MAX_COLUMNS]]
            file.check_unpacked(size := size + len(row) + sum(map(len, cells)))  # many cells can share one long text
            if number > ROWS:
                raise damaged(file, KIND, f"a sheet has over {ROWS:,} rows")
            if cells:
                if row[MAX_COLUMNS:].count(None) < len(row) - MAX_COLUMNS:
                    raise file.error(None, f"row {number} is over the limit of {MAX_COLUMNS:,} columns. Delete some.")
                yield number, cells


def _shown(value: object) -> str:
    """A cell as a CSV file would hold it."""
    if isinstance(value, str):
        return ESCAPE.sub(lambda found: chr(int(found[1], 16)), value) if "_x" in value else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value)
