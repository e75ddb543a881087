"""The real process of `alframe annotate`."""

import http.client
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from alframe.cli import main
from alframe.project import Project


def post(url, path, body):
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("POST", f"/api/{path}", json.dumps(body), {"Content-Type": "application/json"})
        reply = connection.getresponse()
        assert reply.status == 200
        return json.loads(reply.read())["card"]


def keep_answering(url, person, acknowledged, times):
    card = post(url, "next", {"person": person})
    for _ in range(times):
        key, asked = uuid.uuid4().hex, (card["sentence"], *card["focus"])
        card = post(url, "answer", card | {"person": person, "key": key, "spans": []})
        acknowledged[key] = asked


def stored(folder):
    with Project.open(folder) as project:
        return {entry.key: focus_in_tokens(project.layout, entry) for entry in project.log.entries}


def focus_in_tokens(layout, entry):
    [sentence] = layout.touching(entry.document, *entry.focus)
    return sentence, *layout.within(sentence, *entry.focus)


def test_a_killed_server_loses_no_acknowledged_answer_and_asks_none_again(serve, make, texts):
    folder, acknowledged, rng = make(texts), {}, random.Random(0)
    for _ in range(3):
        process, url = serve(folder)
        keep_answering(url, "ann", acknowledged, 3)
        threading.Timer(rng.uniform(0, 0.1), process.kill).start()
        with suppress(OSError, http.client.HTTPException):
            keep_answering(url, "ann", acknowledged, 150)
        process.communicate(timeout=60)  # its output ends only when the trainer has gone too
        assert acknowledged.items() <= stored(folder).items()
    assert len(set(stored(folder).values())) == len(stored(folder))


def test_five_people_at_once_while_status_and_export_run(serve, make, texts, tmp_path):
    folder, acknowledged = make(texts), {}
    _, url = serve(folder)
    assert url.startswith("http://127.0.0.1:")
    with ThreadPoolExecutor(5) as people:
        work = [people.submit(keep_answering, url, name, acknowledged, 20) for name in "abcde"]
        for command in (["status"], ["export", "-o", tmp_path / "out.jsonl"]):
            subprocess.run([sys.executable, "-m", "alframe", *command, folder], check=True, capture_output=True)
    assert [job.result() for job in work] == [None] * 5
    assert stored(folder) == acknowledged and len(set(acknowledged.values())) == 100


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_ending_leaves_all_answers_in_one_file_and_no_traceback(serve, make, tmp_path, ending):
    folder = make(["Mira left."])
    process, url = serve(folder)
    keep_answering(url, "ann", acknowledged := {}, 1)
    process.send_signal(signal.Signals[ending])
    assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode == 0
    assert {path.name for path in folder.iterdir()} - {"cache"} == {"project.db"}
    shutil.copy(folder / "project.db", tmp_path)
    assert stored(tmp_path) == acknowledged


def test_a_busy_port_is_named(make):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["annotate", str(make(["Mira left."])), "--port", taken.getsockname()[1]])
    assert result.exit_code == 1 and "in use" in result.stderr and isinstance(result.exception, SystemExit)
