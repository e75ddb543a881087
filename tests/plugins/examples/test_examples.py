"""The tutorial and the example distribution, installed by pip into folders of their own."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import alframe
from alframe.testing.samples import sample

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "plugins" / "examples"
TUTORIAL = (ROOT / "docs" / "plugins.md").read_text("utf-8").partition("## Loading plugins")[0]
QUICK = ("--seeds", "1", "--jobs", "1", "--budget", "150", "--no-full")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


def python(folder, *arguments):
    """Runs in `folder`, with what was installed there on the path."""
    path = os.pathsep.join(filter(None, [str(folder / "site"), os.environ.get("PYTHONPATH")]))
    result = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(folder, source):
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check")
    python(folder, "-m", "pip", "install", *offline, "--target", "site", source)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(EXAMPLES, folder / "source", ignore=shutil.ignore_patterns("build", "*.egg-info"))
    install(folder, "./source")
    shutil.rmtree(folder / "source")
    return folder


def test_the_tutorial_goes_from_an_empty_folder_to_a_report(tmp_path):
    scorer = blocks("python")[0]
    assert scorer == (EXAMPLES / "alframe_examples" / "frequent_doubt.py").read_text("utf-8")
    assert len(scorer.splitlines()) < 30
    (tmp_path / "frequent_doubt.py").write_text(scorer)
    (tmp_path / "pyproject.toml").write_text(blocks("toml")[0])
    for name, corpus in (("train", sample(90)), ("dev", sample(20, seed=1))):
        alframe.write(corpus.to_documents(corpus.spans), tmp_path / f"{name}.conll")

    commands = [shlex.split(line) for block in blocks("sh") for line in block.splitlines()]
    assert [command[1] for command in commands] == ["simulate", "install", "plugins", "simulate"]
    for command in commands:
        if command[1] == "install":
            install(tmp_path, command[2])
            (tmp_path / "frequent_doubt.py").unlink()
        elif command[1] == "plugins":
            assert re.search(r"frequent-doubt +\[frequent-doubt\] Doubt about a word", python(tmp_path, "-m", *command))
        else:
            python(tmp_path, "-m", *command, *QUICK)
            assert "frequent-doubt" in (tmp_path / "runs" / "report.html").read_text("utf-8")
            shutil.rmtree(tmp_path / "runs")


def test_the_examples_cover_each_interface_and_a_task(installed):
    listed = json.loads(python(installed, "-m", "alframe", "plugins", "--json"))
    kinds = {row["kind"] for row in listed if row["distribution"] == "alframe-examples" and row["help"]}
    assert kinds == {"learner", "unit", "scorer", "combiner", "batcher", "task", "strategy", "recipe"}


def test_the_examples_conform_and_their_model_can_be_saved(installed):
    script = """
import alframe, alframe.testing.samples
for entry in alframe.Registry().entries():
    if entry.distribution == "alframe-examples" and entry.kind != "recipe":
        alframe.testing.check_plugin(entry.kind, entry.name)
        print(entry.name)
pool = alframe.testing.samples.sample(60, spans=False)
loop = alframe.Loop(pool, pool.spans.names, task="word-classes", recipe="examples")
print(*loop.query(1)[0].scores)
loop.teach_pool()
loop.tagger().save("model")
print(alframe.score(pool.spans, alframe.load("model").predict(pool)).f1)
"""
    *checked, scorers, accuracy = python(installed, "-c", script).splitlines()
    assert len(checked) == 7 and scorers == "frequent-doubt info-avg" and float(accuracy) > 0.95
