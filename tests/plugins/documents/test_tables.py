import datetime
import io
import json

import openpyxl
import pytest

from alframe import AlframeError

ROWS = [["id", "Text", "seen"], [7, "Mira rode to Tartu.", datetime.datetime(2021, 3, 4)], [8, 1984, True]]


def test_each_row_of_a_sheet_is_a_document(documents, make):
    first, second = documents("a.xlsx", make.excel(notes=[["Ward notes"], [], *ROWS, [], [9, None, 0.1 + 0.2]]))
    assert (first.text, first.meta) == ("Mira rode to Tartu.", {"id": "7", "seen": "2021-03-04"})
    assert (second.text, second.meta) == ("1984", {"id": "8", "seen": "TRUE"})


def test_all_shown_sheets_with_text_are_read(documents, make, caplog):
    sheets = {"codes": [["a", "b"], [1, 2]], "one": ROWS[:2], "hidden": ROWS, "two": [["text"], ["Oslo_x000D_\nRiga"]]}
    found = documents("a.xlsx", make.excel(**sheets))
    assert [(one.meta["sheet"], one.text) for one in found] == [("one", ROWS[1][1]), ("two", "Oslo\r\nRiga")]
    assert "hidden sheets left out: 1" in caplog.text
    assert "no column of text: 1" in caplog.text


def test_columns_can_be_named(documents, make):
    book = make.excel(notes=[["Case", "Remark"], ["K-1", "Seen in Tartu."]])
    with pytest.raises(AlframeError, match=r"a\.xlsx, sheet 'notes', row 1: .*--text-column.*Remark"):
        documents("a.xlsx", book)
    [document] = documents("a.xlsx", book, text_columns=["Remark"], id_column="Case")
    assert (document.text, document.meta["id"]) == ("Seen in Tartu.", "K-1")


def test_numbers_and_merged_cells_are_read_as_they_are_shown(documents):
    book = openpyxl.Workbook()
    for row in [["id", "ward", "share", "text"], [42, "North", 0.125, "Mira"], [1234567, None, 0.5, "Ode"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    for cell, code in {"A2": "00000", "A3": '"K"000\\-00', "C2": "0.0%"}.items():
        book.active[cell].number_format = code
    book.save(stream := io.BytesIO())
    assert [list(one.meta.values()) for one in documents("a.xlsx", stream.getvalue())] == [
        ["00042", "North", "12.5%"],
        ["K12345-67", "North", "0.5"],
    ]


def test_a_wrong_dimension_loses_no_row(documents, make):
    parts = make.parts(make.excel(notes=ROWS))
    name = "xl/worksheets/sheet1.xml"
    assert b'ref="A1:C3"' in parts[name]
    assert len(documents("a.xlsx", make.zip(parts | {name: parts[name].replace(b'"A1:C3"', b'"A1"')}))) == 2


def test_a_locked_workbook_is_named_as_locked(documents):
    with pytest.raises(AlframeError, match="locked with a password"):
        documents("a.xlsx", bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le"))


def test_parquet_rows_are_records(documents, make):
    columns = {"text": ["Mira rode.", None, "Oslo"], "id": [1, 2, 3], "day": [datetime.date(2021, 3, 4)] * 3}
    found = documents("a.parquet", make.parquet(columns))
    assert [(one.text, one.meta) for one in found] == [
        ("Mira rode.", {"id": 1, "day": "2021-03-04"}),
        ("Oslo", {"id": 3, "day": "2021-03-04"}),
    ]


def test_parquet_keeps_its_spans(documents, make):
    columns = {"text": ["Mira rode."], "spans": [[{"start": 0, "end": 4, "label": "PER"}]]}
    assert documents("a.parquet", make.parquet(columns))[0].spans == [(0, 4, "PER")]


def test_a_hugging_face_table_names_its_own_tags(documents, make):
    features = {"ner_tags": {"feature": {"names": ["O", "B-PER", "I-PER"], "_type": "ClassLabel"}, "_type": "List"}}
    columns = {"tokens": [["Mira", "Lind", "rode"]], "ner_tags": [[1, 2, 0]]}
    table = make.parquet(columns, {"huggingface": json.dumps({"info": {"features": features}})})
    [document] = documents("a.parquet", table)
    assert (document.text, document.spans) == ("Mira Lind rode", [(0, 9, "PER")])
