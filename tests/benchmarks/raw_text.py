"""For docs/measurements.md: F1 from raw text against that from a corpus's tokens, and on text in other forms.

python tests/benchmarks/raw_text.py tokens|case|headlines|typeset [--dev] [--recipe NAME]
"""

import argparse
import gzip
import random
import re

from attrs import evolve
from harness import SHARED

import alframe
from alframe import Corpus, Document, Mention

CORPORA = SHARED / "corpora"
SMALL_WORDS = {"a", "an", "the", "of", "in", "on", "to", "and", "for", "at", "by"}
NO_SPACE = re.compile(r" (?=[.,;:!?%)\]/-] |n't |'s |[.!?]$)|(?<= [(\[/-]) ", re.MULTILINE)


def documents_of(name, part):
    return list(alframe.read_documents(next((CORPORA / name).glob(f"{part}.*"))))


def respaced(document, text):
    """The same spans in a text that differs only in its white space."""
    old, new = ([at for at, character in enumerate(one) if not character.isspace()] for one in (document.text, text))
    place = dict(zip(old, new, strict=True))
    spans = [Mention(place[start], place[end - 1] + 1, label) for start, end, label in document.spans]
    return Document(text, spans, [(0, len(text))])


def raw(name, part):
    """Running text: as it was written where the file says so, and otherwise with the spaces that people would type."""
    documents = documents_of(name, part)
    if name != "uner-ewt":
        return [
            respaced(doc, NO_SPACE.sub("", doc.text).replace("\n", " " if name != "wnut17" else "\n"))
            for doc in documents
        ]
    parts = gzip.decompress((CORPORA / name / f"{part}.iob2.gz").read_bytes()).decode().split("# newdoc")[1:]
    texts = [" ".join(re.findall("^# text = (.*)", own, re.MULTILINE)) for own in parts]
    return list(map(respaced, documents, texts))


def trained(documents, recipe):
    pool = Corpus.from_documents(documents)
    loop = alframe.Loop(pool, pool.spans.names, recipe=recipe)
    loop.teach_pool()
    return evolve(loop.tagger(), calibration=None)


def f1(tagger, documents):
    return f"{100 * alframe.evaluate(tagger, documents).total.f1:.1f}"


def tokens(part, recipe):
    for name, train in (("uner-ewt", "dev"), ("wnut17", "train"), ("ncbi-disease", "train")):
        if part != train:
            scores = [f1(trained(read(name, train), recipe), read(name, part)) for read in (documents_of, raw)]
            print(f"{name}: own tokens {scores[0]}, raw text {scores[1]}", flush=True)


def case(part, recipe):
    tagger, test = trained(documents_of("conll2003", "train"), recipe), documents_of("conll2003", part)
    for change in (str, str.lower, str.upper):
        print(change.__name__, f1(tagger, [evolve(doc, text=change(doc.text)) for doc in test]), flush=True)


def headlines(part, recipe):
    """Two short sentences of each document are changed, and they alone are scored."""
    tagger = trained(documents_of("conll2003", "train")[::3], recipe)

    def is_short(line):
        return 5 <= len(line.split()) <= 16 and sum(map(str.islower, line.split())) >= 3

    def title(line):
        return " ".join(word if word in SMALL_WORDS else word[0].upper() + word[1:] for word in line.split(" "))

    for change in (str, str.upper, title):
        documents = []
        for document in documents_of("conll2003", part):
            text, places = (
                document.text,
                [line.span() for line in re.finditer(".+", document.text) if is_short(line[0])][:2],
            )
            for start, end in places:
                text = text[:start] + change(text[start:end]) + text[end:]
            spans = [span for span in document.spans if any(start <= span.start < end for start, end in places)]
            documents.append(evolve(document, text=text, spans=spans, labelled=places))
        print(change.__name__, f1(tagger, documents), flush=True)


def typeset(part, recipe):
    tagger, rng = trained(documents_of("conll2003", "train"), recipe), random.Random(0)
    changes = {
        "as written": lambda word: word,
        "soft hyphens": lambda word: re.sub(r"(?<=[a-z]{2}[aeiou])(?=[a-z]{2})", "\u00ad", word),
        "a broken word in five": lambda word: (
            f"{word[:4]}-\n{word[4:]}" if word[6:].isalpha() and word.isalpha() and rng.random() < 0.2 else word
        ),
        "a footnote mark on one word in ten": lambda word: word + "¹" * (word.isalpha() and rng.random() < 0.1),
    }
    for name, change in changes.items():
        documents = []
        for document in documents_of("conll2003", part):
            text, starts, ends, last = "", {}, {}, 0
            for start, end in document.tokens.tolist():
                text += document.text[last:start].replace("\n", "\n\n")
                starts[start], last = len(text), end
                text += change(document.text[start:end])
                ends[end] = len(text.removesuffix("¹"))
            spans = [Mention(starts[start], ends[end], label) for start, end, label in document.spans]
            documents.append(Document(text, spans, [(0, len(text))]))
        print(name, f1(tagger, documents), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["tokens", "case", "headlines", "typeset"])
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--recipe", default="default")
    given = parser.parse_args()
    globals()[given.what]("dev" if given.dev else "test", given.recipe)
