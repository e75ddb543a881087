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
            command = [sys.executable, "-m", "alframe", "annotate", str(folder), "--port", "0", *options]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            line = process.stdout.readline()
            assert line, process.stderr.read()
            return process, line.split()[-1]

        yield serve
