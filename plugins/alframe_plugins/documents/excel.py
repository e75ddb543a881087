"""Workbooks, read as tables."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from attrs import evolve

from alframe import AlframeError, Document, InputFile, OutputFile
from alframe_plugins.documents.packages import Package, sureness
from alframe_plugins.documents.workbook import is_report, write_workbook
from alframe_plugins.formats.budget import LOCKED, within_budget
from alframe_plugins.formats.rows import TITLE_ROWS, Rows, find_header, row_documents
from alframe_plugins.formats.xml_files import SAFELY

# The formats that change what a number says: those such as 00000 and 000-00, and percentages.
PADDED, PERCENT = re.compile(r'(?=.*00)(?:0|\\.|"[^"]*"|[-/() ])+'), re.compile(r"0(?:\.(0+))?%")
BUILT_IN = {"9": "0%", "10": "0.00%"}


class Excel:
    """Excel and OpenDocument. Reading takes each row's text; writing gives mentions, documents and entities."""

    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    writes = (".xlsx",)
    holds = ("attributes", "relations")

    def claims(self, file: InputFile) -> float:
        return sureness(file, self.suffixes, b"xl/workbook", b"opendocument.spreadsheet")

    def tables(self, file: InputFile, is_header: Callable[[list[str]], object] = bool) -> list[tuple[InputFile, Rows]]:
        sheets = within_budget(_sheets, file, "a workbook")
        return [(evolve(file, sheet=name), rows.__iter__) for name, rows in sheets]

    def read(self, file: InputFile) -> Iterator[Document]:
        """A document for each row of each sheet that has a column of text."""
        found = [(sheet, rows) for sheet, rows in self.tables(file) if any(rows())]
        chosen = [one for one in found if find_header(file, [cells for _, cells in islice(one[1](), TITLE_ROWS)]).texts]
        file.notes.add("sheets left out because they have no column of text", len(found) - len(chosen) if chosen else 0)
        for sheet, rows in chosen or found[:1]:  # with none, the first one's error names its columns
            for document in row_documents(sheet, rows):
                yield evolve(document, meta=document.meta | {"sheet": sheet.sheet}) if len(chosen) > 1 else document

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        write_workbook(documents, file)

    def replaces(self, file: InputFile) -> bool:
        try:
            return is_report([sheet.sheet or "" for sheet, _ in self.tables(file)])
        except AlframeError:
            return False


def _sheets(file: InputFile) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    """Each that is not hidden, with the rows that are not empty. A formula gives the value that was last shown."""
    import python_calamine as calamine

    package = Package(file) if file.magic.startswith(b"PK") else None
    try:
        book = calamine.CalamineWorkbook.from_filelike(file.binary())
    except calamine.PasswordError:
        raise file.error(None, LOCKED) from None
    formats = list(_number_formats(package)) if package and "xl/workbook.xml" in package.NameToInfo else []
    for about in book.sheets_metadata:
        if about.visible != calamine.SheetVisibleEnum.Visible:
            file.notes.add("hidden sheets left out")
            continue
        can_merge = not (package and "mimetype" in package.NameToInfo)  # calamine has no merges for OpenDocument
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=can_merge)
        rows = [list(map(_shown, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
        for _, row, column, text in (cell for cell in formats if cell[0] == about.name):
            rows[row][column] = text
        for (top, column), (bottom, _) in sheet.merged_cell_ranges if can_merge else ():
            for cells in filter(any, rows[top + 1 : bottom + 1]):
                cells[column : column + 1] = rows[top][column : column + 1]
        yield about.name, [(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]


def _shown(value: Any) -> str:
    """A cell as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | float):
        return str(value).upper() if isinstance(value, bool) else f"{value:.15g}"
    is_day = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return str(value.date() if is_day else getattr(value, "value", value))  # an error, such as #N/A, has a `value`


def _number_formats(package: Package) -> Iterator[tuple[str, int, int, str]]:
    """The sheet, row, column and text of each number in such a format. calamine gives only their values."""
    from lxml import etree
    from xlsxwriter.utility import xl_cell_to_rowcol

    related = package.related("xl/workbook.xml")
    styles = package.xml(dict(related.values()).get("styles", "xl/workbook.xml"))
    codes = BUILT_IN | {one.get("numFmtId"): one.get("formatCode") for one in styles.iter("{*}numFmt")}
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    wanted = {str(at): code for at, code in enumerate(used) if PADDED.fullmatch(code) or PERCENT.fullmatch(code)}
    for sheet in package.xml("xl/workbook.xml").iter("{*}sheet") if wanted else ():
        part = related[next(value for key, value in sheet.items() if key.endswith("}id"))][1]
        for _, cell in etree.iterparse(package.open(part), tag="{*}c", **SAFELY):
            if cell.get("s") in wanted and cell.get("t", "n") == "n" and cell.get("r") and cell.findtext("{*}v"):
                row, column = xl_cell_to_rowcol(cell.get("r"))
                yield sheet.get("name"), row, column, _formatted(float(cell.findtext("{*}v")), wanted[cell.get("s")])
            cell.clear()


def _formatted(number: float, code: str) -> str:
    if percent := PERCENT.fullmatch(code):
        return f"{number:.{len(percent[1] or '')}%}"
    pieces = re.findall(r'\\.|"[^"]*"|.', code)
    digits = f"{number:0{pieces.count('0')}.0f}"
    first = len(digits) - pieces.count("0") + 1  # the first place takes the digits that have none
    places = iter([digits[:first], *digits[first:]])
    return "".join(next(places) if piece == "0" else piece.removeprefix("\\").strip('"') for piece in pieces)
