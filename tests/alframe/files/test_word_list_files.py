import openpyxl
import pytest

import alframe

WITH_IDS = ["aspirin\tD1", "folic acid\tD2"]


@pytest.mark.parametrize(
    ("name", "text", "entries"),
    [
        ("a.txt", "\ufeffaspirin\r\n\r\n  folic   acid \r\n", ["aspirin", "folic acid"]),
        ("a.txt", "2,4-D\nMicrosoft Word\n", ["2,4-D", "Microsoft Word"]),
        ("a.txt", "aspirin\tD1\nfolic acid\tD2", WITH_IDS),
        ("a.csv", "id,name,price\nD1,aspirin,3\nD2,folic acid,4\n", WITH_IDS),
        ("a.csv", "Our drugs;\n;\nDrug name;Code\naspirin;D1\nfolic acid;D2\n", WITH_IDS),
        ("a.csv", "D1,aspirin\nD2,folic acid\n", WITH_IDS),
        ("a.csv", 'drug\n"2,4-D"\n', ["2,4-D"]),
        ("a.tsv", "name\tsynonym\tid\naspirin\tASA\tD1\n", ["aspirin\tD1", "ASA\tD1"]),
    ],
)
def test_a_list_is_read_as_people_save_it(tmp_path, name, text, entries):
    (tmp_path / name).write_bytes(text.encode())
    assert alframe.read_words(tmp_path / name, label="drug") == entries


def test_a_list_is_read_from_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Name", "ID"], ["aspirin", "D1"], [], ["folic acid", "D2"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert alframe.read_words(tmp_path / "a.xlsx") == WITH_IDS


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "\n \n", "no entries"),
        ("a.csv", "aspirin,Bayer,tablet\n", "none is headed 'name'"),
        ("a.csv", "name\naspirin\n2,4-D\n", "3.*more cells"),
        ("a.csv", 'name\n"aspirin\n', "not valid CSV"),
        ("a.txt", "x" * 1001, "limit of 1,000"),
        ("a.xlsx", "aspirin", "workbook"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(alframe.AlframeError, match=f"{name}.*{cause}"):
        alframe.read_words(tmp_path / name)
