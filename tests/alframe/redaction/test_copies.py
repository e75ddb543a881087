"""The folder of copies, and that nothing which was removed is in it."""

import csv
import json
import re
import tempfile
import unicodedata
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from attrs import evolve
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import alframe
from alframe.cli import main
from alframe.jobs.redacting import write_copies
from alframe.project import Project, redact
from alframe.redaction.copies import read_files
from alframe.redaction.places import FOUND, Places

RODE = "yesterday {} rode to Tartu by train ."
COPY = "yesterday [PER] rode to [LOC] by train ."


def run(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == status, result.output
    return result.output


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/x.txt").write_text(RODE.format("Anton Berg"))


def plain(text):
    """The naive way to compare, a word at a time."""
    text = re.sub(r"[-\u00ad]\r?\n|\u00ad", "", text)
    letters = (sign for sign in unicodedata.normalize("NFKD", text).casefold() if not unicodedata.combining(sign))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters)))


@st.composite
def respelled(draw, name):
    case = draw(st.sampled_from([str, str.upper, str.lower, plain]))
    name = case(name).replace(" ", draw(st.sampled_from([" ", "\n", "\r\n", "\u00a0", "  \n ", "_", "-"])))
    if (at := draw(st.integers(0, 3))) and name[at - 1 : at + 1].isalpha():
        name = name[:at] + draw(st.sampled_from(["-\n", "\u00ad", "-\r\n"])) + name[at:]
    return unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), name) + draw(st.sampled_from(["", "'s", "’s"]))


@st.composite
def cases(draw):
    """No other word of the output has a q or a z, so no name can turn up in it by chance."""
    word = st.tuples(st.sampled_from("QZŽ"), st.text("bdkvzáéöüčñ", min_size=3, max_size=7)).map("".join)
    name = draw(st.lists(word, min_size=1, max_size=3).map(" ".join))
    parts = st.one_of(respelled(name), st.sampled_from(name.split()).flatmap(respelled))
    return name, draw(st.lists(parts, min_size=3, max_size=5))


@given(cases(), st.sampled_from(["model", "list", "answer"]), st.sampled_from([".txt", ".csv", ".jsonl"]))
def test_no_removed_string_is_in_any_byte_of_the_output(tagger, case, finder, suffix):
    name, (in_file_name, in_field, *in_text) = case
    text = RODE.format(name) + "".join(f"\n\nit rained all week , and {other} went out ." for other in in_text)
    record = {"who": in_field, "hidden": name, "text": text}
    first = Places.of([(10, 10 + len(name), "PER")] * (finder == "model"), FOUND)

    def suspected(tagger, corpus, letters):  # a real model would hide a fault, since it suspects any new word
        return first[np.full(len(first), letters.text.startswith(text))]

    with tempfile.TemporaryDirectory() as scratch, mock.patch("alframe.jobs.redacting.suspected", suspected):
        (folder := Path(scratch, "in", plain(in_file_name))).mkdir(parents=True)
        with (folder / f"on {plain(in_file_name).upper()}{suffix}").open("w", encoding="utf-8", newline="") as out:
            if suffix == ".csv":
                csv.writer(out).writerows([record.keys(), record.values()])
            else:
                out.write(text if suffix == ".txt" else json.dumps(record))
        answers = [alframe.Document(name, [(0, len(name), "PER")])] * (finder == "answer")
        redactor = alframe.Redactor(tagger, pseudonyms=True, always=[name] * (finder == "list"), answers=answers)
        sources = read_files(folder.parent)
        write_copies(redactor, sources, Path(scratch, "out"), keep=["who"] * (suffix != ".txt"))
        [(path, copy)] = contents(Path(scratch, "out")).items()
    copy = "\n".join(map(" ".join, json.loads(copy).items())) if suffix == ".jsonl" else copy
    assert "by train" in copy and copy.count("rained all week") == len(in_text)
    letters = plain(path + copy).replace(" ", "")
    assert not [word for word in ["q", "z", *plain(name).split()] if word in letters]


def test_the_command_writes_copies_and_says_what_is_left(model):
    Path("in/deep").mkdir()
    Path("in/deep/y.md").write_bytes(b"it rained all week ,\r\nand nobody went out .\r\n")
    said = run("redact", model, "in", "-o", "out")
    assert contents(Path("out")) == {"x.txt": COPY, "deep/y.md": "it rained all week ,\r\nand nobody went out .\r\n"}
    assert "labelled text: 0.0% (95% interval: 0.0% to" in said and "  PER: 0.0%" in said
    assert "Removed: PER 1, LOC 1." in said
    assert "Berg" not in said


def test_a_document_becomes_plain_text(model):
    import docx

    document = docx.Document()
    document.add_paragraph(RODE.format("Lena"))
    document.core_properties.author = "Yusuf Kaya"
    document.save("in/x.docx")
    run("redact", model, "in", "-o", "out")
    assert {name: text.strip() for name, text in contents(Path("out")).items()} == {"x.docx.txt": COPY, "x.txt": COPY}


def test_a_table_keeps_its_text_columns_and_those_asked_for(model):
    rows = [
        ["id", "Who", "Subject", "Body", "sum"],
        ["1234567", "berg, a.", "= it rained", RODE.format("Anton Berg"), "3"],
    ]
    with Path("t.csv").open("w", newline="") as out:
        csv.writer(out).writerows([*rows, ["2", "", "", "it rained all week ,\n\nand nobody went out .", "4"]])
    texts = "--text-column", "Subject", "--text-column", "Body"
    assert "(see --keep): id, Who, sum." in run("redact", model, "t.csv", "-o", "a", *texts)
    assert next(csv.reader(Path("a/t.csv").read_text().splitlines())) == ["Subject", "Body"]
    run("redact", model, "t.csv", "-o", "b", *texts, "--keep", "id", "--keep", "Who")
    with Path("b/t.csv").open(newline="") as copy:
        assert list(csv.reader(copy))[1:] == [
            ["1234567", "[PER], a.", "'= it rained", COPY],
            ["2", "", "", "it rained all week ,\n\nand nobody went out ."],
        ]


def test_records_lose_their_other_fields_and_their_marked_spans(model):
    spans = [{"start": 25, "end": 31, "label": "PER", "text": "nobody"}]
    records = [
        {
            "id": 7,
            "text": "it rained all week , and nobody went out .",
            "spans": spans,
            "meta": {"by": ["Nobody"], "n": [1]},
        }
    ]
    Path("r.jsonl").write_text("\n".join(map(json.dumps, records)))
    run("redact", model, "r.jsonl", "-o", "a")
    assert json.loads(Path("a/r.jsonl").read_text()) == {"text": (copy := "it rained all week , and [PER] went out .")}
    run("redact", model, "r.jsonl", "-o", "b", "--keep", "id", "--keep", "by", "--keep", "n")
    assert json.loads(Path("b/r.jsonl").read_text()) == {"id": 7, "by": ["[PER]"], "n": [1], "text": copy}


def test_a_name_that_was_found_in_one_text_goes_from_the_others(tagger, monkeypatch):
    monkeypatch.setattr("alframe.text.spool.CHARACTERS_IN_MEMORY", 1)
    Path("in/a.txt").write_text(text := "it rained all week , and nobody went out .")
    Path("in/b.txt").write_text("it rained all week .\n" * 15_000)  # so that the next is in another batch
    Path("in/c.jsonl").write_text(json.dumps({"text": "Went Out, Nobody", "spans": [[0, 8, "PER"], [10, 16, "PER"]]}))
    assert alframe.Redactor(tagger)(text) == text
    done = alframe.redact(tagger, "in", "out", jobs=1)
    assert Path("out/a.txt").read_text() == "it rained all week , and nobody [PER] ."
    assert "went" not in str(done.doubts)
    alframe.redact(tagger, "in", "spared", never=["went out"], jobs=1)
    assert Path("spared/a.txt").read_text() == text


def test_the_names_in_a_messages_headers_go_from_its_text(tagger):
    text = "it rained all week , and nobody went out ."
    Path("m.eml").write_text(f'From: a@example.org\nTo: b@example.org, "Nobody, Zed" <z@example.org>\n\n{text}')
    assert alframe.redact(tagger, "m.eml", "out").removed == {"NAME": 1}
    assert contents(Path("out")) == {"m.txt": text.replace("nobody", "[NAME]")}


def test_each_correspondent_gets_a_pseudonym_with_a_name_in_the_key(tagger):
    Path("m.eml").write_text("From: Quilla Vex <a@example.org>\nTo: Zorn Plim <b@example.org>\n\nzorn and quilla")
    with mock.patch("alframe.jobs.redacting.suspected", return_value=Places.of([])):
        alframe.redact(tagger, "m.eml", "out", key="key.csv")
    assert contents(Path("out")) == {"m.txt": "[NAME 1] and [NAME 2]"}
    assert list(csv.reader(Path("key.csv").read_text("utf-8-sig").splitlines()))[1:] == [
        ["[NAME 1]", "Zorn"],
        ["[NAME 2]", "Quilla"],
    ]


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_known_name_goes_though_the_training_texts_had_it_in_lower_case(is_listed):
    text = "Thanks bram , the will of bram will do ."
    loop = alframe.Loop(alframe.Corpus.from_tokens([text.split(), ["Then", "Mira", "left"]] * 9, range(18)), ["PER"])
    for number in range(18):
        loop.teach(number, 0, len(loop.pool.tokens(number)), [(1, 2, "PER")] * (number % 2))
    Path("m.eml").write_text(f"From: a@example.org\nTo: {'' if is_listed else 'Will Bram'} <b@example.org>\n\n{text}")
    alframe.redact(loop.tagger(), "m.eml", "out", always=["Will Bram"] * is_listed)
    assert contents(Path("out")) == {"m.txt": text.replace("bram", "[NAME]")}


def test_records_keep_their_own_text_fields_and_none_of_their_facts(tagger):
    text = RODE.format("Anton Berg")
    spans = [
        {"start": 10, "end": 20, "label": "PER", "attributes": {"kin": "Berg"}},
        {"start": 29, "end": 34, "label": "LOC", "identifier": "Q13972"},
    ]
    record = {"text": text, "spans": spans, "relations": [{"head": 0, "tail": 1, "label": "visits"}]}
    Path("r.jsonl").write_text("\n".join(map(json.dumps, [record, {"title": text, "abstract": text}, record])))
    assert alframe.redact(tagger, "r.jsonl", "out").files == ["r.jsonl"]
    copies = list(map(json.loads, Path("out/r.jsonl").read_text().splitlines()))
    assert copies == [{"text": COPY}, {"title": COPY, "abstract": COPY}, {"text": COPY}]


def test_file_names(model):
    for name in ("aberg_2020", "anton berg", "Anton-Berg", "Yusuf Kaya", "noor_haddad", "doc_000012", "mrn 1234567"):
        Path(f"in/{name}.txt").write_text("it rained all week")
    assert "a name was taken: 5." in run("redact", model, "in", "-o", "a", "--key", "key.csv")
    names = " ".join(contents(Path("a")))
    assert len(contents(Path("a"))) == 8 and "doc_000012.txt" in names and "x.txt" in names
    assert not re.search(r"anton|\bberg|yusuf|kaya|noor|haddad|1234567", names.lower())
    key = list(csv.reader(Path("key.csv").read_text("utf-8-sig").splitlines()))
    assert ["[PER 1]", "Anton Berg"] in key and ["mrn [NUMBER].txt", "in/mrn 1234567.txt"] in key
    assert Path("key.csv").stat().st_mode & 0o077 == 0
    run("redact", model, "in", "-o", "b", "--number-files")
    assert sorted(contents(Path("b"))) == [f"{number}.txt" for number in range(1, 9)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o in", "not a new or empty folder"),
        ("-o in/x.txt", "not a new or empty folder"),
        ("-o -", "not a new or empty folder"),
        ("-o in/out", "lies inside in"),
        ("-o no/out", "there is no folder"),
        ("-o out --key out/key.csv", "would be shared"),
        ("-o out --key in/x.txt", "would be lost"),
        ("-o out --keep id", "field 'id' to keep"),
        ("-o out --always none.txt", "no such file"),
    ],
)
def test_refusals_write_nothing(model, options, cause):
    assert cause in run("redact", model, "in", *options.split(), status=1)
    assert list(contents(Path())) == ["in/x.txt"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": None}, "not a model"),
        ({"files": [alframe.Document("Mira")]}, "not a path"),
        ({"files": "Mira left. " * 50}, "no such file"),
        ({"files": []}, "no files"),
        ({"always": None}, "lists of names"),
        ({"keep": [3]}, "'3' to keep"),
    ],
)
def test_a_wrong_call_is_told_what_to_give(tagger, changes, cause):
    with pytest.raises(alframe.AlframeError, match=cause):
        alframe.redact(**{"model": tagger, "files": "in", "output": "out"} | changes)


def test_a_failure_half_way_leaves_nothing(model):
    Path("in/y.txt").write_text("it rained all week . " * 15_000)
    Path("in/z.jsonl").write_text('{"text": "Mira"}\n' * 400 + "{broken")
    assert "z.jsonl" in run("redact", model, "in", "-o", "out", "--key", "key.csv", status=1)
    assert [path.name for path in Path().iterdir()] == ["in"]


def test_a_long_file_is_copied_whole(tagger, monkeypatch):
    monkeypatch.setattr("alframe_plugins.formats.text.PART_CHARACTERS", 100_000)
    Path("in/x.txt").write_text((RODE.format("Lena") + "\n\n") * 8_000)
    assert alframe.redact(tagger, "in", "out", jobs=1).texts > 1
    assert Path("out/x.txt").read_text() == (COPY + "\n\n") * 8_000


def test_doubts_are_words_that_were_left_in(tagger):
    Path("in/x.txt").write_text(
        "Lena said that Prices in zzq would rise again\n\nwe met him near the Old bridge in town"
    )
    done = alframe.redact(tagger, "in", "out", recall=0.5)
    copy = " ".join(Path("out/x.txt").read_text().split())
    assert done.doubts and all(doubt.text in doubt.context and doubt.context in copy for doubt in done.doubts)
    assert done.doubts == sorted(done.doubts, key=lambda doubt: -doubt.chance)


def test_a_model_with_no_confidences_redacts_and_says_that_it_cannot_tell(tagger):
    evolve(tagger, calibration=None, card={}).save("old.alf")
    assert "cannot tell how many names are left" in run("redact", "old.alf", "in", "-o", "out")
    assert contents(Path("out")) == {"x.txt": COPY}


def test_a_project_covers_what_people_marked_in_its_texts_and_in_others(tagger):
    text = "it rained all week , and nobody went out ."
    documents = [
        alframe.Document(text, [(25, 31, "PER")], [(0, len(text))], {"id": "Mira"}),
        alframe.Document("Nobody"),
    ]
    with Project.create("project", documents, ["PER", "LOC"]) as project:
        project.set_note("redaction", "Tartu", "never")
        redact(project, (), "a", tagger=tagger)
        redact(project, "in", "b", tagger=tagger)
    assert contents(Path("a")) == {"1.txt": text.replace("nobody", "[PER]"), "2.txt": "[PER]"}
    assert contents(Path("b")) == {"x.txt": COPY.replace("[LOC]", "Tartu")}
    assert "cannot tell" in run("redact", "project", "-o", "c")
    assert "nobody" not in str(contents(Path("c"))).lower()
    assert "lies inside project" in run("redact", "project", "-o", "project/out", status=1)


def test_a_project_can_leave_some_labels_in(toy, model):
    text = toy(100)
    origins = text.corpus.sentence_offsets
    spans = [(origins[i] + a, origins[i] + b, label) for i, row in enumerate(text.spans) for a, b, label in row]
    Project.create("project", text.corpus.to_documents(alframe.Spans.of(spans)), ["PER", "LOC"]).close()
    printed = run("redact", "project", "in", "-o", "a", "--labels", "PER")
    assert contents(Path("a")) == {"x.txt": COPY.replace("[LOC]", "Tartu")}
    assert "PER: " in printed and "LOC: " not in printed  # the estimate is of the label that went
    run("redact", "project", "in", "-o", "b")
    assert contents(Path("b")) == {"x.txt": COPY}
    assert "Did you mean" in run("redact", "project", "-o", "c", "--labels", "PERS", status=1)
    assert "name its project" in run("redact", model, "in", "-o", "c", "--labels", "PER", status=2)


def test_a_model_whose_project_has_names_to_always_remove_needs_a_list(tagger, caplog):
    tagger.with_card(redaction_lists={"always": 1, "never": 0}).save("listed.alf")
    assert "Give the project" in run("redact", "listed.alf", "in", "-o", "out", status=1)
    Path("names.txt").write_text("train")
    run("redact", "listed.alf", "in", "-o", "out", "--always", "names.txt")
    assert "Check that --always has them" in caplog.text
    assert contents(Path("out")) == {"x.txt": COPY.replace("train", "[NAME]")}


def test_a_large_project_copies_the_texts_on_its_disk_and_numbers_them(tagger, monkeypatch):
    monkeypatch.setattr("alframe.project.log.places.POOL_WORDS", 100)
    texts = [alframe.Document(RODE.format("Lena") + " ." * n, meta={"id": f"Lena {n}"}) for n in range(50)]
    with Project.create("project", texts, ["PER", "LOC"]) as project:
        assert len(project.texts.reserve)
        redact(project, (), "out", tagger=tagger, key="key.csv", always=["44"])
    copies = contents(Path("out"))
    assert set(copies) == {f"{number}.txt" for number in range(1, 51)} and "Lena" not in str(copies)
    assert "44.txt,44: Lena 43" in Path("key.csv").read_text()
