"""A served model, and a client for it."""

import json
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from corpus_tools import case

import alframe

CORPUS, SENTENCES = "conll2003", 1_000


def save_model(path):
    """Trained on the corpus's first sentences."""
    found = case(CORPUS)
    loop = alframe.Loop(alframe.Corpus.from_tokens(found.pool.tokens[:SENTENCES]), found.labels)
    for number, spans in enumerate(found.pool.spans[:SENTENCES]):
        loop.teach(number, 0, len(found.pool.tokens[number]), spans)
    loop.tagger().save(path)


@contextmanager
def served(model):
    """The server's process and port."""
    command = [sys.executable, "-m", "alframe", "serve", str(model), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process, urlsplit(process.stdout.readline().split()[-1]).port
        finally:
            process.kill()


class Client(HTTPConnection):
    def __init__(self, port):
        super().__init__("127.0.0.1", port, timeout=60)

    def tag(self, texts):
        """Each text's spans."""
        self.request("POST", "/tag", json.dumps({"texts": texts}).encode())
        reply = self.getresponse()
        content = reply.read()
        if reply.status != 200:
            raise OSError(content)
        return [document["spans"] for document in json.loads(content)["documents"]]
