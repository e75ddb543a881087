import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import alframe
from alframe.cli import main

COMMAND = [sys.executable, "-m", "alframe"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, labelled_file, model_file):
    monkeypatch.chdir(tmp_path)
    for path in (labelled_file, model_file):
        shutil.copy(path, tmp_path)
    Path("raw.txt").write_text("Anu saw sun-lit Oslo.\n")


def run(line, code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_from_labels_to_predictions():
    run("convert train.conll -o train.json")
    assert run("train train.json -o new.alf --labels LOC --fast").stdout == ""
    tagged = json.loads(run("predict new.alf raw.txt -o -").stdout)
    assert (tagged["text"], tagged["meta"]) == ("Anu saw sun-lit Oslo.\n", {"id": "raw"})
    assert 0.5 < tagged["spans"][0].pop("confidence") < 1
    assert tagged["spans"] == [{"start": 16, "end": 20, "label": "LOC", "guess": True}]
    assert json.loads(run("evaluate new.alf train.conll --json --labels LOC").stdout)["f1"] == 1
    report = run("evaluate new.alf train.conll").stdout
    assert report.startswith("F1 66.7\n")
    assert '60  PER missed\n           "Mira" in: Mira left' in report


def test_the_model_fills_the_gaps_only_when_asked():
    run("convert raw.txt -o none.conll", code=1)
    run("convert raw.txt -o filled.conll --fill model.alf")
    assert not Path("none.conll").exists()
    assert Path("filled.conll").read_text().startswith("Anu\tB-PER\nsaw\tO\n")


def test_training_on_a_project():
    run("init project train.conll --labels PER,LOC")
    for _ in range(2):
        run("train project -o project/model.alf")
    assert [label for _, _, label in alframe.load("project/model.alf")("Anu saw sun-lit Oslo.")] == ["PER", "LOC"]
    assert "its own task" in run("train project -o other.alf --labels PER", 2).stderr


def test_predicting_on_a_cluster_gives_the_same_file():
    distributed = pytest.importorskip("distributed")
    run("predict model.alf train.conll -o here.conll")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as cluster:
        run(f"predict model.alf train.conll -o there.conll --scheduler {cluster.scheduler_address}")
    assert Path("there.conll").read_text() == Path("here.conll").read_text() != ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train raw.txt -o new.alf", "has no labels"),
        ("train train.conll -o new.alf --labels LOK", "Did you mean 'LOC'"),
        ("train train.conll -o train.conll", "part of the input"),
        ("train train.conll -o absent/new.alf", "no folder"),
        ("predict model.alf raw.txt -o model.alf --to jsonl", "part of the input"),
        ("predict raw.txt model.alf -o new.jsonl", "not an alframe model"),
        ("predict model.alf raw.txt absent.txt -o new.jsonl", "no such file"),
        ("evaluate model.alf raw.txt", "has no labels"),
        ("convert train.conll -o new.docx", "--to"),
        ("convert train.conll -o new.jsonl --to muc", "cannot write"),
    ],
)
def test_a_fault_gets_one_line_and_changes_nothing(line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line, 1)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_locale_changes_nothing():
    Path("gold.conll").write_bytes("小林 B-PER\nleft B-LÖC\n".encode())
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [*COMMAND, "evaluate", "model.alf", "gold.conll"], env=environment, capture_output=True, check=True
    )
    assert "LÖC".encode() in done.stdout
    assert b"spans scored as misses" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_leaves_nothing_behind():
    Path("raw.txt").write_text("Anu saw sun-lit Oslo.\n" * 1_000_000)
    before = set(Path().iterdir())
    with subprocess.Popen(
        [*COMMAND, "predict", "model.alf", "raw.txt", "-o", "out.jsonl"], stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not any(path.stat().st_size for path in Path().glob(".*.part")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].strip() == b"Interrupted."
    assert (process.returncode, set(Path().iterdir())) == (130, before)
