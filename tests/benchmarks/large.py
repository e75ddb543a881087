"""A project of many words, from `init` to the tagged collection, with an empty cache of vectors."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import numpy as np
import psutil
from harness import SHARED
from screen_tools import Oracle, serving

import alframe

ANSWERS = 220  # about half an hour's


def write_collection(path, gold, words):
    """CoNLL-2003 again and again. Each copy changes a letter in half of the rare words, so the spans stay put."""
    rng, is_rare = np.random.default_rng(0), (np.bincount(gold.words) <= 5)[gold.words]
    offsets = gold.sentence_offsets[gold.document_offsets]
    with path.open("w", encoding="utf-8") as file:
        for number in range(round(words / len(gold.words) * len(gold.documents))):
            original = number % len(gold.documents)
            document, rare = gold.documents[original], is_rare[offsets[original] : offsets[original + 1]]
            letters = list(document.text)
            for start, end in document.tokens[rare & (rng.random(len(rare)) < 0.5)].tolist():
                if end - start > 3 and letters[at := rng.integers(start + 1, end)].islower():
                    letters[at] = chr(rng.integers(ord("a"), ord("z") + 1))
            print(json.dumps({"id": original, "text": f"{''.join(letters)}\n\nItem{number}"}), file=file)


@contextmanager
def measured(what):
    """Prints the time, and the processor's time and the peak memory of all the processes that this one has started."""
    me, done, peak, seconds = psutil.Process(), Event(), [0], {}

    def look():
        memory = 0
        for process in me.children(recursive=True):
            with suppress(psutil.Error):
                memory += process.memory_info().rss
                seconds[process.pid] = sum(process.cpu_times()[:2])
        peak[0] = max(peak[0], memory)
        return sum(seconds.values())

    def watch():
        while not done.wait(0.1):
            look()

    before, began, watcher = look(), time.monotonic(), Thread(target=watch, daemon=True)
    watcher.start()
    yield
    done.set()
    watcher.join()
    spent = f"{time.monotonic() - began:.1f} s, {look() - before:.1f} s of processor, {peak[0] / 1e9:.2f} GB"
    print(f"{what}: {spent}", flush=True)


def command(*arguments):
    with measured(arguments[0]):
        subprocess.run([sys.executable, "-m", "alframe", *map(str, arguments)], check=True)


def label(oracle, gold):
    for number in range(ANSWERS):
        if number % 10 == 0:  # a person is slower
            oracle.wait_for_model()
        card = oracle.next()
        offsets, truth = np.array(card["offsets"]), gold.documents[int(card["document"]["name"])].spans
        spans = (
            (int(offsets[:, 1].searchsorted(a, "right")), int(offsets[:, 0].searchsorted(b)), c) for a, b, c in truth
        )
        oracle.truth[card["sentence"]] = [span for span in spans if span[0] < span[1]]
        oracle.call("answer", oracle.answer_to(card))


def megabytes(folder):
    return f"{sum(path.stat().st_size for path in folder.rglob('*') if path.is_file()) / 1e6:,.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", type=float)
    parser.add_argument("--minutes", default="30", help="for the export; 0 for none")
    options = parser.parse_args()
    gold = alframe.read(sorted((SHARED / "corpora/conll2003").glob("*.gz")))
    with tempfile.TemporaryDirectory() as scratch:
        texts, project, cache = (Path(scratch, name) for name in ("texts.jsonl", "project", "cache"))
        os.environ["ALFRAME_CACHE"] = str(cache)
        write_collection(texts, gold, options.words)
        command("init", project, texts, "--labels", ",".join(gold.spans.names))
        print(f"The texts have {texts.stat().st_size / 1e6:,.0f} MB, and the project {megabytes(project)}")
        with ExitStack() as stack:
            with measured("The first question"):
                oracle = Oracle(stack.enter_context(serving(project))[1], {})
                oracle.next()
            with measured("From there to the encoder's suggestions"):
                while oracle.call("state")["model"]["recipe"] != "encoder":
                    time.sleep(0.5)
            with measured(f"{ANSWERS} answers"):
                label(oracle, gold)
            with measured("A search"):
                assert oracle.call("search?q=Item20000")["total"] == 1
            with measured("A page of documents"):
                oracle.call("screen/documents?person=oracle&page=500")
        print(f"The vectors have {megabytes(cache)}")
        command("train", project, "-o", Path(scratch, "model.alf"))
        if float(options.minutes):
            command("export", project, "-o", Path(scratch, "all.jsonl"), "--fill", "--minutes", options.minutes)
        print(f"The vectors have {megabytes(cache)}")


if __name__ == "__main__":
    main()
