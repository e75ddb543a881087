"""Prints the figures of docs/redacting.md.

python redaction.py left conll2003 wikigold uner-ewt wnut17 [--dev] [--seeds 1] [--presidio PYTHON]
python redaction.py bound [--dev] [--seeds 4]
python redaction.py speed conll2003 [--recipe default]

`left` reads the copies that `alframe.redact` wrote from raw text, and knows nothing of how they were made.
PYTHON is that of an environment with presidio-analyzer and en_core_web_lg.
"""

import argparse
import json
import logging
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from itertools import groupby
from pathlib import Path
from unittest import mock

import estimate
import harness  # noqa: F401 (puts the judge on the path)
import numpy as np
from corpus_tools import case, corpus_of
from threadpoolctl import threadpool_limits
from working_sample import Person

import alframe
from alframe.project.redacting import redactor_of

SHARED = {"PER", "LOC", "ORG", "person", "location", "corporation", "group"}  # the labels that Presidio has too
# It leaves organisations out unless it is told otherwise. All that it finds counts, but dates.
PRESIDIO = """
import json, sys, tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())
names = NerModelConfiguration(labels_to_ignore=[])
names.model_to_presidio_entity_mapping["FAC"] = "LOCATION"
models = [{"lang_code": "en", "model_name": "en_core_web_lg"}]
engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine(models, names))
found = (engine.analyze(text, "en") for text in json.load(sys.stdin))
print(json.dumps([[(s.start, s.end) for s in spans if s.entity_type != "DATE_TIME"] for spans in found]))
"""


def trained(name, seed, args, scratch):
    """The file that `train` saves of a project after 30 minutes of the judge's skimmer, with no test sentences."""
    model = (args.models or scratch) / f"{name}-{args.recipe}-{seed}{'-dev' * args.dev}.alf"
    if not model.exists():
        found = case(name, args.dev)
        person = Person(scratch / model.stem, corpus_of(found.pool), found.labels, args.recipe, seed)
        person.work(30)
        person.project.tagger().save(model)
        person.project.close()
    return model


def documents_of(split):
    """In a corpus with no marks between its texts, each sentence is one."""
    numbers = split.documents if any(split.documents) else range(len(split.tokens))
    rows = groupby(zip(numbers, split.tokens, split.spans, strict=True), lambda row: row[0])
    return [estimate.document_of([row[1:] for row in text]) for _, text in rows]


def write_texts(documents, path):
    path.write_text("".join(json.dumps({"text": document.text}) + "\n" for document in documents))


def missing(text, copy, labels):
    """The ranges of a text that its copy lacks. A placeholder is at least as long as a character."""
    marks = "|".join(map(re.escape, [*labels, "EMAIL", "URL", "HANDLE", "PHONE", "NUMBER"]))
    found = []
    for line, copied in zip(re.finditer("^.*$", text, re.M), copy.split("\n"), strict=True):
        pieces = [re.escape(piece) for piece in re.split(rf"\[(?:{marks})\]", copied)]
        # A cut that began on the line before leaves no placeholder on this one.
        fit = re.compile("(.*?)" + "(.+?)".join(pieces)).fullmatch(text, *line.span())
        found += [fit.span(group) for group in range(1, len(pieces) + 1)]
    return found


def measured(documents, removed):
    """Per cent of all names that are left, and of those with shared labels, and words removed for each true one."""
    left, words, true = [], 0, 0
    for document, ranges in zip(documents, removed, strict=True):
        is_gone, is_name = np.zeros((2, len(document.text)), bool)
        for flags, places in ((is_gone, ranges), (is_name, document.spans)):
            for start, end, *_ in places:
                flags[start:end] = True
        shows = ~is_gone & np.array([sign.isalnum() for sign in document.text])
        left += [(shows[start:end].any(), label in SHARED) for start, end, label in document.spans]
        words += sum(is_gone[start:end].any() for start, end in document.tokens)
        true += sum(is_name[start:end].any() for start, end in document.tokens)
    is_left, is_shared = np.array(left).T
    return 100 * is_left.mean(), 100 * is_left[is_shared].mean(), words / true


def left(args, scratch):
    for name in args.corpora:
        found = case(name, args.dev)
        write_texts(documents := documents_of(found.test), scratch / "test.jsonl")
        texts = [document.text for document in documents]
        for seed in range(args.seeds):
            model, out = trained(name, seed, args, scratch), scratch / f"{name}{seed}"
            done = alframe.redact(model, scratch / "test.jsonl", out, jobs=1)
            copies = [json.loads(line)["text"] for line in (out / done.files[0]).read_text().split("\n")[:-1]]
            figures = measured(documents, [missing(*pair, found.labels) for pair in zip(texts, copies, strict=True)])
            print(name, seed, *np.round(figures, 2), done.estimate.bar, done.estimate.is_within_reach, flush=True)
        if args.presidio:
            ranges = subprocess.check_output([args.presidio, "-I", "-c", PRESIDIO], input=json.dumps(texts), text=True)
            print(name, "Presidio", *np.round(measured(documents, json.loads(ranges)), 2), flush=True)


class Trial(estimate.Trial):
    """The truth is what the project's own model leaves in documents that it never had."""

    def draw(self, documents, words=None):
        return super().draw(documents, words or self.rng.choice([6_000, 12_000]))

    def row(self):
        with mock.patch("alframe.project.project.with_card", lambda project, tagger, *_: tagger):  # no estimate of F1
            redactor = redactor_of(self.project)
        if not (said := redactor.estimate.left):
            return {}
        truth = alframe.evaluate(
            redactor.tagger, estimate.first(self.new, 20_000)[0], self.project.labels.names
        ).leaks.left.value
        return {"value": said.value, "high": said.high, "truth": truth}


def bound(args, scratch):
    rows = {kind: [] for kind in args.kinds}
    for seed, kind in ((seed, kind) for seed in range(args.seeds) for kind in rows):
        for number, corpus in enumerate(estimate.KINDS[kind]):
            rng = np.random.default_rng([args.dev, seed, list(estimate.KINDS).index(kind), number])
            trial = Trial(scratch / f"{kind} {number} {seed}", rng, args)
            rows[kind].append(next(estimate.rows_of(trial, kind, corpus)))
            trial.project.close()
            print(kind, number, seed, rows[kind][-1], file=sys.stderr)
    for kind, trials in [*rows.items(), ("all", [row for some in rows.values() for row in some])]:
        value, high, truth = 100 * np.array([[*row.values()] for row in trials if row]).reshape(-1, 3).T
        means = " | ".join(f"{column.mean():.1f}" for column in (truth, value, high))
        print(f"| {kind} | {len(trials)} | {len(value)} | {np.count_nonzero(truth > high)} | {means} |")


def speed(args, scratch):
    found, model = case(args.corpora[0], True), trained(args.corpora[0], 0, args, scratch)
    documents = documents_of(found.pool) * 2 if args.recipe == "default" else documents_of(found.test)[:40]
    # Other words than the corpus has, so that an encoder finds nothing in its cache.
    write_texts(
        [alframe.Document(each.text.replace(" the ", " a ")) for each in documents], texts := scratch / "a.jsonl"
    )
    times = []
    for turn in range(3):
        began = time.process_time()
        alframe.predict(model, texts, scratch / "tagged.jsonl", thorough=True, jobs=1)
        between = time.process_time()
        alframe.redact(model, texts, scratch / str(turn), jobs=1)
        times.append((between - began, time.process_time() - between))
    print(f"{estimate.words_in(documents):,} words: predict and redact take", *np.min(times, axis=0).round(2), "s")
    for copies in (1, 4) if args.recipe == "default" else ():
        write_texts(documents * copies, texts)
        tracemalloc.start()
        alframe.redact(model, texts, scratch / f"{copies} copies", jobs=1)
        print(f"{copies * estimate.words_in(documents):,} words: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["left", "bound", "speed"])
    parser.add_argument("corpora", nargs="*")
    parser.add_argument("--kinds", nargs="+", choices=estimate.KINDS, default=list(estimate.KINDS))
    parser.add_argument("--recipe")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--models", type=Path, help="a folder in which to keep the models, and to look for them")
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--presidio", metavar="PYTHON")
    asked = parser.parse_args()
    asked.recipe = asked.recipe or ("default" if asked.what == "bound" else "encoder")
    threadpool_limits(1)
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        globals()[asked.what](asked, Path(folder))
