"""Follows each tutorial as a reader would: it enters each command, and a script does the labelling."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from urllib.error import URLError
from urllib.request import Request, urlopen
from uuid import uuid4

import openpyxl
import pytest
from click.testing import CliRunner

import alframe
from alframe.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# What is added to a command, so that the test needs no download and little time.
QUICK = {
    "alframe init": "--recipe default",
    "alframe simulate": "--seeds 1 --jobs 1 --budget 150 --no-full",
    "pip install": "--no-index --no-deps --no-build-isolation --no-cache-dir --target site",
}
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def call(port, path, **body):
    request = Request(f"http://127.0.0.1:{port}/{path}", json.dumps(body).encode() if body else None)
    request.add_header("Content-Type", "application/json")
    with urlopen(request) as reply:
        return json.load(reply)


class Reader:
    def __init__(self, folder, people, answers):
        self.folder, self.people, self.answers = folder, people, answers
        self.port, self.printed = free_port(), []

    def follow(self, page, skip=None):
        with ExitStack() as self.servers:
            for lead, language, code in BLOCK.findall((ROOT / "docs" / "tutorials" / page).read_text("utf-8")):
                if saved := re.search(r"Save this.* as `(.*)`", lead):
                    (self.folder / saved[1]).write_text(code, "utf-8")
                elif language == "py":
                    self.run(shlex.join([sys.executable, "-c", code]))
                else:
                    for line in code.replace("\\\n", "").replace("8600", str(self.port)).splitlines():
                        if line != skip:
                            self.enter(line)
        return self

    def enter(self, line):
        """No command may replace what an earlier one wrote."""
        before = self.files()
        self.carry_out(line)
        assert [path for path, data in before.items() if path.read_bytes() != data] == [], line

    def files(self):
        """All but the projects', which are meant to change."""
        projects = {path.parent for path in self.folder.rglob("project.db")}
        paths = (path for path in self.folder.rglob("*") if path.is_file() and projects.isdisjoint(path.parents))
        return {path: path.read_bytes() for path in paths}

    def carry_out(self, line):
        command = " ".join(line.split()[:2])
        if line.startswith("cd "):
            self.folder /= line.split()[1]
        elif command == "alframe serve":
            self.servers.enter_context(self.serving(line, "health"))
        elif command == "alframe annotate":
            with self.serving(f"{line} --no-browser --port {self.port}", "api/state"):
                self.label_facts() if "effects" in line else self.label()
        elif line.startswith("alframe ") and not (self.folder / "site").exists():  # no plugin is installed yet
            self.run_here(f"{line} {QUICK.get(command, '')}")
        else:
            self.run(f"{line} {QUICK.get(command, '')}")

    def run_here(self, line):
        """In this process, since starting Python would be half of the time."""
        with chdir(self.folder):
            done = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
        assert done.exit_code == 0, f"{line}\n{done.output}"
        self.printed.append(done.stdout)

    def run(self, line):
        done = subprocess.run(line, shell=True, capture_output=True, text=True, **self.place())
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        self.printed.append(done.stdout)

    def place(self):
        paths = {"PATH": Path(sys.executable).parent, "PYTHONPATH": self.folder / "site"}
        paths = {name: f"{path}{os.pathsep}{os.environ.get(name, '')}" for name, path in paths.items()}
        return {"cwd": self.folder, "env": os.environ | paths}

    @contextmanager
    def serving(self, line, path):
        with subprocess.Popen(shlex.split(line), **self.place()) as server:
            try:
                while True:
                    assert server.poll() is None, line
                    try:
                        call(self.port, path)
                        break
                    except URLError:
                        time.sleep(0.1)
                yield
            finally:
                server.terminate()

    def label(self):
        """Each person answers from the sample's own labels, whose names sort as the tutorial's do."""
        pool, truth = alframe.read(self.folder / "pool.conll"), {}
        for number, (start, end) in enumerate(zip(pool.sentence_offsets, pool.sentence_offsets[1:], strict=False)):
            truth["".join(pool.tokens(number))] = pool.tokens(number), pool.spans.touching(start, end).triples(start)
        ids = {label["name"][:3].upper(): label["id"] for label in call(self.port, "api/state")["labels"]}
        ids.setdefault("LOC", ids.get("PLA"))
        for _ in range(self.answers):
            for person in self.people:
                card = call(self.port, "api/next", person=person)["card"]
                tokens, spans = truth.get("".join(card["tokens"]), (None, []))
                answer = {
                    "start": 0,
                    "end": len(card["tokens"]),
                    "spans": [[a, b, ids[label]] for a, b, label in spans],
                }
                if tokens != card["tokens"]:
                    answer |= {"kind": "skip", "spans": []}
                kept = {name: card[name] for name in ("sentence", "source", "seen", "newest_label")}
                call(self.port, "api/answer", person=person, key=uuid4().hex, next=False, **kept, **answer)

    def label_facts(self):
        """Answers each question as the page would, from the sample's labelled abstracts."""
        truths, reply = list(alframe.read_documents(self.folder / "abstracts-labelled.jsonl")), None
        ids = {label["name"]: label["id"] for label in call(self.port, "api/state")["labels"]}
        names = {number: name for name, number in ids.items()}
        for _ in range(self.answers):
            reply = call(self.port, "api/screen/card", person="A", address={})
            asked = reply.get("fact") or reply["card"]
            truth, key = truths[asked["document"]], uuid4().hex
            body = {name: asked[name] for name in ("document", "how", "seen")} | {"person": "A", "seconds": 3}
            if "fact" in reply:
                spans = [(start, end, names[label]) for start, end, label in asked["marks"]]
                facts = [fact for fact in truth.facts if fact.value and sorted(fact.spans) == spans]
                value = next((fact.name if fact.value is True else fact.value for fact in facts), None)
                chosen = next((option for option in asked["options"] if option["value"] == value), None)
                body |= {"marks": asked["marks"], "attribute": asked["attribute"], "key": key}
                body |= {"is_skip": True} if not set(spans) <= set(truth.spans) else chosen
                call(self.port, "api/screen/fact", **body)
            else:
                start, end = alframe.widened(asked["start"], asked["end"], truth.spans)
                spans = [[a, b, ids[label]] for a, b, label in truth.spans if start <= a < end]
                body |= {"start": start, "end": end, "spans": spans, "labels": asked["labels"], "series": key}
                call(self.port, "api/screen/answer", **body, suggested=[], hidden=[])


def test_the_tutorials_work_one_after_another_in_one_folder(tmp_path):
    for tutorial in (expert, facts, team, engineer, researcher):
        tutorial(tmp_path)


def expert(folder):
    """tests/alframe/web/browser/test_home_page.py takes the steps in the browser, for which these commands stand."""
    reader = Reader(folder, ["A"], 25)
    for line in (
        "alframe sample practice",
        "cd practice",
        "alframe init mine articles/ --labels person,organisation,place --words place=places.txt",
        "alframe annotate mine",
        "alframe train mine -o model.alframe",
    ):
        reader.enter(line)
    score = reader.follow("expert.md", skip="alframe annotate").printed[-1]
    assert float(score.split()[1]) > 40


def facts(folder):
    reader = Reader(folder, [], 150).follow("facts.md")
    book = openpyxl.load_workbook(reader.folder / "effects.xlsx")
    assert any("VDA" in row[5] and "elodric acid" in row[5] and row[2] == "D001" for row in book["Entities"].values)
    assert {row[1] for row in book["Relations"].values} == {"relation", "causes"}
    scores = {line.split()[0]: line.split()[-1] for line in reader.printed[-1].splitlines() if line}
    assert float(scores["causes"]) > 50 and float(scores["negation=negated"]) > 40  # the questions vary


def team(folder):
    reader = Reader(folder, ["A", "B"], 25).follow("team.md")
    assert "kappa" in reader.printed[2].lower()
    by_all, by_a = (alframe.read(reader.folder / name).spans for name in ("corpus.jsonl", "by-a.jsonl"))
    assert len(by_all) >= len(by_a) > 0


def engineer(folder):
    printed = Reader(folder, ["A"], 120).follow("engineer.md").printed
    first, checked = (float(text.split()[1]) for text in printed if text.startswith("F1"))
    assert checked > first
    assert printed[-2].startswith("Kelsworth LOC")
    assert [span["label"] for span in json.loads(printed[-1])["documents"][0]["spans"]] == ["LOC"]


def researcher(folder):
    reader = Reader(folder, [], 0).follow("researcher.md")
    scorer = (reader.folder / "frequent_doubt.py").read_text("utf-8")
    assert scorer == (ROOT / "plugins/examples/alframe_examples/frequent_doubt.py").read_text("utf-8")
    assert len(scorer.splitlines()) < 30
    assert re.search(r"frequent-doubt +\[frequent-doubt\] Doubt about a word", reader.printed[-2])
    assert "power=0.5" in (reader.folder / "sweep" / "report.html").read_text("utf-8")
