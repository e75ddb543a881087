"""Several people in one file or in several, and the texts that none of them opened."""

import csv
import io
import json
import random
import zipfile

import pytest

import alframe
from alframe import AlframeError, Document, Mention, Source, Statement

TEXT = "Mira left Tartu. Ode slept."
SPANS = {
    "ann": [(0, 4, "PER"), (10, 15, "LOC"), (17, 20, "PER")],
    "bob": [(0, 4, "PER"), (10, 15, "ORG"), (17, 20, "PER")],
}
AGREED = [(0, 4, "PER"), (17, 20, "PER")]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def version(spans, text=TEXT, **meta):
    return Document(text, [Mention(*span) for span in spans], [(0, len(text))], meta)


def people(document):
    return {said.source.name: sorted(said.spans) for said in document.statements if said.source.kind == "person"}


def regions(spans):
    return [{"start": start, "end": end, "labels": [label]} for start, end, label in spans]


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


FILES = {
    "studio.json": json.dumps([{"data": {"text": TEXT}, "annotations": [
        {"completed_by": {"email": name}, "result": [{"type": "labels", "value": value} for value in regions(spans)]}
        for name, spans in SPANS.items()
    ]}]),
    "min.json": json.dumps([
        {"id": 1, "text": TEXT, "annotator": name, "annotation_id": name, "label": regions(spans)}
        for name, spans in SPANS.items()
    ]),
    "prodigy.jsonl": lines(
        {"text": TEXT, "spans": [{"start": a, "end": b, "label": label} for a, b, label in spans],
         "answer": "accept", "_input_hash": 1, "_session_id": f"news-{name}"}
        for name, spans in SPANS.items()
    ),
    "doccano.zip": zipped({f"{name}.jsonl": lines([{"id": 1, "text": TEXT, "label": s}]) for name, s in SPANS.items()}),
    "old-doccano.jsonl": lines([{"text": TEXT, "annotations": [
        {"start_offset": a, "end_offset": b, "label": label, "user": name}
        for name, spans in SPANS.items() for a, b, label in spans
    ]}]),
}  # fmt: skip


def assert_disputed(documents):
    (document,) = documents
    assert people(document) == SPANS
    assert (document.spans, [dispute[:2] for dispute in document.disputes]) == (AGREED, [(10, 15)])
    assert not any(start < 15 and end > 10 for start, end in document.labelled)


@pytest.mark.parametrize("name", FILES)
def test_annotators_in_one_file(read, caplog, name):
    assert_disputed(read(name, FILES[name]))
    assert "annotators differ" in caplog.text


@pytest.mark.parametrize("format", ["brat", "webanno", "xmi"])
def test_a_folder_for_each_annotator(tmp_path, registry, format):
    for name, spans in SPANS.items():
        alframe.write([version(spans, id="d1")], tmp_path / name, format, registry=registry)
    for paths in (tmp_path, [tmp_path / name for name in SPANS]):
        documents = list(alframe.read_documents(paths, registry=registry))
        assert_disputed(documents)
        assert documents[0].meta == {"id": "d1"}


def test_folders_of_different_texts_are_not_people(tmp_path):
    alframe.write([version(AGREED, id="d1")], tmp_path / "train")
    alframe.write([version([(0, 3, "PER")], "Ode woke.", id="d1")], tmp_path / "test")
    assert [(d.meta["id"], people(d)) for d in alframe.read_documents(tmp_path)] == [("test/d1", {}), ("train/d1", {})]


def test_an_inception_project(read, tmp_path):
    def packed(person, spans):
        alframe.write([version(spans)], tmp_path / "one.xmi")
        return zipped({f"{person}.xmi": (tmp_path / "one.xmi").read_bytes()})

    members = {f"annotation/a.txt/export{n}.zip": packed(name, s) for n, (name, s) in enumerate(SPANS.items())}
    members |= {"exportedproject.json": '{"name": "news"}', "source/a.txt": TEXT, "source/b.txt": "Nobody read this."}
    *annotated, unread = read("project.zip", zipped(members))
    assert_disputed(annotated)
    assert (unread.text, unread.is_labelled) == ("Nobody read this.", False)
    members["curation/a.txt/export.zip"] = packed("CURATION_USER", SPANS["bob"])
    settled, _ = read("project.zip", zipped(members))
    assert (settled.spans, settled.disputes) == (SPANS["bob"], [])


def test_the_flat_export_lists_the_newest_first(read):
    rows = [{"id": 1, "text": TEXT, "annotator": 1, "label": regions([(0, 4, label)])} for label in ("PER", "LOC")]
    assert read("a.json", json.dumps(rows))[0].spans == [(0, 4, "PER")]


@pytest.fixture
def disputed():
    said = [Statement(Source(name, "person"), [(0, len(TEXT))], version(spans).spans) for name, spans in SPANS.items()]
    return [Document(TEXT).saying(said)]


@pytest.mark.parametrize("format", ["jsonl", "label-studio", "prodigy"])
def test_each_persons_version_is_exported(disputed, tmp_path, format):
    alframe.write(disputed, tmp_path / "out", format)
    assert_disputed(alframe.read_documents(tmp_path / "out"))
    alframe.write(
        [Document(TEXT, meta={"id": n}).saying(disputed[0].statements[:1]) for n in (1, 2)], tmp_path / "out", format
    )
    assert list(map(people, alframe.read_documents(tmp_path / "out"))) == [{"ann": SPANS["ann"]}] * 2


def test_disputes_are_marked(disputed, tmp_path):
    for name in ("out.jsonl", "out.csv", "out.conllu"):
        alframe.write(disputed, tmp_path / name)
    assert json.loads((tmp_path / "out.jsonl").read_text())["disputed"] == [[10, 15]]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["type"], row["source"]) for row in csv.DictReader(file) if row["status"] == "disputed"]
    assert rows == [("LOC", "ann"), ("ORG", "bob")]
    assert "\tTartu" + "\t_" * 7 + "\tNER=_" in (tmp_path / "out.conllu").read_text()


@pytest.mark.parametrize("format", ["columns", "hf", "doccano", "brat", "webanno", "xmi"])
def test_other_formats_leave_a_dispute_out_and_say_so(disputed, format):
    preview = alframe.preview(disputed, format)
    assert (preview.spans, preview.spans_left_out) == (2, 1)
    assert preview.notes["places left out because annotators differ there"] == 1


@pytest.fixture(scope="module")
def sentences(toy):
    """A fifth of them truly have no entities."""
    made = toy(600)
    places = [[(len(" ".join(words[:a])) + bool(a), len(" ".join(words[:b])), label) for a, b, label in spans]
              for words, spans in zip(made.tokens, made.spans, strict=True)]  # fmt: skip
    return [{"text": " ".join(words), "label": spans} for words, spans in zip(made.tokens, places, strict=True)]


def labelled(documents):
    return [document.is_labelled for document in documents]


@pytest.mark.parametrize("order", [None, len, lambda spans: -len(spans)], ids=["mixed", "empty first", "empty last"])
def test_the_format_and_the_user_say_what_an_empty_text_means_whatever_the_order(read, sentences, caplog, order):
    records = sorted(sentences, key=lambda record: order(record["label"])) if order else sentences
    have_spans = [bool(record["label"]) for record in records]
    assert labelled(read("doccano.jsonl", lines(records))) == have_spans
    assert f"--empty no-entities): {have_spans.count(False)}" in caplog.text
    assert all(labelled(read("doccano.jsonl", lines(records), empty="no-entities")))

    published = lines({"text": record["text"], "entities": record["label"]} for record in records)
    assert all(labelled(read("published.jsonl", published)))
    assert f"--empty unlabelled): {have_spans.count(False)}" in caplog.text
    assert labelled(read("published.jsonl", published, empty="unlabelled")) == have_spans


def test_a_file_with_no_span_at_all_is_unlabelled(read):
    assert labelled(read("a.json", json.dumps([[TEXT, {"entities": []}]]))) == [False]


def test_a_brat_folder_with_few_texts_done(tmp_path):
    done = random.Random(0).sample(range(100), 20)
    for number in range(100):
        (tmp_path / f"d{number}.txt").write_text(f"{TEXT} {number}")
        spans = "".join(f"T{a}\t{label} {a} {b}\t{TEXT[a:b]}\n" for a, b, label in SPANS["ann"])
        (tmp_path / f"d{number}.ann").write_text(spans * (number in done))
    assert {d.meta["id"] for d in alframe.read_documents(tmp_path) if d.is_labelled} == {f"d{n}" for n in done}


@pytest.mark.parametrize("format", ["doccano", "brat", "webanno", "xmi"])
def test_our_own_empty_texts_stay_labelled(tmp_path, registry, format):
    path = tmp_path / f"out{alframe.usual_suffix(format, registry)}"
    written = [version(SPANS["ann"]), *(version([], f"It rained {number} days.") for number in range(25))]
    alframe.write(written, path, format, registry=registry)
    assert all(labelled(alframe.read_documents(path, registry=registry)))


def test_an_unopened_flat_task_keeps_its_fields(read):
    rows = [
        {"id": 1, "text": TEXT, "annotation_id": 1, "label": regions(AGREED)},
        {"id": 2, "text": "x", "keywords": []},
    ]
    _, unopened = read("a.json", json.dumps(rows))
    assert (unopened.is_labelled, unopened.meta) == (False, {"id": 2, "keywords": []})


@pytest.mark.parametrize(
    "result",
    [{"type": "choices", "value": {"choices": ["news"]}}, {"type": "hypertextlabels", "value": {"start": "/p"}}],
)
def test_other_results_do_not_mean_no_entities(read, caplog, result):
    (document,) = read("a.json", json.dumps([{"data": {"text": TEXT}, "annotations": [{"result": [result]}]}]))
    assert not document.labelled
    assert "read as unlabelled" in caplog.text


def test_zips_within_a_zip_share_one_limit(read):
    with zipfile.ZipFile(inner := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", b"a" * 2**24)
    with pytest.raises(AlframeError, match="limit"):
        read("outer.zip", zipped({f"{number}.zip": inner.getvalue() for number in range(9)}))


def test_files_that_share_only_some_texts_are_peoples_if_those_have_the_same_ids(tmp_path):
    for has_ids, expected in (False, 6), (True, 4):
        for name, numbers in ("ann", (1, 2, 3)), ("bob", (2, 3, 4)):
            records = [{"text": f"{TEXT} {n}", "label": SPANS[name]} | ({"id": n} if has_ids else {}) for n in numbers]
            (tmp_path / f"{name}.jsonl").write_text(lines(records))
        assert len(list(alframe.read_documents(tmp_path))) == expected
