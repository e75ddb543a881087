"""The report for a spreadsheet: a sheet of mentions, one of documents, one of entities and one of any relations."""

import json
import math
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import IO, Any

from attrs import evolve

from alframe import Document, Notes, OutputFile
from alframe.limits import MAX_COLUMNS
from alframe_plugins.documents import entities
from alframe_plugins.formats.fields import PAGE_STARTS
from alframe_plugins.formats.mentions import NO_COLUMN, UNSHOWN, mention_rows

SHEETS = ("Mentions", "Documents", "Entities", "Relations")
ROWS, CELL_UNITS, DIGITS = 2**20, 32_767, 15  # Excel's limits. A cell's length is counted in UTF-16.
WIDTHS = {"document": 18, "text": 32, "sentence": 80, "entity": 32, "spellings": 60, "start": 8, "end": 8}
WIDTHS |= {"head": 32, "tail": 32, "evidence": 80}
USUAL_WIDTH = 14


def write_workbook(documents: Iterable[Document], file: OutputFile) -> None:
    """Rows wait on disk, so that only the entities take memory."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with file.binary() as stream, tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as spool:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        summary, lacking = _Summary(spool), Notes()  # the fields that the first sheet lacks are on the second
        mentions = mention_rows(summary.adding(documents), evolve(file, notes=lacking))
        try:
            _add_sheets(book, SHEETS[0], mentions, file.notes)
            _add_sheets(book, SHEETS[1], summary.document_rows(), file.notes)
            _add_sheets(book, SHEETS[2], summary.entities.rows(), file.notes)
            if summary.entities.has_relations:
                _add_sheets(book, SHEETS[3], summary.entities.relation_rows(), file.notes)
            book.close()
            file.notes.add(NO_COLUMN, lacking.counts[NO_COLUMN])
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()  # or else, after an error, Windows could not remove the folder


def is_report(sheet_names: Sequence[str]) -> bool:
    """Whether a workbook has the report's sheets, and none that a person added."""
    return {name.rstrip(" 0123456789") for name in sheet_names} | {SHEETS[3]} == set(SHEETS)


class _Summary:
    """What the later sheets need of the documents that pass."""

    def __init__(self, spool: IO[str]) -> None:
        self.entities, self._spool = entities.Entities(), spool
        self._fields: dict[str, None] = {}
        self._labels: set[str] = set()

    def adding(self, documents: Iterable[Document]) -> Iterator[Document]:
        for number, document in enumerate(documents, 1):
            self.entities.add(document, number)
            found = defaultdict(list)
            for span in document.spans:
                found[span[2]].append(entities.spelling(document, span))
            fields = {key: value for key, value in document.meta.items() if key not in (*UNSHOWN, PAGE_STARTS)}
            self._fields.update(dict.fromkeys(fields) if len(self._fields) < MAX_COLUMNS else {})
            self._labels.update(found)
            row = document.meta.get("id", number), _status(document), found, fields, document.text[: CELL_UNITS + 1]
            print(json.dumps(row, default=str), file=self._spool)
            # The first documents give the mentions' columns, and a PDF may come later.
            yield evolve(document, meta={PAGE_STARTS: None} | document.meta) if number == 1 else document

    def document_rows(self) -> Iterator[list[object]]:
        labels = sorted(self._labels)
        counted = ["document", "status", "mentions", *(f"{label} count" for label in labels), *labels]
        yield [*counted, *(f"meta.{key}" if key in (*counted, "text") else key for key in self._fields), "text"]
        self._spool.seek(0)
        for name, status, found, fields, text in map(json.loads, self._spool):
            counts = [len(found.get(label, ())) for label in labels]
            names = ["; ".join(dict.fromkeys(found.get(label, ()))) for label in labels]
            yield [name, status, sum(counts), *counts, *names, *map(fields.get, self._fields), text]


def _status(document: Document) -> str:
    """So that a text that nobody has read is not taken for one with no mentions."""
    if not document.is_labelled:
        return "partly labelled" if document.labelled else "not labelled"
    kinds = {"guess" if said.source.is_guess else "answer" for said in document.said()}
    return " and ".join(sorted(kinds))


def _add_sheets(book: Any, name: str, table: Iterator[Sequence[object]], notes: Notes) -> None:
    """Rows that one sheet cannot hold go on in "Mentions 2" and so on, each under the header."""
    header, first = next(table), list(islice(table, 1))
    bold, plain = book.add_format({"bold": True}), book.add_format()
    for part in count(1):
        sheet = book.add_worksheet(name if part == 1 else f"{name} {part}")
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, bold)
        for column, title in enumerate(header):
            sheet.set_column(column, column, WIDTHS.get(str(title), USUAL_WIDTH))
        for row, cells in enumerate(islice(chain([header], first, table), ROWS)):
            for column, value in enumerate(cells):
                if value is None or value == "":
                    continue
                if _is_number(value):
                    sheet.write_number(row, column, value)
                elif (text := _fitted(value, notes)).startswith("<r>"):  # XlsxWriter would take it for its own markup
                    sheet.write_rich_string(row, column, text[0], plain, text[1:])
                else:
                    sheet.write_string(row, column, text)
        sheet.autofilter(0, 0, row, len(header) - 1)
        if not (first := list(islice(table, 1))):
            return
        notes.add(f"further sheets of {name.lower()}, since one holds only {ROWS:,} rows")


def _is_number(value: object) -> bool:
    """One that Excel would not round."""
    return math.isfinite(value) if isinstance(value, float) else type(value) is int and abs(value) < 10**DIGITS


def _fitted(value: object, notes: Notes) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # XML cannot hold half a character
    if len(text) > CELL_UNITS // 2 and len(units := text.encode("utf-16-le")) > 2 * CELL_UNITS:
        notes.add(f"cells cut at Excel's limit of {CELL_UNITS:,} characters")
        return units[: 2 * (CELL_UNITS - 1)].decode("utf-16-le", "ignore") + "…"
    return text
