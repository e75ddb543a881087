import json
import re
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest

import alframe
from alframe.project import Project, recipes
from alframe.project.log import store
from alframe.project.log.store import StorageError, sqlite_address

RECORDS = [
    {"text": "🚲 Mira rode\r\nto Tartu.", "spans": [{"start": 2, "end": 6, "label": "PER"}], "labelled": [[0, 11]]},
    {"text": "小林住在大阪", "spans": [{"start": 4, "end": 6, "label": "LOC"}], "meta": {"id": "b", "year": 2020}},
    {"text": "Nothing is known here."},
    {"text": ""},
]


@pytest.fixture(autouse=True)
def files(run):
    Path("a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS), encoding="utf-8")
    Path("b.txt").write_text("Jaan left Riga.", encoding="utf-8")


def held(path):
    return [(d.text, list(d.spans), list(d.labelled)) for d in alframe.read_documents(path)]


def test_an_export_holds_what_came_in_and_can_start_another_project(run):
    run("init one a.jsonl --recipe default")
    run("export one -o one.jsonl")
    run("init two one.jsonl --recipe default")
    run("export two -o two.jsonl")
    assert held("one.jsonl") == held("two.jsonl") == held("a.jsonl")
    assert list(alframe.read_documents("two.jsonl"))[1].meta == RECORDS[1]["meta"]


def test_a_project_with_no_answers_exports_its_texts_as_unlabelled(run):
    run("init p b.txt --labels PER --recipe default")
    run("export p -o out.jsonl")
    assert held("out.jsonl") == [("Jaan left Riga.", [], [])]
    assert "no answers" in run("export p -o filled.jsonl --fill", code=1)


def test_a_text_added_twice_is_kept_once_and_its_labels_are_taken(run):
    assert "--labels LOC" in run("init p a.jsonl a.jsonl --labels PER --recipe default")
    assert "kept once: 4" in run("add p a.jsonl b.txt --labels LOC")
    status = json.loads(run("status p --json"))
    assert status["documents"] == 5
    assert {label["name"]: label["count"] for label in status["labels"]} == {"PER": 1, "LOC": 1}
    assert "PER 1, LOC 1" in run("status p")


def test_files_that_were_labelled_for_other_things_say_nothing_about_a_label(run):
    Path("c.conll").write_text("".join(f"Name{i} B-PER\nleft O\n\n" for i in range(100)), encoding="utf-8")
    assert "not labelled for it" in run("init p c.conll --labels DRUG,PER --recipe default")
    with Project.open("p") as project:
        assert project.standing.answered.all() and project.standing.settled.tolist() == [True, False] * 100


def test_labels_for_a_known_text_keep_their_characters(make):
    project = make("Mira left Tartuvia")
    added = project.add([alframe.Document("Mira left Tartuvia", [alframe.Mention(10, 15, "LOC")], [(0, 18)])])
    assert (added.repeated, project.documents()[0].spans) == (1, [(10, 15, "LOC")])


def test_definitions_and_word_lists(run):
    Path("places.txt").write_bytes(b"\xef\xbb\xbfRiga \r\n\r\nNew York")
    run("init p b.txt --labels PER,LOC --recipe default --define PER=a=person --words LOC=places.txt")
    with Project.open("p") as project:
        assert [label[2:4] for label in project.labels.active] == [("a=person", []), ("", ["Riga", "New York"])]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("init deep/p b.txt", "no labels"),
        ("init deep/p missing.txt --labels A", "missing.txt"),
        ("init deep/p b.txt --labels A --recipe defualt", "Did you mean 'default'"),
        ("init deep/p b.txt --labels A --task nre", "no task"),
        ("init deep/p b.txt --labels A --define B=x", "no label 'B'"),
        ("init deep/p a.jsonl --task pos", "several words"),
        ("init b.txt a.jsonl", "is a file"),
        ("status deep", "not a project"),
        ("labels b.txt", "Name the project's folder"),
    ],
)
def test_a_refused_command_leaves_nothing(run, line, message):
    assert message in run(line, code=1)
    assert sorted(path.name for path in Path().iterdir()) == ["a.jsonl", "b.txt"]


def test_a_project_is_never_overwritten_or_half_changed(run, monkeypatch):
    run("init p a.jsonl --recipe default")
    before = run("status p --json")
    assert "already" in run("init p b.txt --labels A", code=1)
    assert "would be lost" in run("export p -o p/project.db --to jsonl", code=1)

    assert "no splitter" in run("add p b.txt --labels ORG --splitter nope", code=1)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("alframe.project.log.store.Store.append", interrupt)
    run("add p b.txt --labels ORG", code=130)
    assert run("status p --json") == before


def test_init_picks_an_encoder_for_the_language_only_where_one_can_run(run, monkeypatch):
    english, other = (alframe.Corpus.from_tokens([text.split()]) for text in ("the cat sat", "le chat dort"))
    monkeypatch.setattr(recipes, "can_run", lambda *_: True)
    assert [recipes.best_recipe(None, pool, "ner") for pool in (english, other)] == ["encoder", "encoder-multilingual"]
    monkeypatch.setattr(recipes, "can_run", lambda *_: False)
    assert "Recipe: default. To change it" in run("init p a.jsonl")


def test_a_recipe_file_is_copied_and_a_plugin_file_is_never_run_unasked(run):
    Path("mine.py").write_text(
        "import pathlib, alframe\n"
        "from alframe_plugins.svm.learner import SVM\n"
        "pathlib.Path('ran').touch()\n"
        "@alframe.hookimpl\n"
        "def alframe_register(register):\n"
        "    register('learner', 'mine', SVM)\n",
        encoding="utf-8",
    )
    Path("r.toml").write_text('extends = "default"\nlearner = "mine"\n', encoding="utf-8")
    run("init p a.jsonl --recipe r.toml --plugin mine.py")
    Path("r.toml").unlink()
    Path("ran").unlink()
    run("status p")
    assert "no learner named 'mine'" in run("export p -o out.jsonl --fill", code=1)
    assert not Path("ran").exists()
    run("export p -o out.jsonl --fill --plugin mine.py")
    assert all(document.is_labelled for document in alframe.read_documents("out.jsonl") if document.text)


def test_foreign_damaged_and_newer_databases_are_refused(run):
    run("init p a.jsonl --recipe default")
    for change, message in [("user_version = 4", "Upgrade alframe"), ("application_id = 0", "not a project's")]:
        with closing(sqlite3.connect("p/project.db")) as connection:
            connection.execute(f"PRAGMA {change}")
        assert message in run("status p", code=1)
    Path("p/project.db").write_bytes(b"something else" * 100)
    assert "Restore it" in run("status p", code=1)


def test_the_log_is_append_only(make, say):
    project = make("Mira left.")
    say(project, 0, 0, 1)
    for statement in ("DELETE FROM log", "UPDATE log SET source = 'x'"):
        with pytest.raises(StorageError, match="append-only"):
            project.store.run(statement)


def test_a_project_that_began_empty_takes_the_labels_of_its_first_files(run):
    run("init p --recipe default")
    assert "Labels: LOC, PER" in run("add p a.jsonl")
    assert "Recipe: shen-news" in run("add p --recipe shen-news")
    assert "recipe shen-news" in run("status p")


def test_with_no_label_nothing_counts_as_labelled(make):
    project = make(
        alframe.Document("Mira left.", [alframe.Mention(0, 4, "PER")], [(0, 10)]), labels=(), allow_empty=True
    )
    assert not project.standing.answered.any()


def test_one_project_can_be_added_to_another(run):
    run("init anns a.jsonl --by ann --recipe default")
    run("init p b.txt --labels PER,LOC --recipe default")
    assert "ann 2" in run("add p anns")
    run("export p -o out.jsonl")
    assert held("out.jsonl")[1:] == held("a.jsonl")


def test_python_may_give_a_corpus_and_fields_of_any_type(make):
    project = make(alframe.Document("Mira left.", meta={"day": date(2020, 1, 2), "page": np.int64(3)}))
    assert project.documents()[0].meta == {"day": "2020-01-02", "page": 3}
    assert project.add(alframe.read("b.txt")).documents == 1
    for wrong, message in [("b.txt", "read_documents"), (["a text"], "Wrap"), ([alframe.Document(None)], "a string")]:
        with pytest.raises(alframe.AlframeError, match=message):
            project.add(wrong)


def test_no_statement_needs_more_than_sqlite_3_34():
    folder = Path(store.__file__).parent
    sql = "".join(path.read_text("utf-8") for path in (*folder.glob("*.py"), folder / "schema.sql"))
    assert "ON CONFLICT (" in sql
    assert not re.findall(r"ON CONFLICT DO|RETURNING|DROP COLUMN|STRICT\b|(?:RIGHT|FULL) JOIN|->>|unixepoch", sql)


def test_offline_a_tagger_comes_from_the_quick_recipe_unless_the_encoder_was_asked_for(run, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    assert "Recipe: encoder" in run("init p a.jsonl")
    assert "weaker recipe 'default'" in run("train p -o m.alf")
    run("add p --recipe encoder")
    assert "could not be downloaded" in run("train p -o m.alf", code=1)


def test_a_path_on_a_server_is_given_to_sqlite_as_it_takes_it():
    assert sqlite_address(PureWindowsPath(r"\\server\share\a b")) == "file:////server/share/a%20b"
    assert sqlite_address(PureWindowsPath(r"C:\x")) == "file:///C:/x"
