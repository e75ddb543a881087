"""A guess stays a guess through every format that has a way to say so."""

import csv
import json

import pytest

import alframe
from alframe import Document, Mention, Source, Statement

TEXT = "Mira left Tartu. Ode slept in Riga."
MODEL = Source("model", "guess")
GUESSED = [Mention(0, 4, "PER", 0.9), Mention(17, 20, "PER", 0.75), Mention(30, 34, "LOC", 0.5, identifier="Q1773")]
GUESS = Statement(MODEL, [(0, len(TEXT))], GUESSED)
ANSWER = Statement(Source(), [(0, 16)], [Mention(0, 4, "PER"), Mention(10, 15, "LOC")])
WITH_DETAILS = ["jsonl", "conllu", "brat", "label-studio", "prodigy", "xmi", "spacy"]
WITH_MARKS = [*WITH_DETAILS, "doccano", "hf", "webanno"]


@pytest.fixture
def again(tmp_path, registry):
    def again(documents, format, **options):
        if format == "spacy":
            pytest.importorskip("spacy")
        path = tmp_path / f"out{alframe.usual_suffix(format, registry)}"
        alframe.write(documents, path, format, registry=registry)
        return list(alframe.read_documents(path, registry=registry, **options))

    return again


@pytest.mark.parametrize("format", WITH_MARKS)
def test_guesses_come_back_as_guesses(again, quoted, format):
    written = [Document(TEXT).saying([GUESS]), Document("It rained.").saying([Statement(MODEL, [(0, 10)])])]
    read = again(written, format)
    assert quoted(read) == quoted(written)
    assert all(document.is_labelled for document in read)
    assert not any(document.answered().labelled or document.answered().spans for document in read)
    checked = [document.answered() for document in again(written, format, checked=True)]
    assert (quoted(checked), all(document.is_labelled for document in checked)) == (quoted(written), True)


@pytest.mark.parametrize("format", WITH_MARKS)
def test_a_filled_text_keeps_its_answers_apart(again, quoted, format):
    written = [Document(TEXT).saying([ANSWER, GUESS])]
    answered = [document.answered() for document in again(written, format)]
    assert quoted(answered) == [("Mira", "PER"), ("Tartu", "LOC")]
    known = "".join(document.text[start:end] for document in answered for start, end in document.labelled)
    assert "".join(known.split()) == "MiraleftTartu."


@pytest.mark.parametrize("format", WITH_DETAILS)
def test_confidences_and_identifiers_travel(again, format):
    (document,) = again([Document(TEXT).saying([GUESS])], format)
    assert [(span.confidence, span.identifier) for span in document.spans] == [
        (0.9, None),
        (0.75, None),
        (0.5, "Q1773"),
    ]


def test_each_tools_own_way_is_used(tmp_path):
    written = [Document(TEXT).saying([GUESS])]
    alframe.write(written, tmp_path / "studio.json")
    alframe.write(written, tmp_path / "prodigy.jsonl", "prodigy")
    (task,), record = (json.loads((tmp_path / name).read_text()) for name in ("studio.json", "prodigy.jsonl"))
    assert (task["annotations"], [one["model_version"] for one in task["predictions"]]) == ([], ["model"])
    assert ("answer" in record, len(record["spans"])) == (False, 3)


def test_the_list_of_mentions_says_who_gave_each(tmp_path):
    alframe.write([Document(TEXT).saying([ANSWER, GUESS])], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [[row[key] for key in ("text", "source", "status", "identifier")] for row in csv.DictReader(file)]
    answers = [["Mira", "file", "answer", ""], ["Tartu", "file", "answer", ""]]
    assert rows == [*answers, ["Ode", "model", "guess", ""], ["Riga", "model", "guess", "Q1773"]]


def test_columns_say_that_they_cannot_mark_guesses(again, caplog):
    again([Document(TEXT).saying([GUESS])], "columns")
    assert "which columns cannot tell from answers" in caplog.text


def test_guesses_that_a_person_corrected_in_doccano_are_answers(read, tmp_path):
    alframe.write([Document(TEXT).saying([GUESS])] * 2, tmp_path / "out.jsonl", "doccano")
    untouched, edited = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    edited["label"].append([10, 15, "LOC"])
    documents = read("back.jsonl", f"{json.dumps(untouched)}\n{json.dumps(edited)}")
    assert [len(document.answered().spans) for document in documents] == [0, 4]


@pytest.mark.parametrize(
    "fields",
    [
        {"spans": [{"start": 0, "end": 4, "label": "PER", "token_start": 0, "token_end": 0}]},  # Prodigy's, no answer
        {"spans": [{"start": 0, "end": 4, "label": "PER", "guess": True}]},
        {"entities": [{"start": 0, "end": 4, "text": "Mira", "label": "PER", "score": 0.8}]},
        {"predictions": [[0, 4, "PER"]]},
        {"entities": [{"start": a, "end": a + 2, "entity": f"{p}-PER", "score": 0.8} for a, p in [(0, "B"), (2, "I")]]},
    ],
)
def test_other_tools_guesses(read, fields):
    (document,) = read("a.jsonl", json.dumps({"text": TEXT, **fields}))
    assert (document.spans, document.answered().spans, document.answered().labelled) == ([(0, 4, "PER")], [], [])
