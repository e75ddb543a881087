"""The real process of `alframe annotate`."""

import http.client
import json
import os
import random
import signal
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest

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
def test_ctrl_c_and_a_busy_port_end_without_a_traceback(serve, make):
    folder = make(["Mira left."])
    process, url = serve(folder)
    command = [sys.executable, "-m", "alframe", "annotate", folder, "--port", str(urlsplit(url).port)]
    second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1 and "in use" in second.stderr
    post(url, "next", {"person": "ann"})
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1] + second.stderr
    assert process.returncode == 0
    assert {path.name for path in folder.iterdir()} - {"cache", "project.db-wal", "project.db-shm"} == {"project.db"}
