"""That a project stays quick as its log grows, and while texts are added."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import SHARED, Figure, timed
from screen_tools import Oracle, make_project, serving

import alframe
from alframe.project import Answer, Project

FEW, MANY, TIMED, ADDED_TEXTS = 200, 20_000, 60, 25_000
READS = ("state", "progress", "history")


def run():
    gold = alframe.read(SHARED / "corpora/conll2003/train.conll.gz")
    pool = f"conll2003, {len(gold.words):,} words"
    with tempfile.TemporaryDirectory() as scratch:
        folder, waits = Path(scratch, "project"), []
        truth = make_project(folder, gold, list(gold.spans.names))
        for count in (FEW, MANY):
            fill(folder, truth, count)
            with serving(folder) as (_, url):
                waits.append(medians(Oracle(url, truth)))
        for name, few in waits[0].items():
            yield Figure(f"`{name}` at {FEW} answers, median", pool, 1000 * few, "ms")
            yield Figure(f"`{name}` at {MANY:,} answers, median", pool, 1000 * waits[1][name], "ms", 100)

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


def medians(oracle):
    oracle.wait_for_model()
    waits = {name: [timed(lambda name=name: oracle.call(name))[0] for _ in range(TIMED)] for name in READS}
    card, waits["answer"] = oracle.next(), []
    for _ in range(TIMED):
        seconds, reply = timed(lambda card=card: oracle.call("answer", oracle.answer_to(card)))
        waits["answer"].append(seconds)
        card = reply["card"]
    return {name: statistics.median(own) for name, own in waits.items()}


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
