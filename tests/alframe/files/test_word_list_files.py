import openpyxl
import pytest
from click.testing import CliRunner

import alframe
from alframe.cli import main

WITH_IDS = ["aspirin\tD1", "folic acid\tD2"]
OBO = r"""format-version: 1.2

[Term]
id: EX:1
name: aspirin ! a remark
synonym: "the \"ASA\"" EXACT []
synonym: "painkiller" BROAD []

[Term]
id: EX:2
name: old
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
PATTERNS = """{"label": "DRUG", "pattern": [{"LOWER": "folic"}, {"lower": "acid"}], "id": "D2"}
{"label": "DRUG", "pattern": "aspirin"}
{"label": "DRUG", "pattern": [{"LIKE_NUM": true}]}
"""


@pytest.mark.parametrize(
    ("name", "text", "entries"),
    [
        ("a.txt", "\ufeffaspirin\r\n\r\n  folic   acid \r\n", ["aspirin", "folic acid"]),
        ("a.txt", "2,4-D\nMicrosoft Word\n", ["2,4-D", "Microsoft Word"]),
        ("a.txt", "aspirin\tD1\nfolic acid\tD2", WITH_IDS),
        ("a.csv", "id,name,price\nD1,aspirin,3\nD2,folic acid,4\n", WITH_IDS),
        ("a.csv", "Our drugs;\n;\nDrug name;Code\naspirin;D1\nfolic acid;D2\n", WITH_IDS),
        ("a.csv", "Surname,FirstName\nKovač,Mira\n", ["Kovač", "Mira"]),
        ("a.csv", "D1,aspirin\nD2,folic acid\n", WITH_IDS),
        ("a.csv", 'drug\n"2,4-D"\n', ["2,4-D"]),
        ("a.tsv", "name\tsynonym\tid\naspirin\tASA\tD1\n", ["aspirin\tD1", "ASA\tD1"]),
        ("a.csv", "name,synonyms\nx,ASA|acetyl\ny,a; b\n", ["x", "ASA", "acetyl", "y", "a", "b"]),
        ("a.csv", 'name,synonyms\nx,"2,4-D, ASA"\n', ["x", "2,4-D", "ASA"]),
        ("a.csv", 'label,synonyms\nx,"Acid, Folic|ASA"\n', ["x", "Acid, Folic", "ASA"]),
        ("a.csv", "name,aliases\nx,\"['a', 'b']\"\n", ["x", "a", "b"]),
        ("a.csv", "name,type\naspirin,tablet\nquinine,tonic\n", ["aspirin", "quinine"]),
        ("a.csv", "sep=;\nname;id\naspirin;D1\nfolic acid;D2\n", WITH_IDS),
        ("a.csv", "name,synonym 1,synonym 2,obsolete\nx,a,N/A,false\ny,b,c,true\n", ["x", "a"]),
        ("a.csv", "aspirin,drug\nflu,disease\nquinine,drug\n", ["aspirin", "quinine"]),
        ("a.csv", "drug,type\naspirin,drug\nflu,disease\n", ["aspirin"]),
        ("a.obo", OBO, ["aspirin\tEX:1", 'the "ASA"\tEX:1']),
        ("a.jsonl", PATTERNS, ["folic acid\tD2", "aspirin"]),
    ],
)
def test_a_list_is_read_as_people_save_it(tmp_path, name, text, entries):
    (tmp_path / name).write_bytes(text.encode())
    assert alframe.read_words(tmp_path / name, label="drug") == entries


def test_a_list_is_read_from_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Name", "ID"], ["aspirin", "D1"], [], ["folic acid", "D2"]]:
        book.active.append(row)
    book.create_sheet().append(["A remark"])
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
        ("a.csv", "name,label\naspirin,drug\nflu,\n", "line 3: the row has no label"),
        ("a.obo", OBO.partition("killer")[0], "line 7: this quote is never closed"),
        ("a.xlsx", "aspirin", "workbook"),
        ("a.owl", "<rdf:RDF/>", "an OWL or RDF ontology"),
        ("a.txt", "@prefix ex: <ex#> .", "an OWL or RDF ontology"),
        ("a.json", '{"aspirin": "D1"}', "no list of names, but JSON"),
        ("a.txt", "Mira took aspirin in Tartu.\n", "holds sentences"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(alframe.AlframeError, match=f"{name}.*{cause}"):
        alframe.read_words(tmp_path / name)


def test_sheets_may_be_labels_and_columns_that_are_not_read_are_named(tmp_path, caplog):
    book = openpyxl.Workbook()
    for sheet, name in ("Drugs", "aspirin"), ("disease", "flu"):
        book.create_sheet(sheet).append(["name", "Synonyme"])
        book[sheet].append([name, "x"])
    book.save(tmp_path / "a.xlsx")
    assert alframe.read_word_lists(tmp_path / "a.xlsx", label="drug") == {"drug": ["aspirin"], "disease": ["flu"]}
    assert "columns not read ('Synonyme'" in caplog.text


def test_each_row_goes_under_its_own_label(tmp_path):
    (path := tmp_path / "a.csv").write_text("term,label\naspirin,DRUG\nTartu,place\n")
    assert alframe.read_word_lists(path, label="drug") == {"drug": ["aspirin"], "place": ["Tartu"]}
    assert alframe.read_words(path, label="drug") == ["aspirin"]
    (text := tmp_path / "a.txt").write_text("Mira took aspirin in Tartu.")
    for options, labels in ([], ["DRUG", "place"]), (["--labels", "drug"], ["drug"]):
        arguments = ["train", str(text), "--words", str(path), *options, "-o", str(tmp_path / "a.alf")]
        assert CliRunner().invoke(main, arguments).exit_code == 0
        assert list(alframe.load(tmp_path / "a.alf").labels) == labels
