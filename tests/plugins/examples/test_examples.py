"""The example distribution, installed by pip into a folder of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "plugins" / "examples"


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
