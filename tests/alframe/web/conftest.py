import itertools
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, closing
from importlib.resources import files

import pytest
from attrs import evolve

import alframe
from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.project.training.trainer import Trainer
from alframe.web import create_app

REGISTRY = alframe.Registry()
SENT = ("document", "start", "end", "focus", "how", "seen", "labels", "replaces", "hidden")


class Api:
    """The HTTP interface of a project, without a port."""

    def __init__(self, labelling, token):
        self.labelling, self.project = labelling, labelling.project
        self.client = create_app(labelling, token).test_client()

    def get(self, path, **query):
        reply = self.client.get(f"/api/{path}", query_string=query)
        assert reply.status_code == 200, reply.text
        return reply.json

    def post(self, path, status=200, **body):
        reply = self.client.post(f"/api/{path}", json={"person": "ann", "key": uuid.uuid4().hex} | body)
        assert reply.status_code == status, reply.text
        return reply.json

    def answer(self, card, **changes):
        spans = [span for span in card["spans"] if card["start"] <= span[0] < card["end"]]
        return self.post("answer", **card | {"spans": spans} | changes)

    def wait_for(self, holds=lambda model: model["behind"] == 0):
        deadline = time.monotonic() + 60
        while not holds(model := self.get("state")["model"]):
            assert not model["problem"] and time.monotonic() < deadline, model
            time.sleep(0.02)
        return model


class Person:
    """Sends what the page sends. Places go by their words."""

    def __init__(self, api, name):
        self.api, self.name, self.project = api, name, api.project
        self._keys = (f"{name}{number}" for number in itertools.count())

    def get(self, path, **query):
        return self.api.get(f"screen/{path}", person=self.name, **query)

    def post(self, path, status=200, **body):
        """Gives the key of the action, and keeps the `reply`."""
        key = next(self._keys)
        self.reply = self.api.post(path, status, **{"person": self.name, "key": key, "series": key} | body)
        return f"{key}:0" if path in ("screen/answer", "screen/occurrences") else key

    def place(self, document, words=None):
        text = self.project.texts.documents[document].text
        start = text.index(words or text)
        return {"start": start, "end": start + len(words or text)}

    def card(self, document=None, words=None, **address):
        address |= {} if document is None else {"document": document, **self.place(document, words)}
        return self.api.post("screen/card", person=self.name, address=address)["card"]

    def accept(self, card, marks=None, **changes):
        """`marks` gives words a label, or None. The card's other marks stay."""
        spans = {(span["start"], span["end"]): span["label"] for span in card["spans"]}
        for words, label in (marks or {}).items():
            spans[tuple(self.place(card["document"], words).values())] = self.project.labels.id_of.get(label)
        body = {name: card.get(name) for name in SENT} | changes
        inside = [[*at, label] for at, label in spans.items() if label and body["start"] <= at[0] < body["end"]]
        return self.post("screen/answer", **body, spans=inside, suggested=[], seconds=1)

    def answer(self, document, words, marks=None, **address):
        return self.accept(self.card(document, words, **address), marks)

    def confirm(self, document, words=None, marks=None, sheet=None, **changes):
        sheet = sheet or self.get("document", document=document)
        given = [span for span in sheet["spans"] if "guess" not in span]
        return self.accept(sheet | self.place(document, words) | {"how": "document", "spans": given}, marks, **changes)

    def mark(self, document, words, label):
        """In a document, it speaks only of the labels that it changes."""
        sheet, place = self.get("document", document=document), self.place(document, words)
        ids = [span["label"] for span in sheet["spans"] if span["start"] == place["start"]]
        labels = [*ids, self.project.labels.id_of[label]] if label else sheet["labels"]
        return self.confirm(document, words, {words: label}, sheet, labels=labels)

    def finish(self, document, **changes):
        return self.confirm(document, finishes=True, **changes)

    def label_all(self, phrase, label):
        found = self.get("search", q=phrase)
        body = {"q": phrase, "exact": False, "places": found["offered"], "seen": found["seen"]}
        return self.post("screen/occurrences", label=self.project.labels.id_of[label], **body)

    def take_back(self, action, status=200):
        return self.post("screen/take-back", status, action=action)

    def history(self, **query):
        return [row["words"] for row in self.get("history", **query)["rows"]]

    def mentions(self):
        return [(doc.text[start:end], label) for doc in self.project.documents() for start, end, label in doc.spans]


@pytest.fixture
def pair(api, make, no_model):
    """Two people at a new project's screen."""

    def pair(documents, labels=("disease", "drug"), **options):
        site = api(make(documents, labels, registry=REGISTRY, **options), registry=REGISTRY)
        site.project.store.run("PRAGMA synchronous = OFF")
        return Person(site, "ann"), Person(site, "bob")

    return pair


@pytest.fixture(scope="session")
def sample():
    """The bundled sample, with its labels."""
    return alframe.read(str(files("alframe.simulation") / "sample" / "pool.conll"))


@pytest.fixture(scope="session")
def texts(sample):
    return [evolve(document, spans=(), labelled=()) for document in sample.documents]


@pytest.fixture
def no_model(monkeypatch):
    """Starts no process for the model, so the questions and suggestions are the same in every run."""
    monkeypatch.setattr(Trainer, "follow", lambda self: None)


@pytest.fixture
def make(tmp_path):
    def make(documents, labels=("LOC", "ORG", "PER"), **options):
        documents = [alframe.Document(text) if isinstance(text, str) else text for text in documents]
        with Project.create(tmp_path / uuid.uuid4().hex, documents, labels, **options) as project:
            return project.folder

    return make


@pytest.fixture
def api():
    with ExitStack() as stack:

        def api(folder, token=None, registry=None, **options):
            project = stack.enter_context(Project.open(folder, registry))
            return Api(stack.enter_context(closing(Labelling(project, **options))), token)

        yield api


@pytest.fixture
def serve():
    """Runs `alframe annotate`, and gives its process and address."""
    with ExitStack() as stack:

        def serve(folder, *options):
            command = [sys.executable, "-m", "alframe", "annotate", "--port", "0", str(folder), *options]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            line = process.stdout.readline()
            assert line, process.stderr.read()
            return process, line.split()[-1]

        yield serve
