"""Where sentences end in the raw text of two treebanks, by alframe and by each splitting library that is installed."""

import gzip
import importlib.util
import time
from itertools import accumulate, pairwise

from harness import SHARED

import alframe

CORPORA = SHARED / "corpora"


def paragraphs(path):
    """Each paragraph's sentences. In a file that marks no paragraphs, every ten sentences make one."""
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    marked, found = any(line.startswith("# newpar") for line in lines), [[]]
    for line in lines:
        if line.startswith(("# newpar", "# newdoc")) or (not marked and len(found[-1]) == 10):
            found.append([])
        if line.startswith("# text = "):
            found[-1].append(line.removeprefix("# text = "))
    return [sentences for sentences in found if sentences]


def ours():
    splitter = alframe.Splitter()

    def split(text):
        tokens, sentences = splitter.split(text)
        return [text[tokens[first, 0] : tokens[last - 1, 1]] for first, last in pairwise(sentences)]

    return split


PEERS = {
    "sentencex": lambda module: lambda text: module.segment("en", text),
    "pysbd": lambda module: module.Segmenter(language="en").segment,
    "blingfire": lambda module: lambda text: module.text_to_sentences(text).split("\n"),
    "nupunkt": lambda module: module.sent_tokenize,
}


def ends(sentences):
    """Counted in characters other than spaces, which some libraries drop. The last is free, so it is left out."""
    sizes = [len("".join(sentence.split())) for sentence in sentences]
    return set(accumulate(sizes)) - {0, sum(sizes)}


def main():
    splitters = {"alframe (words too)": ours()}
    splitters |= {
        name: make(importlib.import_module(name)) for name, make in PEERS.items() if importlib.util.find_spec(name)
    }
    for file in ("ud-ewt/dev.conllu.gz", "ud-partut/train.conllu.gz"):
        truth = paragraphs(CORPORA / file)
        texts = list(map(" ".join, truth))
        print(f"\n{file}: {sum(len(ends(sentences)) for sentences in truth)} ends within paragraphs")
        for name, split in splitters.items():
            split(texts[0])
            began = time.process_time()
            found = [list(split(text)) for text in texts]
            speed = sum(map(len, texts)) / (time.process_time() - began) / 1e6
            pairs = list(zip(map(ends, truth), map(ends, found), strict=True))
            false, missed = sum(len(ours - true) for true, ours in pairs), sum(len(true - ours) for true, ours in pairs)
            print(f"{name:20} {false:4} false ends {missed:4} missed {speed:6.1f} million characters a second")


if __name__ == "__main__":
    main()
