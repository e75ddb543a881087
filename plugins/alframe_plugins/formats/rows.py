"""Tables of texts, whatever kind of file holds them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from attrs import asdict, evolve

from alframe import Document, InputFile, choices
from alframe.limits import MAX_COLUMNS
from alframe_plugins.formats.bioc import BioC
from alframe_plugins.formats.checks import Record
from alframe_plugins.formats.doccano import Doccano
from alframe_plugins.formats.fields import joined, text_fields
from alframe_plugins.formats.hugging_face import HuggingFace, listed_tags
from alframe_plugins.formats.label_studio import BOOKKEEPING, LabelStudio
from alframe_plugins.formats.literals import held_in
from alframe_plugins.formats.mentions import HEADER
from alframe_plugins.formats.native import Native
from alframe_plugins.formats.prodigy import Prodigy
from alframe_plugins.formats.records import SAMPLE_RECORDS, RecordFile
from alframe_plugins.formats.shapes import TOKEN_KEYS, WORD_KEYS, holds_spans
from alframe_plugins.formats.tags import are_span_tags

TITLE_ROWS = 20  # how far down the header may be
LOWERED = ("id", *WORD_KEYS, "ner_tags", "chunk_tags", "pos_tags", *BOOKKEEPING)  # the same in any case
NO_TEXT = "rows left out because they have no text"
Rows = Callable[[], Iterable[tuple[int, Sequence[str]]]]  # gives each row's number and cells, as often as it is called


class Header(NamedTuple):
    row: int  # -1 for a table that has none
    names: list[str]
    texts: list[str]

    @property
    def lists_mentions(self) -> bool:
        return tuple(self.names[: len(HEADER)]) == HEADER

    @property
    def merit(self) -> tuple[bool, bool, int, int]:
        return bool(self.texts), len(self.names) > 1, -self.row, len(self.names)


def find_header(file: InputFile, first_rows: Iterable[Sequence[str]]) -> Header:
    """The first row of several cells that names a text column; or else the likeliest."""
    top = list(islice(first_rows, TITLE_ROWS))
    if tagged := _names_of_tagged_texts(top):
        return Header(-1, tagged, ["text"])
    found = [Header(0, [], [])]
    # With no header, a column that names each row's section would seem to be one, in row after row.
    names_recur = sum(bool(text_fields(row)) for row in top) > 2
    for number, row in enumerate(top):
        names = _as_names(row)
        chosen = [_named(name, names) if number == 0 else name for name in file.text_columns]
        if chosen:
            texts = text_fields(names, chosen)
        elif names_recur and any(map(str.isdecimal, names)):
            texts = []
        else:
            texts = text_fields(names) or [name for name in names if name.lower() in WORD_KEYS][:1]
        found.append(Header(number, names, texts))
    return max(found, key=lambda header: header.merit)


def _as_names(row: Sequence[str]) -> list[str]:
    """A cell that is empty, or repeats another, is named by its place."""
    cells, names = [cell.strip() for cell in row[: MAX_COLUMNS + 1]], dict[str, None]()
    while cells and not cells[-1]:
        cells.pop()
    for place, cell in enumerate(cells, 1):
        names[cell if cell and cell not in names else f"column {place}"] = None
    return list(names)


def _names_of_tagged_texts(top: list[Sequence[str]]) -> list[str] | None:
    """A table of just texts and their tags needs no header."""
    rows = [row for row in top if any(row)]
    if rows and all(len(row) == 2 for row in rows):
        for at, names in enumerate((["tags", "text"], ["text", "tags"])):
            counts = [len(listed_tags(row[at])) for row in rows]
            if min(counts) and max(counts) > 2:
                return names
    return None


def row_documents(file: InputFile, rows: Rows) -> Iterator[Document]:
    """A document for each row under the header. Cells may hold spans, or tokens and tags, as JSON."""
    top = list(islice(rows(), TITLE_ROWS))
    header = find_header(file, [cells for _, cells in top])
    if not header.names:
        return
    _check(header, top[max(header.row, 0)][0], file)
    names = [name.lower() if name.lower() in LOWERED else name for name in header.names]
    texts = [names[header.names.index(name)] for name in header.texts]
    if (file.id_column or "").isdecimal():
        names = ["original id" if name == "id" else name for name in names]
        if (chosen_id := _named(file.id_column or "", header.names)) not in header.names:
            raise file.error(None, f"there is no column {chosen_id}. Give a number from 1 to {len(names)}.")
        names[header.names.index(chosen_id)] = "id"

    def filled() -> Iterator[tuple[int, Record]]:
        for line, cells in islice(rows(), header.row + 1, None):
            if any(map(str.strip, cells[len(names) :])):
                cause = f"the row has {len(cells)} cells, but the header has {len(names)}"
                raise file.error(line, f"{cause}. Put quotes around a cell that holds the separator.")
            if any(map(str.strip, cells)) and "".join(cells).strip().strip("`"):  # a Markdown fence is no row
                yield line, dict(zip(names, chain(cells, repeat("")), strict=False))

    def with_text() -> Iterator[tuple[int, Record]]:
        return ((line, record) for line, record in filled() if any(record[name].strip() for name in texts))

    if (structured := _structured([record for _, record in islice(filled(), SAMPLE_RECORDS)])) is not None:
        file.notes.add(NO_TEXT, sum(1 for _ in filled()) - sum(1 for _ in with_text()))
        chosen = evolve(file, text_columns=texts if file.text_columns else ())
        yield from record_documents(chosen, lambda: _parsed(with_text(), structured))
        return
    for _, record in filled():
        cells = {name: cell if (cell := record.pop(name, "")).strip() else "" for name in texts}
        if any(cells.values()):
            yield joined(cells, record)
        else:
            file.notes.add(NO_TEXT)


def record_documents(file: InputFile, records: Callable[[], Iterable[tuple[int, Record]]]) -> Iterator[Document]:
    """Numbered records, read as the JSON format whose shape they have."""
    held = RecordFile(**asdict(file, recurse=False), records=records)
    formats: list[Any] = [Native(), Doccano(), HuggingFace(), Prodigy(), LabelStudio(), BioC()]
    return max(formats, key=lambda format: format.claims(held)).read(held)


def _named(choice: str, names: list[str]) -> str:
    is_number = choice.isdecimal() and choice not in names and 1 <= int(choice) <= len(names)
    return names[int(choice) - 1] if is_number else choice


def _check(header: Header, line: int, file: InputFile) -> None:
    if len(header.names) > MAX_COLUMNS:
        raise file.error(None, f"it is over the limit of {MAX_COLUMNS:,} columns. Check its separator.")
    if header.lists_mentions and not file.text_columns:
        cause = "this is alframe's list of mentions, which has a row for each span but not the texts"
        raise file.error(None, f"{cause}. Give the texts themselves, or labels that were written as .jsonl.")
    if not header.texts:
        wanted = " and ".join(map(repr, file.text_columns)) or "'text' or 'abstract'"
        remedy = f"Name the text with --text-column. {choices('', header.names[:20])}"
        raise file.error(line, f"no column is named {wanted}. {remedy}")


def _structured(sample: Sequence[Record]) -> set[str] | None:
    """The columns that hold lists; or None if no column has spans, tokens or tags."""
    lists = [(key, value) for record in sample for key, cell in record.items() if (value := held_in(cell)) is not None]
    has_labels = any(holds_spans(key, value) or key in TOKEN_KEYS or are_span_tags([*value]) for key, value in lists)
    has_tags = any(len(listed_tags(cell)) > 1 for record in sample for cell in record.values())
    return {key for key, _ in lists} if has_labels or has_tags else None


def _parsed(records: Iterable[tuple[int, Record]], columns: set[str]) -> Iterator[tuple[int, Record]]:
    for line, record in records:
        values = {key: held_in(record[key]) for key in columns if record[key].strip()}
        plain = {key: cell for key, cell in record.items() if key not in columns}
        yield line, plain | {key: record[key] if value is None else value for key, value in values.items()}
