"""Each command as a user types it, start-up included, on a small input and on one ten times as large."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus_tools import case, corpus_of
from harness import Figure, timed

import alframe

WORDS, SENTENCES_A_TEXT = (6_000, 60_000), 15
COMMANDS = (
    "--help",
    "train gold.jsonl -o model.alf",
    "train gold.jsonl --task nested -o nested.alf",
    "evaluate model.alf gold.jsonl",
    "predict model.alf texts -o guesses.jsonl",
    "predict model.alf texts -o report.xlsx",
    "train texts --guesses guesses.jsonl --words person=names.txt -o guessed.alf",
    "convert gold.jsonl --to xmi -o gold.zip",
    "agree gold.jsonl guesses.jsonl --checked",
    "init project texts --labels person,location --words person=names.txt --recipe default",
    "add project gold.jsonl",
    "guess project --model model.alf",
    "status project",
    "export project -o export.jsonl",
    "train project -o project.alf",
    "remove project texts/0001.txt",
)


def write_inputs(folder, words):
    """WNUT-17 as raw texts, with and without their labels, and a list of the names in them."""
    pool = corpus_of(case("wnut17").pool)
    tokens = [pool.tokens(number) for number in range(pool.sentence_offsets.searchsorted(words))]
    corpus = alframe.Corpus.from_tokens(tokens, [number // SENTENCES_A_TEXT for number in range(len(tokens))])
    documents = corpus.to_documents(pool.spans[pool.spans.ends <= len(corpus.words)])
    documents = [alframe.Document(each.text, each.spans, [(0, len(each.text))]) for each in documents]
    alframe.write(documents, folder / "gold.jsonl")
    (folder / "texts").mkdir()
    for number, document in enumerate(documents):
        (folder / "texts" / f"{number:04}.txt").write_text(document.text, "utf-8")
    names = {each.text[start:end] for each in documents for start, end, label in each.spans if label == "person"}
    (folder / "names.txt").write_text("\n".join(sorted(names)), "utf-8")


def alframe_in(folder, line):
    done = subprocess.run([sys.executable, "-m", "alframe", *shlex.split(line)], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def run():
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        folders = dict(zip(WORDS, map(Path, (small, large)), strict=True))
        for words, folder in folders.items():
            write_inputs(folder, words)
        for line in COMMANDS:
            for words, folder in folders.items():
                seconds, _ = timed(lambda folder=folder, line=line: alframe_in(folder, line))
                yield Figure(f"`{line}`", f"{words:,} words", seconds, "s")
