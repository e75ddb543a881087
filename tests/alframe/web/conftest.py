import shutil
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
from alframe.project.desk import Desk
from alframe.web import create_app

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Api:
    """The HTTP interface of a project, without a port."""

    def __init__(self, desk, token):
        self.desk, self.project, self.client = desk, desk.project, create_app(desk, token).test_client()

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
def make(tmp_path):
    def make(documents, labels=("LOC", "ORG", "PER"), **options):
        documents = [alframe.Document(text) if isinstance(text, str) else text for text in documents]
        with Project.create(tmp_path / uuid.uuid4().hex, documents, labels, **options) as project:
            return project.folder

    return make


@pytest.fixture
def api():
    with ExitStack() as stack:

        def api(folder, token=None, registry=None):
            project = stack.enter_context(Project.open(folder, registry))
            return Api(stack.enter_context(closing(Desk(project))), token)

        yield api


@pytest.fixture
def serve():
    """Runs `alframe annotate`, and gives its process and address."""
    with ExitStack() as stack:

        def serve(folder, port=0):
            command = [sys.executable, "-m", "alframe", "annotate", str(folder), "--port", str(port)]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            line = process.stdout.readline()
            assert line, process.stderr.read()
            return process, line.split()[-1]

        yield serve


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the extra 'test'")
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=FLAGS)
