"""Attributes, relations and identifiers, as the judge scores them.

python tests/benchmarks/relations.py whole [--dev] [--recipe NAME] CORPUS...   taught the whole training set
python tests/benchmarks/relations.py asked [--dev] [--recipe NAME]             taught a few answers
python tests/benchmarks/relations.py round [--recipe NAME]                     the time of a round with many pairs
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path

import numpy as np
from attrs import evolve
from harness import SHARED

import alframe
from alframe.facts.choices import Choice
from alframe.facts.model import FactModel
from alframe.facts.placing import facts_in
from alframe.models.featuring import in_passing

import facts as judge  # isort: skip  (harness has put it on the path)

FOLDER = SHARED / "corpora/extra/facts"
ASKED = {"conll04": ("relations", 200, None), "negation": ("negation", 100, "negated")}


def taught(name, recipe):
    pool = alframe.read(FOLDER / name / "train.jsonl.gz")
    loop = alframe.Loop(pool, pool.spans.names, "nested" if name == "ade" else "ner", recipe)
    loop.teach_pool()
    return loop


def judged(tagger, truth, keep_spans, scratch):
    """The judge's scores, the share of the words that the encoder read, and the processor's seconds."""
    source, output = scratch / "in.jsonl", scratch / "out.jsonl"
    source.write_text("".join(json.dumps(record) + "\n" for record in judge.bare(truth, keep_spans)))
    documents, began = list(alframe.read_documents(source)), time.process_time()
    with in_passing() as tally:
        tagged = list(tagger.annotate(documents, fill=True))
    seconds = time.process_time() - began
    alframe.write(tagged, output)
    return judge.scores(truth, judge.read(output)), tally.words_read / tally.words, seconds


def whole(args, scratch):
    for name in args.corpora:
        tagger, truth = taught(name, args.recipe).finish(), judge.read(FOLDER / name / f"{args.split}.jsonl.gz")
        tagger.save(scratch / f"{name}-{args.recipe}.alf")
        models = {"as saved": tagger} | ({"thorough": tagger.thorough()} if tagger.bar else {})
        for how, model in models.items():
            for keep_spans in (True, False) if name in ("conll04", "ade") else (True,):
                scores, share, seconds = judged(model, truth, keep_spans, scratch)
                line = f"{name}, {how}, {'given spans' if keep_spans else 'from text'}: {scores}, {share:.0%} read"
                if not keep_spans:
                    alone = judged(evolve(model, facts=FactModel()), truth, False, scratch)[2]
                    line += f", {seconds / alone:.2f} times as long as spans alone"
                print(line, flush=True)


def asked(args, scratch):
    for name, (topic, budget, value) in ASKED.items():
        train, test = (FOLDER / name / f"{split}.jsonl.gz" for split in ("train", args.split))
        command = ["simulate", train, "--test", test, "--ask", topic, "--budget", budget, "--recipe", args.recipe]
        command += ["--no-full", "--jobs", 1, "-o", scratch / name]
        subprocess.run([sys.executable, "-m", "alframe", *map(str, command)], check=True, capture_output=True)
        scores = {}
        for run in (json.loads(path.read_text()) for path in sorted((scratch / name).glob("runs/*.json"))):
            score = run["label_scores"][value] if value else run["curve"][-1]["score"]
            scores.setdefault(run["method"]["strategy"], []).append(score)
        print(name, budget, {method: f"{np.mean(some):.1f} {some}" for method, some in scores.items()}, flush=True)


def one_round(args, scratch):
    """The sentences of conll04 again and again, and one more with 200 spans. 200 pairs have been answered."""
    documents = [evolve(each, facts=()) for each in alframe.read_documents(FOLDER / "conll04/train.jsonl.gz")]
    names = ", ".join(f"Name{number:03}" for number in range(200))
    spans = [(9 * number, 9 * number + 7, "Peop" if number % 2 else "Org") for number in range(200)]
    pool = alframe.Corpus.from_documents([*documents * 26, alframe.Document(names, spans, [(0, len(names))])])
    loop = alframe.Loop(pool, pool.spans.names, recipe=args.recipe)
    loop.teach_pool()
    answers = facts_in(alframe.read(FOLDER / "conll04/train.jsonl.gz"), pool.spans.names)
    loop.topics = alframe.topics_of(chain(*answers.values()))
    for sentence in range(80):
        loop.teach_facts(sentence, answers.get(sentence, ()))
    loop.query_facts(10)
    began = time.process_time()
    loop.query_facts(10)
    pairs = len(Choice.all_of(loop.topics)[0].items(pool, pool.spans))
    print(f"{pairs:,} pairs: {time.process_time() - began:.2f} s of processor")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = {"whole": whole, "asked": asked, "round": one_round}
    parser.add_argument("part", choices=parts)
    parser.add_argument("corpora", nargs="*")
    parser.add_argument("--recipe", default="encoder")
    parser.add_argument("--dev", dest="split", action="store_const", const="dev", default="test")
    parser.add_argument("--keep", type=Path, help="a folder for the models and runs")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[args.part](args, args.keep or Path(scratch))
