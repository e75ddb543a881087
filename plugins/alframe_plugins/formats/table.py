"""Spreadsheets: text columns in, and a row for each mention out."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from alframe import Corpus, Document, InputFile, Notes, OutputFile, batches, choices
from alframe.limits import MAX_COLUMNS, MAX_LINE_CHARACTERS
from alframe_plugins.formats.fields import JOINER, text_fields
from alframe_plugins.formats.records import dumps

HEADER = ("document", "text", "type", "start", "end", "sentence")
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
TITLE_ROWS = 20  # how far down the header may be


class _Header(NamedTuple):
    separator: str
    row: int
    names: list[str]
    texts: list[str]
    spaced: bool = False  # a space follows each separator, as people type it


class Table:
    """CSV or TSV. Reading takes each row's text, or title and abstract; writing gives a row for each mention."""

    suffixes = (".csv", ".tsv")
    writes = (".csv",)

    def claims(self, file: InputFile) -> float:
        if file.suffix not in (*self.suffixes, ".txt", ".tab"):
            return 0
        header = _header(file)
        if file.suffix == ".txt":  # as spreadsheets name a table with tabs
            return 2.5 * (header.separator == "\t" and len(header.names) > 1 and bool(header.texts))
        has_prose = any(len(cell.split()) > 3 for row in _head_rows(file, header.separator) for cell in row)
        return 2.5 if header.texts else 1.2 * (file.suffix == ".csv" or (has_prose and len(header.names) > 1))

    def read(self, file: InputFile) -> Iterator[Document]:
        separator, skipped, names, texts, spaced = _header(file)
        if not names:
            return
        if len(names) > MAX_COLUMNS:
            raise file.error(None, f"it is over the limit of {MAX_COLUMNS:,} columns. Check its separator.")
        if not texts:
            wanted = " and ".join(map(repr, file.text_columns)) or "'text' or 'abstract'"
            raise file.error(
                skipped + 1, f"no column is named {wanted}. Name the text with --text-column. {choices('', names[:20])}"
            )
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
        quoting = _quoting(file, separator)
        rows = csv.reader(
            _lines(file.blocks()), delimiter=separator, strict=True, quoting=quoting, skipinitialspace=spaced
        )
        line = 1
        try:
            for number, row in enumerate(rows):
                if number > skipped and any(map(str.strip, row)):
                    if any(map(str.strip, row[len(names) :])):
                        cause = f"the row has {len(row)} cells, but the header has {len(names)}"
                        raise file.error(line, f"{cause}. Put quotes around a cell that holds {separator!r}.")
                    cells = dict(zip(names, chain(row, repeat("")), strict=False))
                    text = JOINER.join(filter(str.strip, (cells.pop(name, "") for name in texts)))
                    yield Document(
                        text, meta={"id" if key.lower() == "id" else key: value for key, value in cells.items()}
                    )
                line = rows.line_num + 1
        except csv.Error as error:
            raise file.error(line, f"the row is not valid CSV ({error}). Check that each quote is closed.") from None

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        with file.text() as out:
            out.write("\ufeff")  # without it, Excel does not take the file for UTF-8
            writer, count = csv.writer(out), 0
            fields: list[str] = []
            for batch in chain(batches(documents), [[]]):
                if not count:
                    fields = list(dict.fromkeys(key for document in batch for key in document.meta if key != "id"))
                    writer.writerow([*HEADER, *(_inert(f"meta.{key}" if key in HEADER else key) for key in fields)])
                for document in Corpus.from_documents(batch, notes=Notes()).documents:
                    count += 1
                    file.notes.add(
                        "documents with fields that have no column", bool(document.meta.keys() - {"id", *fields})
                    )
                    file.notes.add("documents with no mentions, and so no row", not document.spans)
                    writer.writerows(_rows(document, count, fields))


def _head_rows(file: InputFile, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(io.StringIO(file.head, newline=""), delimiter=separator), TITLE_ROWS))
    return rows


def _header(file: InputFile) -> _Header:
    """The widest row near the top that names a text column; or else the first of the widest."""
    found = [_Header(",", 0, [], [])]
    for separator in "\t,;|":
        for number, row in enumerate(_head_rows(file, separator)):
            while row and not row[-1].strip():
                row.pop()
            names: list[str] = []
            for place, cell in enumerate(row[: MAX_COLUMNS + 1], 1):
                names.append(cell.strip() if cell.strip() not in ("", *names) else f"column {place}")
            numbered = {str(place): name for place, name in enumerate(names, 1) if number == 0}
            chosen = [name if name in names else numbered.get(name, name) for name in file.text_columns]
            spaced = len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])
            found.append(_Header(separator, number, names, text_fields(names, chosen), spaced))
    return max(found, key=lambda header: (bool(header.texts), len(header.names) > 1, -header.row, len(header.names)))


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


def _rows(document: Document, number: int, fields: list[str]) -> Iterator[list[object]]:
    tokens, firsts, text = document.tokens, document.sentences, document.text
    assert tokens is not None and firsts is not None
    starts, ends = tokens[firsts[:-1], 0], tokens[firsts[1:] - 1, 1]
    name, others = _inert(document.meta.get("id", number)), [_inert(document.meta.get(key, "")) for key in fields]
    for start, end, label in document.spans:
        around = slice(ends.searchsorted(start, "right"), starts.searchsorted(end))
        sentence = text[starts[around].min(initial=start) : ends[around].max(initial=end)]
        yield [name, _inert(text[start:end]), _inert(label), start, end, _inert(sentence), *others]


def _inert(value: object) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    text = value if isinstance(value, str) else "" if value is None else dumps(value)
    is_formula = isinstance(value, str) and (text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r")))
    return f"'{text}" if is_formula else text
