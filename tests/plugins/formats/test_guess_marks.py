"""A guess stays a guess through every format that has a way to say so."""

import csv
import json
from pathlib import Path

import pytest

import alframe
from alframe import Document, Mention, Source, Statement

TEXT = "Mira left Tartu. Ode slept in Riga."
MODEL = Source("model", "guess")
GUESSED = [Mention(0, 4, "PER", 0.9), Mention(17, 20, "PER", 0.75), Mention(30, 34, "LOC", 0.5, identifier="Q1773")]
GUESS = Statement(MODEL, [(0, len(TEXT))], GUESSED)
ANSWER = Statement(Source(), [(0, 16)], [Mention(0, 4, "PER"), Mention(10, 15, "LOC")])
WITH_DETAILS = ["jsonl", "conllu", "brat", "label-studio", "prodigy", "xmi", "spacy"]
WITH_MARKS = [*WITH_DETAILS, "doccano", "hf", "webanno", "columns", "bioes", "io", "layers"]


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


@pytest.mark.parametrize("source", [MODEL, Source("ann", "person")])
def test_a_text_of_one_source_reads_as_the_resolver_gives_it(again, source):
    def shown(document):
        spans = [(span, span.confidence, span.source, span.identifier) for span in document.spans]
        return spans, document.labelled, document.guessed, document.statements

    written = Document(TEXT).saying([Statement(source, [(0, len(TEXT))], GUESSED)])
    assert shown(again([written], "jsonl")[0]) == shown(written)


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


@pytest.mark.parametrize("guess", [GUESS, Statement(MODEL, [(0, len(TEXT))])], ids=["spans", "no entities"])
@pytest.mark.parametrize("name", ["out.conll", "out.tsv.gz", "out.tsv3", "out.ann", "out.xmi"])
def test_a_single_file_keeps_its_guesses(tmp_path, registry, quoted, name, guess):
    alframe.write([written := Document(TEXT).saying([ANSWER, guess])], tmp_path / name, registry=registry)
    (document,) = alframe.read_documents(tmp_path, registry=registry)
    answered = document.answered()
    assert (quoted([document]), quoted([answered])) == (quoted([written]), [("Mira", "PER"), ("Tartu", "LOC")])
    assert not any("slept" in answered.text[start:end] for start, end in answered.labelled)


def test_damaged_marks_are_refused(read):
    with pytest.raises(alframe.AlframeError, match=r"a\.conll\.marks: it is damaged"):
        read("a.conll", "Mira\tB-PER\n", {"a.conll.marks": '{"guessed_words": 3}'})


@pytest.mark.parametrize("format", ["jsonl", "conllu", "hf", "columns", "spacy", "brat", "webanno"])
def test_guessed_parts_of_speech_stay_guesses(tmp_path, registry, format):
    if format == "spacy":
        pytest.importorskip("spacy")
    guess = Statement(MODEL, [(0, 9)], [Mention(0, 4, "PROPN"), Mention(5, 9, "VERB")])
    path = tmp_path / f"out{alframe.usual_suffix(format, registry)}"
    alframe.write([Document("Mira left").saying([guess])], path, format, "pos", registry=registry)
    (document,) = alframe.read_documents(path, "pos", format, registry=registry)
    assert (document.spans, document.answered().spans) == (guess.spans, [])


def test_columns_of_guesses_are_the_same_bytes_as_those_of_answers(tmp_path, registry):
    """So whatever reads or scores them cannot tell. Writing answers over them takes the marks away."""
    path, guessed = tmp_path / "out.conll", Document(TEXT).saying([GUESS])
    alframe.write([guessed], path, registry=registry)
    content = path.read_bytes()
    alframe.write([Document(TEXT, GUESSED, [(0, len(TEXT))])], path, registry=registry)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (content, [path])


def test_edited_columns_are_all_guesses_but_other_line_ends_are_no_edit(tmp_path, read, caplog):
    alframe.write([Document(TEXT).saying([ANSWER, GUESS])], tmp_path / "out.conll")
    content = (tmp_path / "out.conll").read_text()
    assert len(read("out.conll", content.replace("\n", "\r\n"))[0].answered().spans) == 2
    assert not read("out.conll", f"Then\tO\n{content}")[0].answered().labelled
    assert "changed since out.conll.marks was written" in caplog.text
    assert "--checked" in caplog.text


@pytest.mark.parametrize("format", [format for format in WITH_MARKS if format != "spacy"])
@pytest.mark.parametrize("statements", [[GUESS], [ANSWER, GUESS]], ids=["predicted", "filled"])
def test_guesses_stay_guesses_when_a_label_is_renamed(tmp_path, registry, quoted, format, statements):
    suffix = alframe.usual_suffix(format, registry).removesuffix(".zip")
    alframe.write([Document(TEXT).saying(statements)], path := tmp_path / f"out{suffix}", format, registry=registry)
    for file in filter(Path.is_file, tmp_path.rglob("*")):
        file.write_bytes(file.read_bytes().replace(b"LOC", b"TOWN"))
    documents = list(alframe.read_documents(path, registry=registry))
    assert ("Riga", "TOWN") in quoted(documents)
    answers = {words for words, _ in quoted(document.answered() for document in documents)}
    assert answers <= ({"Mira", "Tartu"} if ANSWER in statements else set())
    checked = alframe.read_documents(path, registry=registry, checked=True)
    assert ("Riga", "TOWN") in quoted(document.answered() for document in checked)


def test_guesses_stay_guesses_when_spans_or_the_text_are_edited(read, tmp_path):
    alframe.write([Document(TEXT).saying([GUESS])], tmp_path / "out.jsonl", "doccano")
    record = json.loads((tmp_path / "out.jsonl").read_text())
    for edit in {"label": []}, {"label": [[10, 15, "LOC"]]}, {"text": f"{TEXT} Lena woke."}:
        (document,) = read("back.jsonl", json.dumps(record | edit))
        assert (document.is_labelled, document.answered().labelled) == (True, [])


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
