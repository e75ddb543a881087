"""For docs/measurements.md: the share of passages that are unlike the pool, with a star where that is noticed.

python tests/benchmarks/unlike_text.py [--dev]
"""

import sys

from corpus_tools import case

from alframe.models.familiarity import Familiarity, Watch

NAMES = ("conll2003", "ncbi-disease", "jnlpba", "genia-nested", "uner-ewt", "litbank", "wnut17")


def texts(split, words=None):
    return [word for sentence in split.tokens for word in sentence][:words]


def cell(known, split):
    watch = Watch(known)
    watch.see(texts(split))
    return f"{watch.share:.0%}{'*' * bool(watch.notice)}"


if __name__ == "__main__":
    cases = {name: case(name, "--dev" in sys.argv) for name in NAMES}
    print("| Trained on |", " | ".join(NAMES), "| wnut17's pool |")
    for name, found in cases.items():
        for words in (None, 8_000):
            known = Familiarity.of(texts(found.pool, words))
            cells = [cell(known, split) for split in (*(other.test for other in cases.values()), cases["wnut17"].pool)]
            print("|", f"{name}, {words or 'all'} |", " | ".join(cells), "|")
