"""An output loses nothing in silence, and harms no other file."""

import csv
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

import alframe
from alframe import AlframeError, Document, Mention, Source, Statement
from alframe.files.writing import check_output

TEXT = "Mira left Tartu. Ode met Mira."
SPANS = [Mention(0, 4, "PER"), Mention(10, 15, "LOC"), Mention(25, 29, "PER")]
WHOLE, PARTLY = Document(TEXT, SPANS, [(0, 30)]), Document(TEXT, SPANS, [(0, 16), (21, 30)])
WHOLE_SENTENCES = ["columns", "io", "layers", "hf", "doccano", "label-studio", "prodigy", "brat", "webanno", "xmi"]


def exported(documents, format, folder, registry):
    path = folder / f"{format}{alframe.usual_suffix(format, registry)}"
    alframe.write(documents, path, format, registry=registry)
    return list(alframe.read_documents(path, registry=registry))


@pytest.mark.parametrize("format", [*WHOLE_SENTENCES, "jsonl", "conllu"])
def test_a_preview_tells_what_the_file_will_lack(tmp_path, registry, quoted, format):
    preview = alframe.preview([PARTLY], format, registry=registry)
    assert (preview.spans, preview.spans_left_out, preview.error) == (3, format in WHOLE_SENTENCES, None)
    assert len(quoted(exported([PARTLY], format, tmp_path, registry))) == 3 - preview.spans_left_out


@pytest.mark.parametrize("format", WHOLE_SENTENCES)
def test_a_late_label_costs_none_of_the_earlier_ones(tmp_path, registry, quoted, format):
    early = Statement(Source("ann", "person"), [(0, 30)], SPANS, labels={"PER", "LOC"})
    documents = [Document(TEXT).saying([early])]
    assert quoted(exported(documents, format, tmp_path, registry)) == quoted([WHOLE])


@pytest.mark.parametrize("format", ["columns", "hf", "doccano", "brat", "csv"])
def test_an_output_that_would_be_empty_is_an_error(tmp_path, registry, format):
    path = tmp_path / f"out{alframe.usual_suffix(format, registry)}"
    alframe.write([WHOLE], path, format, registry=registry)
    before, nothing = path.read_bytes(), [Document(TEXT, [], [(5, 9)])]
    with pytest.raises(AlframeError, match="would be empty"):
        alframe.write(nothing, path, format, registry=registry)
    assert path.read_bytes() == before
    assert "would be empty" in alframe.preview(nothing, format, registry=registry).error


@pytest.mark.parametrize(
    ("kind", "name", "content"),
    [
        ("model", "gold.conll", "Mira\tB-PER\n"),
        ("columns", "notes.txt", "Mira left Tartu, and then she slept.\n"),
        ("csv", "papers.csv", "id,text\n1,Mira left\n"),
        ("label-studio", "settings.json", '{"theme": "dark"}'),
        ("jsonl", "project.db", None),
        ("model", "project.db", None),
    ],
)
def test_an_output_replaces_only_its_own_kind(tmp_path, registry, kind, name, content):
    if content:
        (tmp_path / name).write_text(content)
    else:
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute("CREATE TABLE answers (id)")
    with pytest.raises(AlframeError, match="would be lost"):
        check_output(tmp_path / name, (), registry, kind)


@pytest.mark.parametrize("label", ["O", "-", "B-X"])
def test_a_label_that_plain_tags_would_lose_is_refused(tmp_path, label):
    with pytest.raises(AlframeError, match="Rename the label"):
        alframe.write([Document("Mira left", [Mention(0, 4, label)], [(0, 9)])], tmp_path / "out.txt", "io")


def test_plain_tags_of_one_letter_survive(tmp_path, registry, quoted):
    written = [Document("Mira left Tartu", [Mention(0, 4, "P"), Mention(10, 15, "L")], [(0, 15)])]
    assert quoted(exported(written, "io", tmp_path, registry)) == quoted(written)


def test_doccano_records_have_the_same_keys(tmp_path):
    alframe.write([Document(TEXT, SPANS, [(0, 30)], {"year": 2020}), PARTLY], tmp_path / "out.jsonl", "doccano")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert first.keys() == second.keys() == {"text", "label", "year", "offset"}
    assert None not in [*first.values(), *second.values()]


def test_brat_goes_in_a_zip_and_has_no_tab_within_a_span(tmp_path):
    alframe.write([Document("New\tYork", [Mention(0, 8, "LOC")], [(0, 8)], {"id": "a"})], tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.read("a.ann") == b"T1\tLOC 0 3;4 8\tNew York\n"
        assert "LOC" in archive.read("annotation.conf").decode().split()


def test_a_mentions_context_is_bounded(tmp_path):
    text = "Mira " * 400
    alframe.write([Document(text, [Mention(at, at + 4, "PER") for at in range(0, 2000, 5)])], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert max(len(row["sentence"]) for row in csv.DictReader(file)) < 510


def test_our_list_of_mentions_is_refused_as_input(tmp_path):
    alframe.write([WHOLE], tmp_path / "out.csv")
    with pytest.raises(AlframeError, match="alframe's list of mentions"):
        alframe.read(tmp_path / "out.csv")


def test_files_of_one_name_get_different_ids(tmp_path):
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "report.txt").write_text(f"It rained in {year}.")
    documents = alframe.read_documents([tmp_path / "2023", tmp_path / "2024"])
    assert [document.meta["id"] for document in documents] == ["2023/report", "2024/report"]


def test_one_bad_file_is_named_and_can_be_passed_over(tmp_path, caplog):
    (tmp_path / "bad.jsonl").write_text('{"text": "half"}\n{"text": ')
    (tmp_path / "good.txt").write_text("Mira left.")
    with pytest.raises(AlframeError, match=r"bad\.jsonl, line 2: .*--skip-bad"):
        list(alframe.read_documents(tmp_path))
    assert [document.text for document in alframe.read_documents(tmp_path, skip_bad=True)] == ["Mira left."]
    assert "bad.jsonl, line 2" in caplog.text


NESTED = Document("🚲 Uni Tartu-Riga \\times 2", [Mention(2, 11, "ORG"), Mention(6, 11, "a|b_[c]")], [(0, 25)])


@pytest.mark.parametrize("format", ["webanno", "xmi", "spacy"])
def test_nested_spans_and_odd_characters_survive(tmp_path, registry, format):
    if format == "spacy":
        pytest.importorskip("spacy")
    (again,) = exported([NESTED], format, tmp_path, registry)
    assert (again.text, sorted(again.spans)) == (NESTED.text, NESTED.spans)


def test_cassis_and_we_read_each_others_files(tmp_path):
    import cassis

    alframe.write([NESTED], tmp_path / "out", "xmi")
    types = cassis.load_typesystem(tmp_path / "out/TypeSystem.xml")
    cas = cassis.load_cas_from_xmi(tmp_path / "out/000001.xmi", types)
    entities = cas.select("de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity")
    assert [(one.get_covered_text(), one.value) for one in entities] == [("Uni Tartu", "ORG"), ("Tartu", "a|b_[c]")]
    cas.to_json(tmp_path / "cas.json")
    assert sorted(next(alframe.read_documents(tmp_path / "cas.json")).spans) == NESTED.spans
