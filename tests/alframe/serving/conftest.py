import re
import time
from contextlib import ExitStack, closing
from itertools import accumulate

import pytest

import alframe
from alframe import Document, Mention
from alframe.project import Project
from alframe.serving.app import create_app
from alframe.serving.label_studio.mirror import Mirror
from alframe.serving.served import ServedProject
from alframe.serving.service import Model, Service


@pytest.fixture(scope="session")
def registry():
    return alframe.Registry()


@pytest.fixture(scope="session")
def labelled(toy):
    """Made-up documents of one sentence, with their true spans."""
    people, documents = toy(60), []
    for words, spans in zip(people.tokens, people.spans, strict=True):
        starts = [0, *accumulate(len(word) + 1 for word in words)]
        found = [Mention(starts[start], starts[end] - 1, label) for start, end, label in spans]
        documents.append(Document(" ".join(words), found, [(0, starts[-1] - 1)]))
    return documents


@pytest.fixture(scope="session")
def model(labelled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    alframe.write(labelled, folder / "labels.jsonl")
    alframe.train(folder / "labels.jsonl").save(folder / "m.alf")
    return folder / "m.alf"


@pytest.fixture
def client(model, registry):
    return create_app(Service(Model.open(model, registry), registry)).test_client()


class Served:
    """An empty project behind all the routes, without a port."""

    def __init__(self, folder, registry, stack):
        if not Project.is_project(folder):
            Project.create(folder, [], [], registry=registry, allow_empty=True).close()
        self.project = stack.enter_context(Project.open(folder, registry))
        self.service = stack.enter_context(closing(ServedProject(self.project)))
        self.mirror = Mirror(self.service)
        self.client = create_app(self.service, None, self.mirror).test_client()

    def post(self, path, body, status=200):
        reply = self.client.post(path, json=body)
        assert reply.status_code == status, reply.text
        return reply.json if reply.data else None

    def answers(self):
        """Each outside answer that stands: its author, and the words and label of each span."""
        with self.service.project() as project:
            return sorted(
                (entry.person, [(text[start:end], label) for start, end, label in entry.statement.spans])
                for entry in project.mirrored("").values()
                for text in [project.pool.documents[entry.document].text]
            )


@pytest.fixture
def served(tmp_path, registry):
    with ExitStack() as stack:
        yield Served(tmp_path / "project", registry, stack)


@pytest.fixture(scope="session")
def wait_for():
    def wait_for(holds, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := holds()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return result

    return wait_for


class Inception:
    """Makes the requests that INCEpTION would. A line is a sentence, and spaces part the tokens."""

    LAYER, SEGMENT = "webanno.custom.Entity", "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"

    def __init__(self):
        from cassis import TypeSystem

        self.types = TypeSystem()
        self.types.create_type(f"{self.SEGMENT}.Token")
        self.types.create_type(f"{self.SEGMENT}.Sentence")
        layer = self.types.create_type(self.LAYER)
        for name, kind in ("kind", "String"), ("kind_score", "Double"), ("inception_internal_predicted", "Boolean"):
            self.types.create_feature(layer, name, f"uima.cas.{kind}")

    def document(self, text, spans=(), name=1, user="anna"):
        from cassis import Cas

        cas = Cas(self.types, sofa_string=text)
        for kind, pattern in ("Sentence", r".+"), ("Token", r"\S+"):
            made = self.types.get_type(f"{self.SEGMENT}.{kind}")
            cas.add_all(made(begin=found.start(), end=found.end()) for found in re.finditer(pattern, text))
        cas.add_all(self.types.get_type(self.LAYER)(begin=start, end=end, kind=label) for start, end, label in spans)
        return {"xmi": cas.to_xmi(), "documentId": name, "userId": user}

    def request(self, anchoring="tokens", layer=LAYER, **documents):
        about = {"layer": layer, "feature": "kind", "projectId": 3, "anchoringMode": anchoring}
        return {"typeSystem": self.types.to_xml(), "metadata": about, **documents}

    def suggestions(self, client, text, anchoring="tokens"):
        from cassis import load_cas_from_xmi

        reply = client.post("/inception/predict", json=self.request(anchoring, document=self.document(text)))
        assert reply.status_code == 200, reply.text
        found = load_cas_from_xmi(reply.json["document"], self.types).select(self.LAYER)
        assert all(one.inception_internal_predicted for one in found)
        return [Mention(one.begin, one.end, one.kind, one.kind_score) for one in found]


@pytest.fixture(scope="session")
def inception():
    return Inception()
