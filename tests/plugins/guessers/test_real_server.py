"""The protocol against a real server. The model is far too small to say anything of the prompt's quality."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from alframe_plugins.guessers.llm.prompt import messages
from alframe_plugins.guessers.llm.server import Server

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
def test_a_real_server_replies_within_the_limit(url):
    server = Server(url, None, 600)
    asked = messages({"PER": "A person's name."}, "ner", [], ["Mira rode to Oslo."])
    with server.connected() as portal:
        short, longer = (portal.call(server.ask, MODEL, asked, most) for most in (2, 20))
    assert short.is_cut_off
    assert 0 < len(short.text) < len(longer.text)
    assert short.tokens < longer.tokens
