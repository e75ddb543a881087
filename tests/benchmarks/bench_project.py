"""That a project stays quick as its log grows, and while texts are added."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import SHARED, Figure, timed
from screen_tools import Oracle, make_project, serving

import alframe
from alframe.project import Answer, Project

FEW, MANY, TIMED, ADDED_TEXTS = 200, 20_000, 60, 25_000
REQUESTS = ("state", "progress", "history", "answer")


def run():
    gold = alframe.read(SHARED / "corpora/conll2003/train.conll.gz")
    pool = f"conll2003, {len(gold.words):,} words"
    with tempfile.TemporaryDirectory() as scratch:
        few, many = Path(scratch, "few"), Path(scratch, "many")
        truth = make_project(few, gold, list(gold.spans.names))
        fill(few, truth, FEW)
        fill(shutil.copytree(few, many), truth, MANY)
        with serving(few) as (_, one), serving(many) as (_, other):
            waits = medians([Oracle(one, truth), Oracle(other, truth)])
        for name, (short, long) in waits.items():
            yield Figure(f"`{name}` at {FEW} answers, median", pool, 1000 * short, "ms")
            yield Figure(f"`{name}` at {MANY:,} answers, median", pool, 1000 * long, "ms", 100)

        folder, texts = Path(scratch, "growing"), Path(scratch, "more.jsonl")
        truth = make_project(folder, gold, list(gold.spans.names))
        sentences = (" ".join(gold.tokens(number % len(gold))) for number in range(ADDED_TEXTS))
        alframe.write((alframe.Document(f"{text} Item {n}.") for n, text in enumerate(sentences)), texts)
        longest = longest_wait_while_adding(folder, truth, texts)
        yield Figure(f"The longest wait for an answer while {ADDED_TEXTS:,} texts are added", pool, longest, "s", 1)


def fill(folder, truth, count):
    """Answers on the first words of sentences, and then on their last."""
    with Project.open(folder) as project:
        layout, answers = project.layout, []
        for number in range(project.log.answers, count):
            sentence = number % len(truth)
            length = len(project.pool.tokens(sentence))
            start, end = (0, min(2, length)) if number < len(truth) else (length - 1, length)
            start, end = alframe.widened(start, end, truth[sentence])
            spans = [(*layout.characters(sentence, *s[:2]), s[2]) for s in truth[sentence] if start <= s[0] < end]
            place = layout.document_of(sentence), [layout.characters(sentence, start, end)]
            answers.append(Answer("oracle", f"filled{number}", *place, spans, seconds=3))
        project.answer(*answers)


def medians(oracles):
    """For each request, each server's median. They take turns, so that a busy spell of the machine slows both."""
    cards = {oracle: oracle.next() for oracle in oracles}

    def send(oracle, name):
        if name == "answer":
            cards[oracle] = oracle.call(name, oracle.answer_to(cards[oracle]))["card"]
        else:
            oracle.call(name)

    for oracle in oracles:
        oracle.wait_for_model()
    waits = {}
    for name in REQUESTS:
        seconds = {oracle: [] for oracle in oracles}
        for turn in range(TIMED):
            for oracle in oracles[:: -1 if turn % 2 else 1]:
                seconds[oracle].append(timed(partial(send, oracle, name))[0])
        waits[name] = list(map(statistics.median, seconds.values()))
    return waits


def longest_wait_while_adding(folder, truth, texts):
    with serving(folder) as (_, url):
        oracle, longest = Oracle(url, truth), 0
        oracle.wait_for_model()
        card = oracle.next()
        command = [sys.executable, "-m", "alframe", "add", folder, texts]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as adding:
            while card["sentence"] < len(truth):  # until a question comes from the new texts
                assert not adding.poll()
                seconds, reply = timed(lambda card=card: oracle.call("answer", oracle.answer_to(card)))
                card, longest = reply["card"], max(longest, seconds)
                time.sleep(0.1)
        return longest
