"""The commands on a machine that has never run them, with a stand-in for Hugging Face that serves a tiny encoder."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, build_opener

import pytest

import alframe
from alframe_plugins.encoder.testing import tiny_encoder

COMMIT, TEXT = "c" * 40, "yesterday Lena rode to Riga by train ."
RECIPE = 'extends = "encoder"\noptions.encoder = { model = "someone/tiny", layers = [2, 4] }\n'


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        files, path = self.server.files, self.path.partition("?")[0]
        self.server.requests.append((path, self.headers["User-Agent"]))
        if self.server.refusal:
            body = b"{}"
        elif "/tree/" in path:
            listed = [
                {"type": "file", "path": name, "size": len(data), "oid": etag(data)} for name, data in files.items()
            ]
            body = json.dumps(listed).encode()
        elif path.startswith("/api/"):
            about = {"id": "someone/tiny", "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
            body = json.dumps(about).encode()
        else:
            body = files[path.rpartition("/")[2]]
        status, headers = self.server.refusal or (200, {"X-Repo-Commit": COMMIT, "ETag": etag(body)})
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def etag(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub(tmp_path):
    tiny_encoder(tmp_path / "published")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in (tmp_path / "published").iterdir()}
        server.requests, server.refusal = [], None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(hub, toy, tmp_path):
    """Starts a command with an empty home folder, and none of this process's settings for the encoder's libraries."""
    people = toy(40)
    with (tmp_path / "labels.jsonl").open("w") as file:
        for tokens, spans in zip(people.tokens, people.spans, strict=True):
            spans = [[start, end - 1, label] for start, end, label in spans]
            file.write(json.dumps({"tokenized_text": tokens, "ner": spans}) + "\n")
    (tmp_path / "tiny.toml").write_text(RECIPE)
    (home := tmp_path / "home").mkdir()
    ignored = ("HF_", "ORT_", "XDG_", "DO_NOT_TRACK", "DISABLE_TELEMETRY", "CI", "GITHUB_")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(ignored)} | {
        "HOME": str(home),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "no_proxy": "127.0.0.1",
    }

    def start(line):
        command, pipe = [sys.executable, "-m", "alframe", *line.split()], subprocess.PIPE
        return subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=pipe, stderr=pipe, text=True)

    return start


@pytest.fixture
def run(start):
    def run(line, code=0):
        with start(line) as process:
            printed = "".join(process.communicate())
        assert process.returncode == code, printed
        return printed

    return run


def test_a_project_is_trained_and_served_and_nothing_but_the_download_leaves(hub, start, run, tmp_path):
    run("init trial labels.jsonl --recipe tiny.toml")
    assert hub.requests == []
    run("train trial -o trial.alf")
    assert all("/someone/tiny" in path and "agent/" not in agent for path, agent in hub.requests)
    hub.requests.clear()

    (tmp_path / "new.txt").write_text(TEXT)
    run("predict trial.alf new.txt -o found.jsonl")
    assert next(alframe.read_documents(tmp_path / "found.jsonl")).spans == [(10, 14, "PER"), (23, 27, "LOC")]
    with start("serve trial.alf --port 0") as server:
        try:
            address, body = server.stdout.readline().split()[-1], json.dumps({"texts": [TEXT]}).encode()
            with build_opener(ProxyHandler({})).open(f"{address}tag", body) as reply:
                assert [span["text"] for span in json.load(reply)["documents"][0]["spans"]] == ["Lena", "Riga"]
        finally:
            server.kill()
    assert hub.requests == []
    assert list((tmp_path / "home").iterdir()) == []  # where ONNX Runtime would queue its telemetry

    # The model holds the encoder, so it cannot do without it, and is not to blame for that.
    (tmp_path / "hub").rename(tmp_path / "gone")
    hub.refusal = 401, {"X-Error-Code": "GatedRepo", "X-Error-Message": "Access is restricted. Please log in."}
    printed = run("predict trial.alf new.txt -o again.jsonl", code=1)
    assert "Please log in" in printed
    assert "damaged" not in printed
    assert "network" not in printed


def test_a_hub_that_cannot_be_reached_is_told_from_one_that_refuses(hub, run):
    hub.shutdown()
    hub.server_close()
    assert "there is no network" in run("train labels.jsonl --recipe tiny.toml -o m.alf", code=1)
