"""The protocol against a real server. The model is far too small to say anything of the prompt's quality."""

import json
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

import alframe
from alframe_plugins.guessers.llm.guesser import LanguageModel

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def url():
    for module in ("transformers", "fastapi", "uvicorn", "accelerate"):
        pytest.importorskip(module)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--host", "127.0.0.1"]
    with subprocess.Popen([*command, "--port", str(port)]) as server:
        try:
            for _ in range(600):
                assert server.poll() is None
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.mark.slow
def test_a_real_servers_reply_is_stored_and_not_asked_for_again(url, tmp_path):
    corpus, path = alframe.Corpus.from_tokens([["Mira", "rode", "to", "Oslo", "."]]), tmp_path / "replies.db"
    example = alframe.Document("Lena left.", [alframe.Mention(0, 4, "PER")])
    options = {"model": MODEL, "examples": [example], "replies": str(path), "max_tokens": 40, "timeout": 600}
    for _ in range(2):
        guesses = LanguageModel(url, {"PER": "A person's name."}, **options).guess(corpus)
        assert guesses.seen.shape == (5,)
    with closing(sqlite3.connect(path)) as database:
        ((reply,),) = database.execute("SELECT reply FROM replies").fetchall()
    assert json.loads(reply).strip()
