"""Files whose texts or cells were changed on the way, by an editor, a spreadsheet or another system."""

import json
import unicodedata

import pytest

import alframe
from alframe import Document, Mention

TEXT = "Jörg left Köln\nfor Tartu, and\nthen for Riga, Oslo and Bern today."
NAMES = ["Jörg", "Köln", "Tartu", "Riga", "Oslo", "Bern"]
PLACES = [(TEXT.index(name), TEXT.index(name) + len(name)) for name in NAMES]
CHANGES = {
    "accents apart": lambda text: unicodedata.normalize("NFD", text),
    "padded": lambda text: f"  {text} ",
    "CRLF": lambda text: text.replace("\n", "\r\n"),
}


def shapes(text, quote):
    spans = [{"start": a, "end": b} | ({"text": TEXT[a:b]} if quote else {}) for a, b in PLACES]
    located = [{"infons": {"type": "X"}, "locations": [{"offset": a, "length": b - a}]} for a, b in PLACES]
    return [
        {"text": text, "spans": [span | {"label": "X"} for span in spans]},
        {"text": text, "spans": [span | {"label": "X"} for span in spans], "answer": "accept"},
        {"text": text, "label": [span | {"labels": ["X"]} for span in spans]},
        {"text": text, "label": [[a, b, "X"] for a, b in PLACES]},
        {"passages": [{"offset": 0, "text": text, "annotations": located}]},
    ]


@pytest.mark.parametrize("quote", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_spans_stay_on_their_words(read, quoted, change, quote):
    for record in shapes(CHANGES[change](TEXT), quote):
        found = quoted(read("a.jsonl", json.dumps(record)))
        assert [unicodedata.normalize("NFC", words) for words, _ in found] == NAMES, record


def test_moving_spans_is_said(read, quoted, caplog):
    documents = read("a.json", json.dumps([["🚲 to Tartu today", {"entities": [[6, 11, "LOC"]]}]]))
    assert quoted(documents) == [("Tartu", "LOC")]
    assert "since their offsets count an emoji as two characters" in caplog.text


def test_a_span_that_is_meant_to_cut_a_word_stays(read, quoted):
    record = {"text": " Hamburgs Hafen", "spans": [{"start": 1, "end": 8, "label": "LOC"}]}
    assert quoted(read("a.jsonl", json.dumps(record))) == [("Hamburg", "LOC")]


@pytest.mark.parametrize("format", ["jsonl", "doccano", "prodigy", "label-studio"])
def test_our_own_spans_are_never_moved(tmp_path, registry, format):
    alframe.write([Document("  ab cd", [Mention(3, 5, "X")], [(0, 7)])], tmp_path / "a", format, registry=registry)
    (document,) = alframe.read_documents(tmp_path / "a", registry=registry)
    assert document.spans == [(3, 4, "X")]


@pytest.mark.parametrize("numbers", [("1E+00", "2E+00", "3E+00"), ("1.0", "2.0", "3.0"), ("1.00E+00", "2", "3")])
def test_row_numbers_are_never_the_words(read, quoted, numbers):
    rows = zip(numbers, ["Mira", "left", "Tartu"], ["B-PER", "O", "B-LOC"], strict=True)
    assert quoted(read("a.tsv", "\n".join(map("\t".join, rows)))) == [("Mira", "PER"), ("Tartu", "LOC")]


@pytest.mark.parametrize("outside", ["OTHER.", "ＯＴＨＥＲ", "Other"])
def test_the_word_for_outside_in_any_spelling(read, quoted, outside):
    (document,) = read("a.csv", f"sentence,word,tag\n1,Mira,PERSON\n１,left,{outside}\n1.0,early,OTHER\n")
    assert (document.text, quoted([document])) == ("Mira left early", [("Mira", "PERSON")])


def test_a_label_is_one_label_however_its_accents_are_stored(read):
    (document,) = read("a.conll", "Oslo\tB-ciudád\nto\tO\nBern\tB-ciuda\u0301d\n")
    assert len({span.label for span in document.spans}) == 1
