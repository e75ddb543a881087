import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

import alframe
from alframe import AlframeError, Document, Mention, Source, Statement
from alframe_plugins.documents import workbook

MODEL = Source("alframe", "guess")


def guessed(text, *found, **meta):
    """Each of `found` is a span's text and label, and perhaps its identifier."""
    spans = [
        Mention(at := text.index(name), at + len(name), label, 0.75, MODEL, *identifier)
        for name, label, *identifier in found
    ]
    return Document(text, meta=meta).saying([Statement(MODEL, [(0, len(text))], spans)])


@pytest.fixture
def report(tmp_path, registry):
    """Each sheet's rows, by the names of its header."""

    def report(documents):
        alframe.write(documents, tmp_path / "report.xlsx", registry=registry)
        sheets = {}
        for sheet in load_workbook(tmp_path / "report.xlsx"):
            assert {cell.data_type for row in sheet for cell in row} <= {"s", "n"}  # no formula
            header, *rows = sheet.values
            sheets[sheet.title] = [dict(zip(header, row, strict=True)) for row in rows]
        return sheets

    return report


def having(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_the_three_sheets(report):
    sheets = report(
        [
            guessed("Mira rode to Tartu. TARTU slept.", ("Mira", "PER"), ("Tartu", "LOC"), ("TARTU", "LOC"), id="a"),
            guessed("Nothing here.", id="b", ward=4),
            Document("Nobody read this.", meta={"id": "c"}),
            Document("Tartu", [Mention(0, 5, "LOC")], [(0, 5)], {"id": "d"}),
        ]
    )
    assert list(sheets) == ["Mentions", "Documents", "Entities"]
    assert having(sheets["Mentions"][2:3], "document", "text", "type", "start", "sentence", "confidence", "source") == [
        ("a", "TARTU", "LOC", 20, "TARTU slept.", 0.75, "alframe")
    ]
    assert having(sheets["Documents"], "document", "status", "mentions", "LOC count", "LOC", "ward") == [
        ("a", "guess", 3, 2, "Tartu; TARTU", None),
        ("b", "guess", 0, 0, None, 4),
        ("c", "not labelled", 0, 0, None, None),
        ("d", "answer", 1, 1, "Tartu", None),
    ]
    assert having(sheets["Entities"], "entity", "type", "mentions", "documents", "spellings") == [
        ("Tartu", "LOC", 3, 2, "Tartu (2); TARTU (1)"),
        ("Mira", "PER", 1, 1, "Mira (1)"),
    ]


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["IL-2", "il 2", "IL2", "IL\u20132"], 1),
        (["U.S.", "US", "U. S."], 1),
        (["New York", "New\nYork", "New Yo\u00adrk"], 1),
        (["CD4", "CD4-", "CD4+"], 3),
        (["1.5 mg", "15 mg", "1-5 mg", "-15 mg"], 4),
    ],
)
def test_only_spellings_of_one_name_are_grouped(report, names, count):
    assert len(report([guessed(name, (name, "X")) for name in names])["Entities"]) == count


def test_an_identifier_joins_names_and_keeps_namesakes_apart(report):
    found = [("aspirin", "D1"), ("ASA", "D1"), ("Aspirin", None), ("PCP", "D2"), ("PCP", "D3"), ("pcp", None)]
    rows = report([guessed(name, (name, "drug", identifier)) for name, identifier in found])["Entities"]
    assert having(rows, "identifier", "mentions") == [("D1", 3), (None, 1), ("D2", 1), ("D3", 1)]


@pytest.mark.parametrize("text", ["=1+1", "007", "1/2", "http://a.example", "<r><t>a</t></r>", "<r>&</r>", "a\x01b"])
def test_text_stays_text(report, text):
    sheets = report([guessed(text, (text, "X"), id=12345678901234567890, note=text)])
    [row] = sheets["Documents"]
    cells = row["text"], row["note"], sheets["Mentions"][0]["text"], sheets["Entities"][0]["entity"]
    assert (row["document"], *map(unescape, cells)) == ("12345678901234567890", *[text] * 4)


def test_a_page_is_given_however_late_its_document_comes(report):
    documents = [guessed("word " * 60_000), guessed("To Oslo", ("Oslo", "LOC"), page_starts=[0, 3])]
    assert having(report(documents)["Mentions"], "text", "page") == [("Oslo", 2)]


def test_a_long_cell_is_cut_to_what_excel_holds(report, caplog):
    text = report([guessed("Mira " + "🚲 " * 12_000, ("Mira", "PER"))])["Documents"][0]["text"]
    assert (len(text.encode("utf-16-le")) // 2, text[-1]) in [(32_767, "…"), (32_766, "…")]
    assert "cells cut" in caplog.text


def test_rows_go_on_in_further_sheets(report, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS", 4)
    sheets = report([guessed("Mira", ("Mira", "PER"), id=number) for number in range(6)])
    assert list(sheets) == ["Mentions", "Mentions 2", "Documents", "Documents 2", "Entities"]
    assert having(sheets["Mentions"] + sheets["Mentions 2"], "document") == [(number,) for number in range(6)]


def test_a_report_replaces_only_a_report(report, make, tmp_path, registry):
    report([guessed("Mira", ("Mira", "PER"))])
    assert report([guessed("Nothing.")])["Mentions"] == []
    with pytest.raises(AlframeError, match="list of mentions"):
        list(alframe.read_documents(tmp_path / "report.xlsx", registry=registry))
    (tmp_path / "report.xlsx").write_bytes(make.excel(budget=[[1]]))
    with pytest.raises(AlframeError, match="would be lost"):
        report([guessed("Mira")])
