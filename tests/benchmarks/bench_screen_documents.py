"""How quick the screen is with a very long document, and with very many."""

import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from harness import SHARED, Figure
from screen_tools import Oracle, browsing, serving

import alframe
from alframe.project import Project

WORDS, DOCUMENTS, EDITS = 50_000, 100_000, 30
# From starting something to the first frame after it is drawn.
TIMED = """async ([address, key, selector]) => {
  const began = performance.now();
  if (address) location.hash = address;
  else document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  do await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  while (!document.querySelector(selector));
  return performance.now() - began;
}"""


def run():
    gold = alframe.read(SHARED / "corpora/jnlpba/train.tsv.gz")
    sentences = [list(gold.tokens(number)) for number in range(len(gold))]
    with tempfile.TemporaryDirectory() as scratch:
        yield from long_document(Path(scratch, "long"), gold)
        yield from many_documents(Path(scratch, "many"), sentences)


def long_document(folder, gold):
    """Its first half is labelled, so the second is full of suggestions."""
    text, spans, words = "", [], 0
    for document in gold.documents:
        if words < WORDS / 2:
            spans += [span.moved(span.start + len(text), span.end + len(text)) for span in document.spans]
            labelled = len(text) + len(document.text)
        text, words = text + document.text.replace("\n", " ") + "\n\n", words + len(document.text.split())
        if words >= WORDS:
            break
    Project.create(folder, [alframe.Document(text, spans, labelled=[(0, labelled)])], gold.spans.names).close()
    with serving(folder) as (_, url), browsing("reader") as page:
        Oracle(url, None).wait_for_model()
        page.goto(f"{url}#history")
        page.wait_for_selector("main h1")
        work = f"jnlpba, {words:,} words in one document"
        opening = page.evaluate(TIMED, [f"document?id=0&at={labelled}", None, ".sheet .word"])
        yield Figure("Opening a long document", work, opening, "ms", 1000)
        waits = []
        for number in range(EDITS):
            page.keyboard.press("ArrowRight")
            waits.append(page.evaluate(TIMED, [None, str(1 + number % 2), ".sheet:not(:has(.chosen, .selection))"]))
            page.wait_for_timeout(200)
        yield Figure("Showing an edit in it, 95th percentile", work, np.percentile(waits, 95), "ms", 100)


def many_documents(folder, sentences):
    pieces = (sentence[start : start + 4] for sentence in sentences for start in range(0, len(sentence), 4))
    documents = [alframe.join_tokens([[*piece, str(number)]]) for number, piece in enumerate(islice(pieces, DOCUMENTS))]
    Project.create(folder, documents, ["protein"]).close()
    with serving(folder) as (_, url):
        oracle, waits = Oracle(url, None), []
        oracle.next()  # as the page does first
        oracle.wait_for_model()
        for path in (
            "documents?page=3000",
            "documents?q=cells",
            "documents?show=open",
            "search?q=the",
            "history?page=0",
        ):
            began = time.perf_counter()
            oracle.call(f"screen/{path}&person=reader")
            waits.append(1000 * (time.perf_counter() - began))
    yield Figure("The slowest of five lists", f"{len(documents):,} documents", max(waits), "ms", 1000)
