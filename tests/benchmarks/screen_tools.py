"""What the screen's benchmarks share: a real server, and a person who knows the right answers."""

import json
import shutil
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from itertools import pairwise
from urllib.request import ProxyHandler, Request, build_opener

from attrs import evolve

from alframe.project import Project

BROWSER_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def make_project(folder, gold, labels, task="ner", recipe="default"):
    """A project with the tokens of the corpus `gold` and none of its labels. Returns each sentence's true spans."""
    documents = list({document.text: document for document in gold.documents}.values())
    texts = [evolve(document, spans=(), labelled=()) for document in documents]
    Project.create(folder, texts, labels, task, recipe).close()
    gold = type(gold).from_documents(documents)
    spans, offsets = gold.spans.only(labels), gold.sentence_offsets.tolist()
    return [spans.touching(start, end).triples(start) for start, end in pairwise(offsets)]


@contextmanager
def serving(folder):
    """The process of `alframe annotate`, and its address."""
    command = [sys.executable, "-m", "alframe", "annotate", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


@contextmanager
def browsing(person, **options):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
        page = browser.new_page(**options)
        page.add_init_script(f"localStorage.setItem('alframe-person', {json.dumps(person)})")
        yield page
        browser.close()


class Oracle:
    def __init__(self, url, truth, person="oracle"):
        self.url, self.truth, self.person = url, truth, person
        self._opener = build_opener(ProxyHandler({}))
        self.ids = {label["name"]: label["id"] for label in self.call("state")["labels"]}

    def call(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self.url}api/{path}", data, {"Content-Type": "application/json"})
        with self._opener.open(request, timeout=60) as reply:
            return json.load(reply)

    def next(self):
        return self.call("next", {"person": self.person})["card"]

    def answer_to(self, card):
        """The true answer, widened so that it cuts no span."""
        spans = [span for span in self.truth[card["sentence"]] if span[0] < card["end"] and card["start"] < span[1]]
        return {name: card[name] for name in ("sentence", "source", "focus", "seen", "newest_label")} | {
            "key": uuid.uuid4().hex,
            "person": self.person,
            "start": min([card["start"], *(span[0] for span in spans)]),
            "end": max([card["end"], *(span[1] for span in spans)]),
            "spans": [[start, end, self.ids[label]] for start, end, label in spans],
        }

    def wait_for_model(self):
        while (model := self.call("state")["model"])["behind"] != 0:
            assert not model["problem"], model["problem"]
            time.sleep(0.02)
