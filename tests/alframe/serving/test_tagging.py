import gzip
import json
import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

import alframe
from alframe.limits import MAX_REQUEST_BYTES, MAX_REQUEST_TEXTS
from alframe.serving.app import create_app
from alframe.serving.service import Model, Service

TEXT = "🚲 yesterday Anton Berg rode to Tartu by train."
TOKEN = "a-token-that-is-long-enough"
CONFIG = """<View><Labels name="ents" toName="body"><Label value="PER"/><Label value="LOC"/></Labels>
<Text name="body" value="$text"/></View>"""


def triples(spans):
    return [(span["start"], span["end"], span["label"]) for span in spans]


def test_each_text_gets_its_spans(client):
    first, second = client.post("/tag", data=json.dumps({"texts": [TEXT, ""]})).json["documents"]
    assert [(span["text"], span["start"], span["label"]) for span in first["spans"]] == [
        ("Anton Berg", 12, "PER"),
        ("Tartu", 31, "LOC"),
    ]
    assert all(0.5 < span["confidence"] <= 1 for span in first["spans"])
    assert second == {"spans": []}
    assert client.post("/tag", json={"texts": [TEXT], "min_confidence": 1}).json["documents"] == [{"spans": []}]


def test_every_way_in_gives_the_same_spans(client, model, labelled, inception, tmp_path):
    spacy = pytest.importorskip("spacy")
    texts = [TEXT, " Noor  Haddad,\nof (San Remo)! 🚲🚲 Oslo's mayor", "\n".join(one.text for one in labelled[:9])]
    alframe.write(map(alframe.Document, texts), tmp_path / "in.jsonl")
    alframe.predict(model, tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    expected = [list(one.spans) for one in alframe.read_documents(tmp_path / "out.jsonl")]
    assert all(expected)

    assert [triples(one["spans"]) for one in client.post("/tag", json={"texts": texts}).json["documents"]] == expected
    asked = {"tasks": [{"data": {"text": text}} for text in texts], "label_config": CONFIG}
    results = client.post("/label-studio/predict", json=asked).json["results"]
    values = [[region["value"] for region in one["result"]] for one in results]
    assert [[(value["start"], value["end"], *value["labels"]) for value in regions] for regions in values] == expected
    assert [inception.suggestions(client, text, "characters") for text in texts] == expected
    assert inception.suggestions(client, TEXT) == expected[0]
    nlp = spacy.blank("en")
    nlp.add_pipe("alframe", config={"model": str(model)})
    assert [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in nlp.pipe(texts)] == expected
    frame = alframe.mentions(model, texts)
    assert [triples(rows.to_dict("records")) for _, rows in frame.groupby(level=0)] == expected


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("", 400, "JSON"),
        ('{"text": "Mira"}', 400, "`text"),
        ('{"texts": "Mira"}', 400, "`texts`"),
        ('{"texts": ["Mira", null]}', 400, "`texts.1`"),
        ('{"texts": ["\\ud83d"]}', 400, "JSON"),
        ('{"texts": [], "min_confidence": 80}', 400, "min_confidence"),
        ("[" * 100_000, 400, "JSON"),
        (json.dumps({"texts": [""] * (MAX_REQUEST_TEXTS + 1)}), 400, str(MAX_REQUEST_TEXTS)),
        (" " * (MAX_REQUEST_BYTES + 1), 413, f"{MAX_REQUEST_BYTES:,}"),
    ],
    ids=range(9),
)
def test_a_bad_request_is_told_its_fault(client, body, status, cause):
    reply = client.post("/tag", data=body)
    assert (reply.status_code, cause in reply.json["error"]) == (status, True), reply.text


def test_a_wrong_call_is_shown_the_right_one(client):
    replies = client.get("/tag"), client.post("/predict"), client.post("/tag", json={"text": TEXT})
    assert [(reply.status_code, '{"texts": [' in reply.json["error"]) for reply in replies] == [
        (405, True),
        (404, True),
        (400, True),
    ]


def test_a_file_that_windows_saved_can_be_posted(client):
    plain, marked = (json.dumps({"texts": [TEXT]}).encode(encoding) for encoding in ("utf-8", "utf-8-sig"))
    assert client.post("/tag", data=marked).json == client.post("/tag", data=plain).json


def test_the_description_fits_the_replies(client):
    described = client.get("/openapi.json").json
    schemas, health = described["components"]["schemas"], client.get("/health").json
    assert set(described["paths"]) == {"/tag", "/health"}
    assert (set(health), health["status"]) == (set(schemas["Health"]["required"]), "ok")
    example = {"texts": [TEXT, *schemas["Texts"]["properties"]["texts"]["examples"][0]]}
    span = client.post("/tag", json=example).json["documents"][0]["spans"][0]
    assert set(span) == set(schemas["Span"]["required"])


def test_a_released_model_is_served(registry, tmp_path):
    packed = Path(__file__).parents[1] / "models" / "released" / "0.1.0.alf.gz"
    (path := tmp_path / "old.alf").write_bytes(gzip.decompress(packed.read_bytes()))
    client = create_app(Service(Model.open(path, registry), registry)).test_client()
    spans = client.post("/tag", json={"texts": [TEXT]}).json["documents"][0]["spans"]
    assert triples(spans) == alframe.load(path)(TEXT) != []
    assert "Train it again" in client.post("/tag", json={"texts": [TEXT], "min_confidence": 0.5}).json["error"]


def test_other_sites_and_names_are_refused(client):
    for headers in {"Origin": "http://other.example"}, {"Host": "other.example"}:
        assert client.post("/tag", json={"texts": []}, headers=headers).status_code == 403


def test_a_token_guards_every_route_and_may_come_in_any_form(model, registry):
    app = create_app(Service(Model.open(model, registry), registry), TOKEN)
    client = app.test_client(use_cookies=False)
    paths = {rule.rule for rule in app.url_map.iter_rules() if TOKEN not in rule.rule}
    assert {client.get(path).status_code for path in [*paths, f"/{TOKEN}x/label-studio/health"]} == {401}
    assert "needs its token" in client.get("/", headers={"Accept": "text/html"}).text.partition("<p>")[2]
    admitted = [
        client.get("/health", headers={"Authorization": f"Bearer {TOKEN}"}),
        client.get("/health", auth=("anyone", TOKEN)),
        client.get(f"/{TOKEN}/label-studio/health"),
    ]
    assert [reply.status_code for reply in admitted] == [200] * 3


@pytest.fixture(scope="module")
def address(model):
    command = [sys.executable, "-m", "alframe", "serve", str(model), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().split()[-1]
        process.kill()


def test_sixteen_clients_each_get_their_own_spans(address, model, labelled):
    def tag(text):
        with build_opener(ProxyHandler({})).open(f"{address}tag", json.dumps({"texts": [text]}).encode()) as reply:
            return triples(json.load(reply)["documents"][0]["spans"])

    texts = [one.text for one in labelled] * 2
    assert address.startswith("http://127.0.0.1:")
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(tag, texts)) == [one.spans for one in alframe.load(model).annotate(texts)]


def test_the_page_tags_what_is_typed_or_dropped(address, browser):
    from playwright.sync_api import expect

    page, replies = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("response", lambda reply: replies.append((reply.url, reply.ok)))
    page.goto(address)
    page.get_by_role("textbox").fill(f"<b>{TEXT}")
    expect(page.locator("mark")).to_have_text(["Anton BergPER", "TartuLOC"])
    expect(page.locator("#tagged")).to_contain_text(f"<b>{TEXT[:5]}")
    expect(page.get_by_role("status")).to_have_text("2 mentions.")
    page.locator("[type=file]").first.set_input_files({"name": "a.txt", "mimeType": "", "buffer": TEXT.encode()})
    page.get_by_role("link", name="a", exact=True).click(timeout=60_000)
    expect(page.locator(".panel .whole").first.locator("mark")).to_have_text(["Anton BergPER", "TartuLOC"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the workbook").click()
    assert download.value.suggested_filename == "found.xlsx"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    if axe := os.environ.get("AXE_CORE"):
        page.evaluate(Path(axe).read_text("utf-8"))
        assert not page.evaluate("axe.run().then(found => found.violations.map(fault => fault.help))")
    assert (f"{address}static/css/base.css", True) in replies
    assert [url for url, is_found in replies if not is_found] == []


def test_every_file_that_the_page_names_is_served(client):
    names = re.findall(r'(?:href|src)="([^"#]+)"', client.get("/").text)
    assert len(names) >= 4
    assert [name for name in names if client.get(f"/{name}").status_code != 200] == []


def test_idle_connections_do_not_keep_others_out(address):
    with ExitStack() as stack:
        for _ in range(150):
            stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(address).port)))
        with build_opener(ProxyHandler({})).open(f"{address}health", timeout=60) as reply:
            assert json.load(reply)["status"] == "ok"
