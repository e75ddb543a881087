"""The examples in the manual of release 0.1.0 still run. They are read from the project's history."""

import hashlib
import json
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest
from attrs import evolve
from click.testing import CliRunner

import alframe
from alframe.cli import main
from alframe.disk import cache_folder
from alframe.files.public import PUBLIC_CORPORA
from alframe.simulation.demo import SAMPLE
from alframe.web.listening import Listener

ROOT, RELEASE = Path(__file__).parents[1], "01d803a"
# What is added to a command, so that it takes little time and opens no browser.
QUICK = {"simulate": "--seeds 1 --jobs 1 --budget 300", "annotate": "--no-browser --port 0"}


def examples(page, language):
    path = "README.md" if page == "README" else f"docs/{page}.md"
    shown = subprocess.run(["git", "show", f"{RELEASE}:{path}"], cwd=ROOT, capture_output=True, encoding="utf-8")
    if shown.returncode:
        pytest.skip("needs the project's history")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", shown.stdout, re.DOTALL | re.MULTILINE)
    assert blocks
    return blocks


def run(line):
    words = shlex.split(line, comments=True)[1:]
    result = CliRunner().invoke(main, words + QUICK.get(words[0], "").split(), catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def inputs(monkeypatch, tmp_path):
    """A small file for each name that the examples use, and in place of each public corpus."""
    train, dev = (
        "\n\n".join((SAMPLE / name).read_text("utf-8").split("\n\n")[:70]) for name in ("pool.conll", "test.conll")
    )
    for name in ("train.conll", "eng.train"):
        Path(name).write_text(train, "utf-8")
    for name in ("dev.conll", "held-out.conll", "eng.testa", "eng.testb"):
        Path(name).write_text(dev, "utf-8")
    for name in ("labelled.jsonl", "export.json", "annotations/"):
        alframe.convert("train.conll", name, to="brat" if name.endswith("/") else None)
    for name in ("abstracts", "more", "new"):
        Path(name).mkdir()
        Path(name, "one.txt").write_text("Mira took aspirin in Kelsworth. It helped with the migraine.")
    Path("papers.csv").write_text("Title,Summary\nAspirin,It helps with a migraine.\n")

    monkeypatch.setenv("ALFRAME_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ALFRAME_CORPUS_MIRROR", tmp_path.as_uri())
    for name, label in (("ncbi-disease", "Disease"), ("jnlpba", "protein")):
        splits = {}
        for split, text in (("train", train), ("dev", dev), ("test", dev)):
            data = text.replace("-ORG", f"-{label}").encode()
            (cache_folder("corpora") / f"{name}-{split}.tsv").write_bytes(data)
            splits[split] = len(data), hashlib.sha256(data).hexdigest()
        monkeypatch.setitem(PUBLIC_CORPORA, name, evolve(PUBLIC_CORPORA[name], splits=splits))


def commands(page):
    lines = "".join(examples(page, "sh")).replace("\\\n", "").replace(" && ", "\n").splitlines()
    return [line for line in lines if line.startswith("alframe ") and not line.startswith("alframe demo")]


@pytest.mark.parametrize("page", ["README", "api", "experiments", "formats", "labelling", "models", "plugins"])
def test_python_examples(page):
    code, today = "\n".join(examples(page, "python")), ROOT / "docs" / f"{page}.md"
    if today.is_file() and f"```python\n{code}```" in today.read_text("utf-8"):
        pytest.skip("today's manual has the same example, and its tests run it")
    Path("examples.py").write_text(code, "utf-8")
    runpy.run_path("examples.py")


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README", "encoder", "formats", "labelling", "models", "results", "thesis"])
def test_commands(page, inputs, monkeypatch):
    def label(listener):
        """In place of a person at the screen."""
        answer = {"text": "Ode took ibuprofen.", "spans": [{"start": 9, "end": 18, "label": "drug"}]}
        Path("answers.jsonl").write_text(json.dumps(answer))
        run("alframe add trial answers.jsonl")

    monkeypatch.setattr(Listener, "run", label)
    for line in commands(page):
        run(line)


@pytest.mark.slow
def test_the_commands_of_experiments(inputs):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        for line in commands("experiments"):
            if line.startswith("alframe report"):
                run("alframe simulate train.conll --test dev.conll --strategy random-sentence --out news")
                run("alframe simulate jnlpba --labels protein --strategy random-sentence --out proteins")
            run(line.replace("tcp://127.0.0.1:8786", cluster.scheduler_address))


@pytest.mark.slow
def test_the_commands_of_plugins(inputs):
    Path("frequent_doubt.py").write_text(examples("plugins", "python")[0], "utf-8")
    for line in commands("plugins"):
        run(f"{line} --plugin frequent_doubt.py")  # the tutorial's test installs it


@pytest.mark.slow
@pytest.mark.parametrize(("page", "number"), [("encoder", 0), ("plugins", 1), ("recipes", 0), ("recipes", 1)])
def test_recipes(page, number, inputs):
    Path("mine.toml").write_text(examples(page, "toml")[number], "utf-8")
    Path("triggers.txt").write_text("[places]\nharbour, bridge\n")
    Path("pos.tsv").write_text("The DT\nferry NN\nsank VBD\n\nA DT\nbell NN\nrang VBD\n")
    run("alframe train pos.tsv --task pos -o genia-pos.alf")
    loop = alframe.Loop(alframe.read("train.conll"), ["PER"], recipe="mine.toml")
    loop.teach(0, 0, 1, [(0, 1, "PER")])
    assert loop.query(1)
