"""The home page's calls, uploads and results, with real jobs."""

import ast
import errno
import io
import json
import os
import shutil
import sqlite3
import time
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import docx
import openpyxl
import pytest
from click.testing import CliRunner

import alframe
import alframe_plugins
from alframe.cli import main
from alframe.project import Project
from alframe.web import home as home_module
from alframe.web.home import Home
from alframe.web.home_app import home_app
from alframe.web.wording import TYPED, for_screen

TOKEN = "the-owners-own-token"


class Page:
    """Sends what the page sends."""

    def __init__(self, client, prefix=""):
        self.client, self.api = client, f"{prefix}/api"

    def send(self, files):
        size = sum(map(len, files.values()))
        path = (
            f"{self.api}/uploads/"
            + self.client.post(f"{self.api}/uploads", json={"files": len(files), "bytes": size}).json["id"]
        )
        for name, content in files.items():
            for at in range(0, len(content) or 1, 1000):
                reply = self.client.put(f"{path}/{at}", query_string={"name": name}, data=content[at : at + 1000])
                assert reply.status_code == 200, reply.text
        return path

    def run(self, path, step, **body):
        state = self.client.post(f"{path}/{step}", json={"person": "ann"} | body).json
        while state.get("running"):
            time.sleep(0.02)
            state = self.client.get(path).json
        return state["error"] or state["done"][step]

    def results(self, **query):
        while (found := self.client.get(f"{self.api}/screen/results", query_string=query | {"person": "ann"}).json)[
            "running"
        ]:
            time.sleep(0.02)
        return found


@pytest.fixture
def home(tmp_path, no_model):
    with closing(Home(tmp_path / "projects", alframe.Registry())) as home:
        yield home


@pytest.fixture
def page(home):
    return Page(home_app(home).test_client())


def as_bytes(book):
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def word_file(text):
    (document := docx.Document()).add_paragraph(text)
    return as_bytes(document)


def contents(folder):
    """All of a project but its id, and when and under what keys it was written."""
    with closing(sqlite3.connect(folder / "project.db")) as database:
        tables = [
            database.execute(f"SELECT * FROM {name}").fetchall() for name in ("labels", "texts", "documents", "places")
        ]
        settings = database.execute("SELECT * FROM settings WHERE name != 'id' ORDER BY 1").fetchall()
        return *tables, settings, database.execute("SELECT kind, document, source, labels, said FROM log").fetchall()


def test_the_page_and_init_make_the_same_project(page, home, tmp_path):
    (book := openpyxl.Workbook()).active.append(["name", "id"])
    book.active.append(["Tartu", "Q1"])
    files = {
        "cases/10.docx": word_file("Mira rode to Tartu, and it was the end of the day."),
        "cases/2 <b>.txt": "Jaan läks Riia linna.".encode(),
        "cases/deeper/2.txt": b"It rained in Oslo. " * 200,
        "cases/bad.pdf": b"%PDF-1.4 and no more",
        "labelled.conll": b"Piet B-PER\nleft O\nGraz B-LOC\n",
    }
    for name, content in {**files, "places.xlsx": as_bytes(book)}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    upload, words = page.send(dict(reversed(files.items()))), page.send({"places.xlsx": as_bytes(book)})
    read = page.run(upload, "read")
    assert (read["texts"], read["spans"]) == (4, {"PER": 1, "LOC": 1})
    assert [line.partition(":")[0] for line in read["left_out"]] == [str(Path("cases/bad.pdf"))]
    made = page.run(
        upload,
        "create",
        name="Ours",
        labels=[{"name": "PER", "definition": "Somebody"}, {"name": "LOC"}],
        dictionaries=[{"label": "LOC", "upload": words.rpartition("/")[2]}],
        topics=[["visits", [], [["PER", "LOC"]]]],
    )
    assert made["address"] == "projects/Ours/"
    options = ["--labels", "PER,LOC", "--define", "PER=Somebody", "--relation", "visits=PER,LOC", "--skip-bad"]
    paths = [str(tmp_path / name) for name in ("theirs", "cases", "labelled.conll")]
    done = CliRunner().invoke(main, ["init", *paths, *options, "--words", f"LOC={tmp_path / 'places.xlsx'}"])
    assert done.exit_code == 0, done.output
    assert contents(home.folder / "Ours") == contents(tmp_path / "theirs")
    assert [path.name for path in home.folder.iterdir()] == ["Ours"]


def test_a_name_chooses_no_path_and_a_table_asks_for_its_column(page, home, tmp_path):
    odd = dict.fromkeys(("../up.txt", "a/../../../up.txt", str(tmp_path / "up.txt"), "x" * 300), b"Mira left.")
    upload = page.send(odd | {"t.csv": b"Nr,Story\n1,Mira left the town of Tartu.\n"})
    read = page.run(upload, "read")
    assert not list(tmp_path.rglob("up.txt")) and read["left_out_count"] == 5
    assert "--text-column" in read["options"] and read["table"]["columns"] == ["Nr", "Story"]
    assert not TYPED.search(" ".join(read["left_out"])) and str(home.folder) not in json.dumps(read)
    assert page.run(upload, "read", text_columns=["Story"])["shown"][0]["text"] == "Mira left the town of Tartu."
    for name in ("../Ours", ".hidden", " "):
        assert "name" in page.run(upload, "create", name=name, labels=[{"name": "PER"}])


def test_an_upload_that_is_refused_cancelled_or_out_of_room_leaves_nothing(page, home, monkeypatch):
    client = page.client
    assert "limit of 50,000 files" in client.post("/api/uploads", json={"files": 10**6, "bytes": 1}).json["error"]
    upload = page.send({"a.txt": b"Mira left."})
    client.post(f"{upload}/read", json={})
    client.delete(upload)
    assert client.get(upload).status_code == 410

    upload = page.send({"a.txt": b"Mira left."})
    assert client.put(f"{upload}/10?name=a.txt", data=b"more than was announced").status_code == 400

    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    upload = "/api/uploads/" + client.post("/api/uploads", json={"files": 1, "bytes": 4}).json["id"]
    assert "not arrived" in page.run(upload, "read")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", no_room)
        reply = client.put(f"{upload}/0?name=a.txt", data=b"Mira")
    assert reply.status_code == 507 and "disk is full" in reply.json["error"]
    assert not list(home.folder.iterdir())


@pytest.mark.slow
@pytest.mark.skipif("ALFRAME_SMALL_DISK" not in os.environ, reason="needs ALFRAME_SMALL_DISK, an empty disk of 3 MB")
def test_a_disk_that_really_fills_is_named_and_the_files_wait_for_room(no_model):
    with closing(Home(Path(os.environ["ALFRAME_SMALL_DISK"]), alframe.Registry())) as home:
        page, filler = Page(home_app(home).test_client()), home.folder / "filler"
        assert "has 3 MB free" in page.client.post("/api/uploads", json={"files": 1, "bytes": 10**7}).json["error"]
        upload = page.send({"a.txt": b"Mira left. " * 20_000})
        for step, body in (("read", {}), ("create", {"name": "Ours", "labels": [{"name": "PER"}]})):
            filler.write_bytes(bytes(shutil.disk_usage(home.folder).free - 100_000))
            assert "is full" in page.run(upload, step, **body) and not home.names()
            filler.unlink()
            page.run(upload, step, **body)
        assert [path.name for path in home.folder.iterdir()] == home.names() == ["Ours"]


@pytest.fixture
def two(home):
    for name in ("Ours", "Secret"):
        Project.create(home.folder / name, [alframe.Document(f"{name} is in Tartu.")], ["LOC"]).close()


def test_a_projects_token_opens_that_project_alone(home, two):
    app, bearer = home_app(home, TOKEN), {"Authorization": f"Bearer {TOKEN}"}
    listed = app.test_client().get("/api/home", headers=bearer).json["projects"]
    guest, invitation = app.test_client(), next(each["invitation"] for each in listed if each["name"] == "Ours")
    assert guest.get(f"/{invitation}").location == "/projects/Ours/"
    assert guest.get("/projects/Ours/api/state").json["has_home"] is False
    assert app.test_client().get("/projects/Ours/api/state", headers=bearer).json["has_home"] is True
    token = invitation.partition("=")[2]
    others = ("/", "/api/home", "/projects/Secret/api/state", "/projects/None/", "/api/download/archive?name=Secret")
    for path in others:
        assert guest.get(path, headers={"Authorization": f"Bearer {token}"}).status_code == 401, path
    for path in ("/api/uploads", "/api/delete", "/api/folder"):
        assert guest.post(path, json={"name": "Secret", "files": 0, "bytes": 0}).status_code == 401
    upload = Page(guest, "/projects/Ours").send({"a.txt": b"Mira left."})
    assert guest.post(f"{upload}/open", json={}).status_code == 404  # only the home page makes projects


def test_an_idle_project_is_closed_and_deleting_spares_other_files(page, home, two, monkeypatch):
    assert page.client.get("/projects/Ours/api/state").json["name"] == "Ours"
    assert (home.folder / "Ours" / "project.db-wal").exists()
    monkeypatch.setattr(home_module, "IDLE_SECONDS", 0)
    assert {(each["name"], each["documents"]) for each in home.projects()} == {("Ours", 1), ("Secret", 1)}
    assert not (home.folder / "Ours" / "project.db-wal").exists()
    (home.folder / "Ours" / "notes.txt").write_text("mine")
    for name in ("Ours", "Secret", ".."):
        page.client.post("/api/delete", json={"name": name})
    assert [path.name for path in home.folder.rglob("*")] == ["Ours", "notes.txt"]


def test_an_archive_opens_as_a_copy_but_names_no_file(page, home, reports, tmp_path):
    with Project.create(home.folder / "Ours", reports(5), ["drug", "effect"]) as project:
        project.store.set(recipe=str(tmp_path / "private.toml"))
    packed = page.client.get("/api/download/archive?name=Ours").data
    opened = page.run(page.send({"Ours.alfproject": packed}), "open")
    assert opened["address"] == "projects/Ours%202/" and "recipe of its own" in opened["notes"][0]
    ours, copy = contents(home.folder / "Ours"), contents(home.folder / "Ours 2")
    assert ours[:4] == copy[:4] and ours[-1] == copy[-1] and "private" not in str(copy)
    assert "no project's archive" in page.run(page.send({"x.alfproject": packed[:500]}), "open")
    assert sorted(home.names()) == ["Ours", "Ours 2"]


@pytest.fixture
def taught(api, make, no_model, reports):
    site = api(make([*reports(40), *(each.text for each in reports(30, seed=1))], ["drug", "effect"]))
    return site, Page(site.client)


def test_results_count_as_the_workbook_does_and_follow_a_correction(taught):
    site, page = taught
    assert page.results()["covers"] is None
    site.post("screen/results")
    found = page.results()
    assert found["covers"]["documents"] == 70 and found["covers"]["is_current"]
    book = openpyxl.load_workbook(io.BytesIO(site.client.get("/api/download/workbook").data))
    keys = "name", "label", "mentions", "documents"
    assert {tuple(map(row.get, keys)) for row in found["rows"]} == {
        (*row[:2], *row[3:5]) for row in [*book["Entities"].values][1:]
    }
    pairs = page.results(show="relations", label="drug")
    assert pairs["total"] == book["Relations"].max_row - 1
    first = pairs["rows"][0]
    assert (first["head"]["name"], first["relation"], first["tail"]["name"], first["mentions"]) in {
        row[:4] for row in book["Relations"].values
    }
    header, *mentions = book["Mentions"].values
    negated = Counter(row[1] for row in mentions if row[header.index("negation")] == "negated")
    assert {row["name"]: row["mentions"] for row in page.results(attribute="negation: negated")["rows"]} == negated
    answered = Counter(row[1] for row in mentions if row[header.index("status")] == "answer")
    assert {row["name"]: row["mentions"] for row in page.results(sure="people")["rows"]} == answered

    [entity] = page.results(q="Aspirin")["rows"]
    guessed = [row for row in page.results(entity=entity["entity"])["rows"] if row["confidence"]]
    start, end, _ = guessed[0]["marks"][0]
    assert guessed[0]["text"] == site.project.document(guessed[0]["document"]).text
    mark = [start, end, site.project.labels.id_of["drug"]]
    site.post("screen/verdict", series="s", document=guessed[0]["document"], mark=mark, is_right=False)
    after = page.results(q="aspirin")
    assert after["rows"][0]["mentions"] == entity["mentions"] - 1 and not after["covers"]["is_current"]
    site.post("screen/undo", series="s")
    assert page.results(q="aspirin")["rows"] == [entity]


def test_results_hide_other_peoples_blind_answers(pair):
    ann, bob = pair(["Aspirin gave a rash.", "Lithium gave a tremor."])
    ann.project.edit_label("drug", words=["lithium"])
    ann.project.set_team(overlap=1)
    bob.answer(0, "Aspirin gave a rash.", {"gave": "disease"})
    ann.api.post("screen/results")
    assert [row["name"] for row in Page(ann.api.client).results(sure="people")["rows"]] == []
    assert "blind" in ann.api.client.get("/api/download/archive").json["error"]


def test_new_documents_are_tagged_and_copied_and_join_only_on_request(taught):
    site, page = taught
    upload = page.send({"new.txt": b"On day 3, lithium led to severe tremor at night."})
    page.run(upload, "read")
    assert page.run(upload, "tag")["mentions"] == 2
    shown = site.client.get(f"{upload}/found?document=0").json
    assert [(shown["text"][span["start"] : span["end"]], span["label"]) for span in shown["spans"]] == [
        ("lithium", "drug"),
        ("tremor", "effect"),
    ]
    book = openpyxl.load_workbook(io.BytesIO(site.client.get(f"{upload}/download/workbook").data))
    assert [row[:3] for row in book["Relations"].values][1:] == [("lithium", "causes", "tremor")]
    page.run(upload, "redact")
    with zipfile.ZipFile(io.BytesIO(site.client.get(f"{upload}/download/copies").data)) as copies:
        [copy] = (copies.read(name).decode() for name in copies.namelist())
    assert "[drug]" in copy and "lithium" not in copy
    assert site.get("state")["documents"] == 70
    assert "Texts added: 1, with 12 words" in page.run(upload, "add")["lines"]
    assert site.get("state")["documents"] == 71 and not list(site.project.cache.glob(".*"))
    assert site.get("screen/history", person="ann")["rows"][0]["words"] == "Added 1 text (new)"


def test_a_dictionary_and_guesses_are_added(api, make, no_model):
    site = api(make(["Mira left Tartu."]))
    page = Page(site.client)
    upload = page.send({"places.csv": b"name,id\nTartu,Q1\n"})
    page.run(upload, "add", kind="dictionary", dictionaries=[{"label": "LOC", "upload": upload.rpartition("/")[2]}])
    record = {"text": "Mira left Tartu.", "spans": [{"start": 0, "end": 4, "label": "PERSON"}]}
    page.run(page.send({"other.jsonl": json.dumps(record).encode()}), "add", kind="guesses", mapping={"PERSON": "PER"})
    shown = site.get("screen/settings")
    assert shown["labels"][0]["words"] == ["Tartu\tQ1"] and shown["sources"] == [{"name": "other", "marks": 1}]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("a--b.txt: it is odd. To read it, add --from text. Or mend it.", "a--b.txt: it is odd. Or mend it."),
        ("texts with guesses (to overrule: --checked): 3", "texts with guesses: 3"),
        ("Files (2) were skipped. Make one with `alframe init`.", "Files (2) were skipped."),
    ],
)
def test_advice_to_type_is_left_out(message, shown):
    assert for_screen(message) == shown


def test_no_message_about_files_loses_its_cause_on_the_screen_and_the_page_names_no_command():
    core, plugins = (Path(package.__file__).parent for package in (alframe, alframe_plugins))
    folders = core / "files", core / "redaction", plugins / "formats", plugins / "documents"
    notes = [
        "".join(str(part.value) for part in ast.walk(node.args[0]) if isinstance(part, ast.Constant))
        for path in (path for folder in folders for path in folder.rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and node.args and ast.unparse(node.func).endswith(("notes.add", "AlframeError"))
    ]
    assert [note for note in notes if TYPED.search(note) and not for_screen(note)] == []
    scripts = (core / "web/static/js").rglob("*.js")
    commands = [f"alframe {name}" for name in main.list_commands(None)]
    assert [path.name for path in scripts if any(map(path.read_text("utf-8").__contains__, commands))] == []
