"""Sixteen clients for a minute, with words that the server has never seen in each request.

The splitter remembers up to 200,000 words, which takes memory once. The server is sent that many first.
"""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

from corpus_tools import case
from harness import Figure
from serving_tools import CORPUS, Client, save_model, served

CLIENTS, SECONDS, WARMING, REMEMBERED = 16, 60, 15, 200_000


def run():
    texts = [" ".join(tokens) for tokens in case(CORPUS).test.tokens]
    with tempfile.TemporaryDirectory() as folder:
        save_model(model := Path(folder, "model.alf"))
        with served(model) as (server, port), ThreadPoolExecutor(CLIENTS) as pool:
            for first in range(0, REMEMBERED, 1_000):
                Client(port).tag([" ".join(f"W{number}" for number in range(first, first + 1_000))])
            end = time.monotonic() + SECONDS
            clients = [pool.submit(keep_asking, port, texts, end, seed) for seed in range(CLIENTS)]
            time.sleep(WARMING)
            warm = megabytes(server.pid)
            outcomes = [outcome for client in clients for outcome in client.result()]
            last = megabytes(server.pid)
    about = f"{CLIENTS} clients, {SECONDS} s, {len(outcomes):,} requests"
    yield Figure("Failed requests", about, outcomes.count(False), "requests", 0)
    yield Figure(f"The server's growth after {WARMING} s, from {warm:.0f} MB", about, last - warm, "MB", 10)


def keep_asking(port, texts, end, seed):
    rng, client, outcomes = random.Random(seed), Client(port), []
    while time.monotonic() < end:
        batch = [f"{text} X{rng.getrandbits(40):x}" for text in rng.choices(texts, k=rng.choice([1, 10, 100]))]
        try:
            outcomes.append(len(client.tag(batch)) == len(batch))
        except (OSError, HTTPException):
            outcomes.append(False)
            client.close()
    return outcomes


def megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
