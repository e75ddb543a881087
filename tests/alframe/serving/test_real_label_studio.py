"""The steps of docs/serving.md, against a real Label Studio. Start one as that page says, then:

ALFRAME_TEST_LABEL_STUDIO=http://localhost:8080 LABEL_STUDIO_API_KEY=... pytest -m slow -s THIS_FILE

It makes a project there, and deletes it at the end.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from itertools import islice
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

import alframe
from alframe.project import Project
from alframe.serving.label_studio.client import Client

URL = os.environ.get("ALFRAME_TEST_LABEL_STUDIO")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not URL, reason="needs ALFRAME_TEST_LABEL_STUDIO")]
LABELS = ("protein", "DNA", "RNA", "cell_type", "cell_line")
CONFIG = f"""<View><Labels name="entities" toName="abstract">{"".join(f'<Label value="{name}"/>' for name in LABELS)}
</Labels><Text name="abstract" value="$text"/></View>"""
ALFRAME = (sys.executable, "-m", "alframe")


class Studio:
    """A project in Label Studio, and a person who labels as the gold standard does."""

    def __init__(self, gold):
        self.client, self.gold = Client(URL, os.environ["LABEL_STUDIO_API_KEY"]), gold
        self.id = self.call("POST", "projects/", {"title": "alframe's test", "label_config": CONFIG})["id"]
        self.path, self.annotations = f"projects/{self.id}/", []

    def call(self, method, path, content=None):
        return json.loads(self.client.call(method, path, content) or "null")

    def next_task(self):
        return self.call("GET", f"{self.path}next/")

    def label(self, task):
        text = task["data"]["text"]
        values = [{"start": a, "end": b, "text": text[a:b], "labels": [label]} for a, b, label in self.gold[text]]
        result = [{"from_name": "entities", "to_name": "abstract", "type": "labels", "value": one} for one in values]
        shown = {"parent_prediction": task["predictions"][0]["id"]} if task["predictions"] else {}
        self.annotations.append(self.call("POST", f"tasks/{task['id']}/annotations/", {"result": result} | shown))


class Server:
    def __init__(self, folder, stack, port=0):
        command = [*ALFRAME, "serve", str(folder), "--label-studio", URL, "--port", str(port)]
        self.process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(self.process.kill)
        self.url = self.process.stdout.readline().split()[-1]

    def call(self, path, body=None):
        with build_opener(ProxyHandler({})).open(self.url + path, body and json.dumps(body).encode()) as reply:
            return json.load(reply)

    def predictions(self, project, texts):
        tasks = [{"data": {"text": text}} for text in texts]
        return self.call("label-studio/predict", {"project": project, "label_config": CONFIG, "tasks": tasks})[
            "results"
        ]

    def f1(self, documents):
        replies = self.call("tag", {"texts": [one.text for one in documents]})["documents"]
        found = {
            (i, span["start"], span["end"], span["label"]) for i, one in enumerate(replies) for span in one["spans"]
        }
        gold = {(i, *span) for i, one in enumerate(documents) for span in one.spans}
        return 200 * len(found & gold) / (len(found) + len(gold))


def test_the_model_learns_orders_the_tasks_and_catches_up(shared, tmp_path, wait_for):
    abstracts = list(islice(alframe.read_documents(next(shared.glob("corpora/jnlpba/train*"))), 300))
    gold, unseen = {one.text: one.spans for one in abstracts[:200]}, abstracts[200:]
    subprocess.run([*ALFRAME, "init", str(folder := tmp_path / "project"), "--recipe", "default"], check=True)
    with ExitStack() as stack:
        studio, server = Studio(gold), Server(folder, stack)
        stack.callback(studio.call, "DELETE", studio.path)
        studio.call("POST", f"{studio.path}import", [{"text": text} for text in gold])
        connected = studio.call("POST", "ml/", {"project": studio.id, "url": f"{server.url}label-studio", "title": "a"})
        assert connected["state"] == "CO"
        project = stack.enter_context(Project.open(folder))

        def stored():
            project.refresh()
            return {int(name.rpartition("/")[2]): entry for name, entry in project.mirrored("").items()}

        def in_step():
            if set(stored()) != {one["id"] for one in studio.annotations}:
                return False
            health = server.call("health")
            return (
                not health["learning"] and studio.call("GET", studio.path)["model_version"] == health["model_version"]
            )

        def label(count):
            for _ in range(count):
                studio.label(studio.next_task())
            wait_for(in_step, 600)

        def check_order():
            done = {project.pool.documents[entry.document].text for entry in stored().values()}
            waiting, task = [text for text in gold if text not in done], studio.next_task()
            ours = dict(zip(waiting, server.predictions(studio.id, waiting), strict=True))
            first = min(ours, key=lambda text: ours[text]["score"])
            assert task["data"]["text"] == first
            assert [one["result"] for one in task["predictions"]] == [ours[first]["result"]]
            studio.label(task)

        label(4)
        scores = [server.f1(unseen)]
        for _ in range(4):
            check_order()
            label(3)
        scores.append(server.f1(unseen))

        server.process.kill()
        for _ in range(10):
            studio.label(studio.next_task())
        deleted, changed = studio.annotations.pop(0), studio.annotations[0]
        studio.call("DELETE", f"annotations/{deleted['id']}/")
        studio.call("PATCH", f"annotations/{changed['id']}/", {"result": changed["result"][:1]})
        server = Server(folder, stack, urlsplit(server.url).port)
        wait_for(in_step, 600)
        assert len(stored()[changed["id"]].statement.spans) == 1
        studio.call("PATCH", f"annotations/{changed['id']}/", {"result": changed["result"]})
        wait_for(lambda: len(stored()[changed["id"]].statement.spans) == len(changed["result"]))

        label(10)
        check_order()
        wait_for(in_step, 600)
        scores.append(server.f1(unseen))
        print("F1 after 4, 20 and 40 abstracts:", *(f"{score:.1f}" for score in scores))
        assert scores == sorted(scores)
        assert {entry.person for entry in stored().values()} == {studio.call("GET", "current-user/whoami")["email"]}
        assert (len(stored()), len(project.pool.documents)) == (40, 200)
        assert project.log.last == 41 + 3  # each annotation once, then one deletion and two changes
        assert server.call("health")["problem"] is None
