"""How quick the screen is on a pool of 223,000 words, and that it loses no answer."""

import http.client
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np
from harness import SHARED, Figure
from screen_tools import Oracle, browsing, make_project, serving

import alframe
from alframe.project import Project

WORDS, KEY_PRESSES, KILLS = 223_000, 100, 100
READING_MS = 320  # the page takes no answer sooner
# From the key's own time stamp to the first frame after the next question is drawn.
STOPWATCH = """() => {
  window.waits = [];
  let pressed = null;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  new MutationObserver(() => {
    if (document.querySelector(".stage").ariaBusy === "true") return;
    const began = pressed;
    pressed = null;
    if (began) requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - began)));
  }).observe(document.querySelector(".stage"), { attributeFilter: ["aria-busy"] });
}"""


def run():
    documents = alframe.read(SHARED / "corpora/jnlpba/train.tsv.gz").documents
    sizes = accumulate(len(document.tokens) for document in documents)
    gold = alframe.Corpus.from_documents(documents[: sum(size < WORDS for size in sizes) + 1])
    pool = f"jnlpba, {len(gold.words):,} words"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        truth = make_project(folder, gold, list(gold.spans.names))
        yield from waits(folder, truth, pool)
        yield from five_people(folder, truth, pool)
        yield from kills(folder, truth, pool)


def waits(folder, truth, pool):
    with browsing("keys") as page:
        page.set_viewport_size({"width": 1280, "height": 1600})  # Enter accepts no question that is partly out of sight
        began = time.perf_counter()
        with serving(folder) as (_, url):
            page.goto(url)
            page.wait_for_selector(".area .passage")
            yield Figure("From `annotate` to the first question on screen", pool, time.perf_counter() - began, "s", 10)
            oracle = Oracle(url, truth)
            for _ in range(20):
                oracle.wait_for_model()
                keep_answering(oracle, {}, 40)
            page.evaluate(STOPWATCH)
            busy = 0
            for number in range(KEY_PRESSES):
                busy += oracle.call("state")["model"]["behind"] != 0
                page.wait_for_timeout(READING_MS)
                page.keyboard.press("Enter")
                page.wait_for_function(f"() => waits.length > {number}")
            median, slow = np.percentile(page.evaluate("waits"), [50, 95])
    retraining = f"{pool}; retraining at {busy} of {KEY_PRESSES} presses"
    yield Figure("From a key to the next question, median", retraining, median, "ms")
    yield Figure("From a key to the next question, 95th percentile", retraining, slow, "ms", 100)


def five_people(folder, truth, pool):
    acknowledged = {}
    with serving(folder) as (_, url), ThreadPoolExecutor(5) as people:
        list(people.map(lambda name: keep_answering(Oracle(url, truth, name), acknowledged, 100), "abcde"))
    asked = {(answer["sentence"], *answer["focus"]) for answer in acknowledged.values()}
    work = f"{pool}; {len(acknowledged)} answers"
    yield Figure("Answers lost by five people at once", work, lost(folder, acknowledged), "answers", 0)
    yield Figure("Questions given to two of them", work, len(acknowledged) - len(asked), "questions", 0)


def kills(folder, truth, pool):
    acknowledged, rng = {}, random.Random(0)
    for _ in range(KILLS):
        with serving(folder) as (process, url):
            oracle = Oracle(url, truth)
            keep_answering(oracle, acknowledged, 1)  # or a slow start would leave no answer to lose
            threading.Timer(rng.uniform(0, 0.4), process.kill).start()
            with suppress(OSError, http.client.HTTPException):
                keep_answering(oracle, acknowledged, 10**6)
    work = f"{pool}; {len(acknowledged):,} answers"
    yield Figure(f"Acknowledged answers lost in {KILLS} kills", work, lost(folder, acknowledged), "answers", 0)


def keep_answering(oracle, acknowledged, times):
    card = oracle.next()
    for _ in range(times):
        answer = oracle.answer_to(card)
        card = oracle.call("answer", answer)["card"]
        acknowledged[answer["key"]] = answer


def lost(folder, acknowledged):
    assert acknowledged
    with Project.open(folder) as project:
        assert project.store.run("PRAGMA integrity_check") == [("ok",)]
        stored = {entry.key: in_tokens(project, entry) for entry in project.log.entries}
    fields = ("sentence", "start", "end", "spans")
    return sum(stored.get(key) != [answer[name] for name in fields] for key, answer in acknowledged.items())


def in_tokens(project, entry):
    layout, ids = project.layout, project.labels.id_of
    sentence = layout.touching(entry.document, entry.start, entry.end)[0]
    said = sorted([*entry.statement.spans, *entry.statement.kept])  # an earlier answer gave those that are kept
    spans = [[*layout.within(sentence, start, end), ids[label]] for start, end, label in said]
    return [sentence, *layout.within(sentence, entry.start, entry.end), spans]
