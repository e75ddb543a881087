import os
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from alframe.cli import main
from alframe.cli.simulate import _values
from alframe.simulation import compare, demo, load_runs
from alframe.simulation.demo import SAMPLE

SIMULATE = ["simulate", str(SAMPLE / "pool.conll"), "--test", str(SAMPLE / "test.conll")]


def alframe(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("seeds", [1, pytest.param(demo.SEEDS, marks=pytest.mark.slow)])
def test_in_the_demo_selection_beats_chance(tmp_path, monkeypatch, seeds):
    monkeypatch.setattr(demo, "SEEDS", seeds)
    result = alframe("demo", "--out", tmp_path)
    assert result.exit_code == 0
    assert "model-labelled" in result.stdout
    assert "model-labelled" in (tmp_path / "report.html").read_text("utf-8")
    (comparison,) = compare(load_runs(tmp_path))
    area = {series.name: series.areas(*comparison.extent).mean() for series in comparison.series}
    assert area["default"] > max(area["random"], area["random-sentence"])


def test_a_report_is_rebuilt_from_the_stored_runs_alone(tmp_path):
    options = ["--labels=LOC", "--strategy=default", "--set=batch=5,auto", "--pool-words=900", "--budget=250"]
    first = alframe(*SIMULATE, *options, "--seeds", 1, "--jobs", 1, "--out", tmp_path / "first")
    assert "default, batch=auto" in first.stdout
    assert alframe("report", tmp_path / "first", "--out", tmp_path / "second").exit_code == 0
    for name in ("report.html", "curves.csv", "figures/curves.pdf"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--labels", "protein"], "has no label 'protein'. Choose from: LOC, ORG, PER."),
        (["--strategy", "radnom"], "Did you mean 'random'?"),
        (["--strategy", "missing.toml"], "missing.toml"),
        (["--set", "svm.C"], "Write it as --set svm.C=0.1,1."),
        (["--pace", "careful,skimmer"], "repeat --pace for another."),
        (["--pace", "careful,word="], "is not one pace."),
        (["--test", "another.conll"], "Give one --test for each POOL."),
    ],
)
def test_errors_take_one_line(tmp_path, arguments, message):
    result = alframe(*SIMULATE, *arguments, "--out", tmp_path / "out")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_mistyped_command_gets_a_hint():
    assert "Did you mean 'simulate'?" in alframe("simluate").stderr


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1,1", [0.1, 1]),
        (".5, auto,true", [0.5, "auto", True]),
        ("[1,2],[3]", [[1, 2], [3]]),
        ('"a,b","1"', ["a,b", "1"]),
    ],
)
def test_swept_values_are_toml_or_words(text, values):
    assert _values(text) == values


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C to a process group")
def test_ctrl_c_ends_the_workers_quietly_and_keeps_finished_runs(tmp_path):
    arguments = [*SIMULATE, "--budget", "300", "--seeds", "500", "--jobs", "2", "--out", tmp_path]
    command = [sys.executable, "-m", "alframe", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while process.poll() is None and not list(tmp_path.glob("runs/*.json")):
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]  # which waits for every process that holds the pipe
    assert (process.returncode, errors.strip()) == (130, "Interrupted.")
    assert len(load_runs(tmp_path)) == len(list((tmp_path / "runs").iterdir())) > 0
