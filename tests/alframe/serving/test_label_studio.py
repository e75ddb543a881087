"""The back end, against a stand-in that answers as Label Studio 1.23 does."""

import threading
from contextlib import ExitStack, closing

import pytest
from flask import Flask, abort, redirect, request
from werkzeug.serving import make_server

from alframe import AlframeError
from alframe.serving.label_studio.client import Client
from alframe.serving.label_studio.link import Link

CONFIG = """<View><Text name="title" value="$title"/><Text name="body" value="$sentence"/>
<Labels name="people" toName="body"><Label value="Person" alias="PER"/></Labels>
<Labels name="places" toName="body"><Label value="LOC"/></Labels></View>"""
PROJECT = {"id": 7, "created_at": "2026-01-01T00:00:00.25Z", "created_by": 1, "label_config": CONFIG}
SETUP = {"project": "7.1767225600", "schema": CONFIG, "hostname": "http://other.example", "access_token": "legacy"}
TEXT, MIRA, TARTU = "🚲 yesterday Mira rode to Tartu by train .", (12, 16, "PER"), (25, 30, "LOC")
USER_2 = "Label Studio user 2"


def annotation(number, task, spans, user=2, **more):
    values = [{"start": start, "end": end, "labels": [label]} for start, end, label in spans]
    result = [{"to_name": "body", "type": "labels", "value": value} for value in values]
    return {"id": number, "task": task, "completed_by": user, "result": [*result, {"type": "relation"}], **more}


def task(number, text, *annotations):
    return {"id": number, "data": {"sentence": text}, "annotations": list(annotations), "is_labeled": bool(annotations)}


def hook(served, action, **payload):
    served.post("/label-studio/webhook", {"action": action, "project": PROJECT, **payload})
    return served.answers()


def test_predictions_follow_the_configuration(client):
    tasks = [task(1, TEXT), {"id": 2, "data": {"other": 1}}]
    first, second = client.post("/label-studio/predict", json={"tasks": tasks, "label_config": CONFIG}).json["results"]
    assert [(one["from_name"], one["to_name"], one["value"]) for one in first["result"]] == [
        ("people", "body", {"start": 12, "end": 16, "text": "Mira", "labels": ["PER"]}),
        ("places", "body", {"start": 25, "end": 30, "text": "Tartu", "labels": ["LOC"]}),
    ]
    assert first["model_version"] == client.post("/label-studio/setup", json=SETUP).json["model_version"]
    assert (second["result"], 0 < first["score"] <= 1) == ([], True)
    fewer = {"tasks": tasks, "label_config": CONFIG.replace('"LOC"', '"ORG"')}
    assert len(client.post("/label-studio/predict", json=fewer).json["results"][0]["result"]) == 1


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("<View>", "not valid XML"),
        ('<View><Image name="a" value="$a"/></View>', "no text with labels"),
        (CONFIG.replace('value="$sentence"', 'value="$sentence" valueType="url"'), "fetches nothing"),
        (CONFIG.replace("PER", "A").replace("LOC", "B"), "none of the model's labels"),
    ],
    ids=range(4),
)
def test_a_configuration_that_cannot_work_is_refused_in_the_terminal_too(client, caplog, config, cause):
    assert cause in client.post("/label-studio/setup", json=SETUP | {"schema": config}).json["error"]
    assert cause in caplog.text


def test_webhooks_are_followed_once_each(served):
    created = {"annotation": annotation(9, 1, [MIRA], lead_time=6.5), "task": task(1, TEXT)}
    for _ in range(2):
        assert hook(served, "ANNOTATION_CREATED", **created) == [(USER_2, [("Mira", "PER")])]
    assert [entry.statement.seconds for entry in served.project.log.entries] == [6.5]
    changed = hook(served, "ANNOTATION_UPDATED", annotation=annotation(9, 1, [TARTU]), task=task(1, TEXT))
    assert changed == [(USER_2, [("Tartu", "LOC")])]
    skipped = annotation(10, 2, [], was_cancelled=True)
    assert hook(served, "ANNOTATION_CREATED", annotation=skipped, task=task(2, "Oslo")) == changed
    assert hook(served, "PROJECT_UPDATED") == changed

    hook(served, "ANNOTATIONS_CREATED", annotation=[annotation(11, 1, [MIRA], user=3)], task=[task(1, TEXT)])
    assert len(served.project.documents()[0].disputes) == 2
    assert hook(served, "ANNOTATIONS_DELETED", annotations=[{"id": 11}]) == changed
    assert hook(served, "TASKS_DELETED", tasks=[{"id": 1}]) == []


def test_each_answer_gives_a_new_model(served, labelled):
    assert served.post("/tag", {"texts": [TEXT]}, 503)["error"].startswith("There is no model yet")
    versions = [served.post("/label-studio/setup", SETUP)["model_version"]]
    for number, document in enumerate(labelled[:20]):
        given = annotation(number, number, document.spans)
        hook(served, "ANNOTATION_CREATED", annotation=given, task=task(number, document.text))
        if number in (0, 19):
            served.service.newest(120)
            versions.append(served.post("/label-studio/setup", SETUP)["model_version"])
    assert len(set(versions)) == 3
    spans = served.post("/tag", {"texts": [TEXT]})["documents"][0]["spans"]
    assert [(one["start"], one["end"], one["label"]) for one in spans] == served.project.tagger()(TEXT) == [MIRA, TARTU]


class Studio:
    def __init__(self, stack):
        self.project, self.tasks, self.predictions, self.tokens = dict(PROJECT), [], [], set()
        app = Flask(__name__)
        app.add_url_rule("/api/<path:path>", view_func=self.answer, methods=["GET", "POST", "PATCH"])
        app.add_url_rule("/moved/<path:path>", "moved", lambda path: redirect(f"/{path}"))
        server = make_server("127.0.0.1", 0, app)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        stack.callback(server.shutdown)
        self.url = f"http://127.0.0.1:{server.port}"

    def answer(self, path):
        self.tokens.add(token := request.headers.get("Authorization"))
        if path == "token/refresh/":
            return {"access": "short.lived.token"} if request.json == {"refresh": "a.personal.token"} else abort(401)
        if token not in ("Token legacy", "Bearer short.lived.token"):
            abort(401)
        match request.method, path:
            case "GET", "users/":
                return [{"id": 2, "email": "anna@example.org"}]
            case _ if not self.project:
                abort(404)
            case "GET", "tasks/":  # in short pages
                start = 25 * (int(request.args["page"]) - 1)
                return {"total": len(self.tasks), "tasks": self.tasks[start : start + 25]}
            case "GET", "projects/7/model-versions/":
                return {"static": []}
            case "POST", "projects/7/import/predictions":
                self.predictions += request.json
            case "PATCH", "projects/7/":
                self.project |= request.json
        return self.project


@pytest.fixture
def studio():
    with ExitStack() as stack:
        yield Studio(stack)


def test_it_catches_up_and_hands_over_its_order(served, studio, labelled, wait_for):
    studio.tasks = [task(number, one.text) for number, one in enumerate(labelled)]
    studio.tasks[:5] = [task(n, one.text, annotation(n, n, one.spans)) for n, one in enumerate(labelled[:5])]
    hook(served, "ANNOTATION_CREATED", annotation=annotation(99, 6, []), task=studio.tasks[6])  # since deleted
    with closing(Link(served.mirror, Client(studio.url))):
        served.post("/label-studio/setup", SETUP)
        wait_for(lambda: [name for name, _ in served.answers()] == ["anna@example.org"] * 5)
        model = served.service.newest(120)
        wait_for(lambda: studio.project.get("model_version") == model.version)
        assert studio.project["sampling"] == "Uncertainty sampling"
        newest = {one["task"]: one["score"] for one in studio.predictions if one["model_version"] == model.version}
        asked = {"project": SETUP["project"], "label_config": CONFIG, "tasks": studio.tasks[5:]}
        scores = [one["score"] for one in served.post("/label-studio/predict", asked)["results"]]
        assert newest == dict(enumerate(scores, 5))
        assert min(scores) == 0

        studio.project = None
        hook(served, "START_TRAINING")
        wait_for(lambda: not served.mirror.remotes)
    assert (len(served.answers()), studio.tokens) == (5, {"Token legacy"})


def test_a_personal_token_buys_a_short_lived_one(studio):
    client = Client(studio.url, "a.personal.token")
    client.offer("legacy")
    assert client.get("projects/7/", dict)["id"] == 7
    assert studio.tokens == {None, "Bearer short.lived.token"}
    with pytest.raises(AlframeError, match="refuses the token"):
        Client(studio.url, "wrong").get("users/", list)


def test_the_token_follows_no_redirect_and_no_proxy(studio, monkeypatch):
    with pytest.raises(AlframeError, match="redirects"):
        Client(f"{studio.url}/moved", "legacy").get("users/", list)
    assert not studio.tokens
    with ExitStack() as stack:
        monkeypatch.setenv("http_proxy", (proxy := Studio(stack)).url)
        monkeypatch.setenv("no_proxy", "")
        Client(studio.url, "legacy").get("users/", list)
    assert (studio.tokens, proxy.tokens) == ({"Token legacy"}, set())
