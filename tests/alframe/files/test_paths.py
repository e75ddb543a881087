import gzip
import hashlib
import http.server
import subprocess
import sys
import threading

import pytest
from attrs import evolve

import alframe
from alframe import AlframeError, Document
from alframe.disk import replacing
from alframe.files.public import PUBLIC_CORPORA, public_corpus

COLUMNS = b"Mira\tB-PER\nleft\tO\n"


def test_a_folder(tmp_path, caplog):
    files = {
        "b.txt": "Mira",
        "b.ann": "T1\tPER 0 4\tMira",
        "a/c.TXT": "Ode",
        "empty.txt": "",
        ".d.txt": "no",
        "e.png": "no",
    }
    (tmp_path / "a").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    found = [(d.meta["id"], d.text, d.is_labelled) for d in alframe.read(tmp_path).documents]
    assert found == [("a/c", "Ode", False), ("b", "Mira", True)]
    assert "skipped for their suffix (.png): 1" in caplog.text
    assert len(alframe.read([tmp_path / "b.txt", tmp_path / "b.ann"]).documents) == 1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("absent.txt", {}, "no such file"),
        ("a.txt", {"format": "conlu"}, "Did you mean 'conllu'"),
        ("a.txt", {"format": "spacy"}, "not a DocBin|needs the 'spacy' extra"),
        ("a.txt", {"empty": "no"}, "Choose from: no-entities, unlabelled"),
        ("a.txt", {"encoding": "hex"}, "no encoding"),
        ("a.txt", {"task": "nre"}, "no task"),
        ("cut.txt.gz", {}, "cannot be unpacked"),
        ("a.tei", {}, "format that is not known"),
    ],
)
def test_faults(tmp_path, name, options, message):
    for known, content in {"a.txt": b"Mira", "cut.txt.gz": b"\x1f\x8b\x08", "a.tei": b"<TEI/>"}.items():
        (tmp_path / known).write_bytes(content)
    with pytest.raises(AlframeError, match=message):
        alframe.read(tmp_path / name, **options)


@pytest.mark.parametrize(("source", "output"), [("a.conll", "sub/../a.conll"), (".", "a.conll"), ("b.txt", "b.ann")])
def test_no_output_replaces_an_input(tmp_path, source, output):
    (tmp_path / "sub").mkdir()
    files = {"a.conll": COLUMNS, "b.txt": b"Mira", "b.ann": b"T7\tPER 0 4\tMira"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(AlframeError, match="part of the input"):
        alframe.convert(tmp_path / source, tmp_path / output)
    assert {name: (tmp_path / name).read_bytes() for name in files} == files


@pytest.mark.parametrize("name", ["old.jsonl", "new.conll.gz", "folder"])
def test_an_interrupted_write_leaves_things_as_they_were(tmp_path, name):
    def documents():
        yield from [Document("Mira " * 60_000, [], [(0, 300_000)])] * 2
        raise KeyboardInterrupt

    (tmp_path / "old.jsonl").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        alframe.write(documents(), tmp_path / name)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.jsonl": "old"}


@pytest.fixture
def served(monkeypatch, tmp_path):
    """A mirror on loopback: the files that it has, and the paths that were asked for."""
    files, asked = {}, []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ALFRAME_CORPUS_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("ALFRAME_CACHE", str(tmp_path))
        yield files, asked
        server.shutdown()


def test_a_public_corpus_is_downloaded_once_checked_and_credited(served, monkeypatch, tmp_path, caplog):
    files, asked = served
    pins = {"dev": (len(COLUMNS), hashlib.sha256(COLUMNS).hexdigest())}
    monkeypatch.setitem(PUBLIC_CORPORA, "jnlpba", evolve(PUBLIC_CORPORA["jnlpba"], splits=pins))
    with pytest.raises(AlframeError, match=r"Cannot download.*404"):
        public_corpus("jnlpba", "dev")
    files["/JNLPBA/devel.tsv"] = COLUMNS + b"more\tO\n"
    with pytest.raises(AlframeError, match="checksum differs"):
        public_corpus("jnlpba", "dev")
    assert not list(tmp_path.glob("corpora/*"))

    files["/JNLPBA/devel.tsv"] = COLUMNS
    assert alframe.read("jnlpba:dev").tokens(0) == ["Mira", "left"]
    cached = public_corpus("jnlpba", "dev")
    assert len(asked) == 3
    assert "GENIA Project" in caplog.text
    cached.write_bytes(COLUMNS[:-3])
    assert public_corpus("jnlpba", "dev").read_bytes() == COLUMNS


def test_the_pins_fit_the_published_files(served, shared):
    for name, corpus in PUBLIC_CORPORA.items():
        for split, published in {"train": "train", "dev": "devel", "test": "test"}.items():
            content = gzip.decompress((shared / "corpora" / name / f"{split}.tsv.gz").read_bytes())
            served[0][f"/{corpus.folder}/{published}.tsv"] = content
            assert public_corpus(name, split).read_bytes() == content


def test_the_next_write_clears_a_killed_ones_draft_but_not_a_live_ones(tmp_path):
    script = "import os, sys\nfrom alframe.disk import replacing\nwith replacing(sys.argv[1]) as draft:\n"
    subprocess.run([sys.executable, "-c", f"{script} draft.touch(); os._exit(1)", tmp_path / "killed"], check=False)
    (left,) = tmp_path.iterdir()
    with replacing(tmp_path / "first") as draft:
        draft.touch()
        alframe.write([alframe.Document("Mira")], tmp_path / "second.jsonl")
        assert (left.exists(), draft.exists()) == (False, True)


def test_files_that_share_no_label_tell_only_of_their_own(tmp_path, caplog):
    for label in ("Disease", "Drug"):
        (tmp_path / f"{label}.conll").write_text(f"word B-{label}\nother O\n")
    assert all(document.is_labelled for document in alframe.read_documents(tmp_path))
    assert "no label in common" in caplog.text
    documents = list(alframe.read_documents(tmp_path, own_labels=True))
    assert [document.only(["Drug"]).is_labelled for document in documents] == [False, True]


def test_files_are_of_one_job_if_another_shares_a_label_with_each_and_so_is_a_brat_folder(tmp_path):
    for name, tags in {"a": ["X", "X"], "b": ["Y", "Y"], "c": ["X", "Y"]}.items():
        (tmp_path / f"{name}.conll").write_text("".join(f"{name} B-{tag}\nand O\n" for tag in tags))
        (tmp_path / "brat").mkdir(exist_ok=True)
        (tmp_path / "brat" / f"{name}.txt").write_text(name)
        (tmp_path / "brat" / f"{name}.ann").write_text(f"T1\t{name.upper()} 0 1\t{name}\n")
    for paths in sorted(tmp_path.glob("*.conll")), tmp_path / "brat":
        assert [one.only(["X"]).is_labelled for one in alframe.read_documents(paths, own_labels=True)] == [True] * 3


def test_a_folders_files_come_in_the_order_of_their_numbers(tmp_path):
    for name in ("note-10", "note-2", "note-1"):
        (tmp_path / f"{name}.txt").write_text("Mira left.")
    assert [document.meta["id"] for document in alframe.read_documents(tmp_path)] == ["note-1", "note-2", "note-10"]
