"""The JSON that annotation tools export."""

import io
import json
import zipfile

import pytest

import alframe
from alframe import AlframeError

BIKE = "🚲 Mira rode to Tartu"
SCIENTIST = "\U0001f469\u200d\U0001f52c Mira left"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def region(start, end, label, **value):
    return {"type": "labels", "to_name": "body", "value": {"start": start, "end": end, "labels": [label], **value}}


def test_doccano_counts_utf16(read, tmp_path):
    (document,) = read("a.jsonl", lines({"id": 5, "text": BIKE, "label": [[3, 7, "PER"]]}))
    assert (document.spans, document.meta) == ([(2, 6, "PER")], {"id": 5})
    alframe.write([document], tmp_path / "out.jsonl", "doccano")
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == {"id": 5, "text": BIKE, "label": [[3, 7, "PER"]]}


@pytest.mark.parametrize(("format", "start"), [(None, 6), ("doccano-code-points", 4), ("doccano-graphemes", 2)])
def test_doccano_units(read, format, start):
    content = lines({"text": SCIENTIST, "label": [[start, start + 4, "PER"]]})
    assert read("a.jsonl", content, format=format)[0].spans == [(4, 8, "PER")]


def test_doccano_offsets_that_look_like_code_points_are_reported(read, caplog):
    read("a.jsonl", lines({"text": BIKE, "label": [[2, 6, "PER"]]}))
    assert "--from doccano-code-points): 1" in caplog.text


def test_a_zip_as_doccano_exports_it(read, quoted, samples):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("all.jsonl", samples["doccano.jsonl"][0])
    assert quoted(read("export.zip", packed.getvalue())) == [("Mira", "PER"), ("Tartu", "LOC")]


def test_space_at_a_spans_edge(read):
    (document,) = read("a.jsonl", lines({"text": "in Tartu  today", "spans": [{"start": 3, "end": 9, "label": "LOC"}]}))
    assert document.spans == [(3, 8, "LOC")]


def test_native_records_say_how_much_is_labelled(read):
    records = {"text": "a b"}, {"text": "a b", "spans": []}, {"text": "a b", "spans": [], "labelled": [[0, 1]]}
    assert [list(document.labelled) for document in read("a.jsonl", lines(*records))] == [[], [(0, 3)], [(0, 1)]]


def test_a_stored_pos_column_is_hidden_from_the_pos_task(read):
    content = lines({"text": "a", "token_offsets": [[[0, 1]]], "token_columns": {"pos": ["DET"]}})
    assert [read("a.jsonl", content, task=task)[0].columns for task in ("ner", "pos")] == [{"pos": ["DET"]}, {}]


def test_text_fields(read):
    content = lines({"pmid": 7, "Title": "One", "Abstract": "Two", "year": 2020})
    (joined,), (chosen,) = read("a.jsonl", content), read("a.jsonl", content, text_columns=["title"])
    assert (joined.text, joined.meta) == ("One\n\nTwo", {"pmid": 7, "year": 2020})
    assert (chosen.text, chosen.meta["Abstract"]) == ("One", "Two")


def test_label_studio_skipped_and_doubled_tasks(read, quoted, caplog):
    early = {"updated_at": "2025-01-01", "result": [region(0, 4, "LOC")]}
    late = {"updated_at": "2025-02-01", "result": [region(0, 4, "PER"), {"type": "relation"}]}
    annotations = [late, early], [late, early | {"ground_truth": True}], [{"was_cancelled": True, "result": []}], []
    tasks = [{"data": {"body": "Mira left", "source": "a longer field"}, "annotations": some} for some in annotations]
    documents = read("a.json", json.dumps(tasks, indent=1))
    assert quoted(documents) == [("Mira", "PER"), ("Mira", "LOC")]
    assert [document.is_labelled for document in documents] == [True, True, False, False]
    assert "for a later one by the same annotator: 2" in caplog.text
    assert "skipped tasks, read as unlabelled: 1" in caplog.text


@pytest.mark.parametrize("start", [2, 3])
def test_label_studio_offsets_old_and_new(read, start):
    task = {"data": {"body": BIKE}, "completions": [{"result": [region(start, start + 4, "PER", text="Mira")]}]}
    assert read("a.json", json.dumps([task]))[0].spans == [(2, 6, "PER")]


def test_prodigy_answers(read):
    def record(text, answer, *spans, view="ner_manual"):
        listed = [{"start": start, "end": end, "label": label} for start, end, label in spans]
        return {"text": text, "spans": listed, "answer": answer, "_view_id": view, "_input_hash": len(text)}

    content = lines(
        record("Mira left Tartu", "accept", (0, 4, "PER"), view="ner"),
        record("No one", "accept"),
        record("Ode", "ignore", (0, 3, "PER")),
        record("Mira left Tartu", "reject", (5, 9, "LOC"), view="ner"),
        record("Mira left Tartu", "accept", (10, 15, "LOC"), view="ner"),
    )
    assert {d.text: (list(d.spans), list(d.labelled)) for d in read("a.jsonl", content)} == {
        "No one": ([], [(0, 6)]),
        "Ode": ([], []),
        "Mira left Tartu": ([(0, 4, "PER"), (10, 15, "LOC")], [(0, 4), (10, 15)]),
    }


def test_prodigy_token_ends_are_inclusive(read, tmp_path):
    alframe.write(read("a.conll", "in O\nNew B-LOC\nYork I-LOC\n"), tmp_path / "out.jsonl", "prodigy")
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert record["spans"] == [
        {"start": 3, "end": 11, "token_start": 1, "token_end": 2, "label": "LOC", "text": "New York"}
    ]
    del record["spans"][0]["start"], record["spans"][0]["end"]
    assert read("b.jsonl", lines(record))[0].spans == [(3, 11, "LOC")]


def test_numbered_tags_need_their_names(read, quoted):
    content = lines({"id": "0", "tokens": ["Mira", "left"], "ner_tags": [1, 0], "pos_tags": [22, 38]})
    with pytest.raises(AlframeError, match=r"line 1: the tags are numbers.*--tag-names"):
        read("a.jsonl", content)
    documents = read("a.jsonl", content, tag_names=["O", "B-PER"])
    assert (quoted(documents), documents[0].meta) == ([("Mira", "PER")], {"id": "0"})


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"text": "b"', "not valid JSON"),
        ('{"text": "b}', "not valid JSON"),
        ("[1]", "must be an object"),
        ('{"words_of": "b"}', "no field 'text'"),
        ('{"text": 5}', "'text' cannot be 5"),
        ('{"text": "b", "spans": [{"start": 0, "end": 2, "label": "X"}]}', "0-2 is not within the text"),
        ('{"text": "b", "spans": [{"start": "zero", "end": 1, "label": "X"}]}', "not whole numbers"),
        ('{"text": "b", "spans": [{"start": 0, "end": 1}]}', "no usable label"),
        ('{"text": "b", "token_offsets": [[[0, 5]]]}', "does not fit"),
    ],
)
def test_faults(read, second, message):
    with pytest.raises(AlframeError, match=f"a.jsonl, line 2: .*{message}"):
        read("a.jsonl", f'{{"text": "a"}}\n{second}\n{{"text": "c"}}\n')


def test_records_that_straddle_the_blocks_of_a_file(read):
    records = [{"text": "é" * (997 * i), "n": i} for i in range(40)]
    for content in (lines(*records), json.dumps(records)):
        assert [(d.text, d.meta["n"]) for d in read("a.json", content)] == [(r["text"], r["n"]) for r in records]
    with pytest.raises(AlframeError, match="ends inside its list"):
        read("a.json", json.dumps(records)[:-1])
