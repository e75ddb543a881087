"""The tables of docs/measurements.md: test F1 after so many minutes of a simulated person who skims, over three seeds.

python guesses.py default encoder bad lists wikigold uner-ewt
"""

import sys
from collections import Counter

import numpy as np
from corpus_tools import case, corpus_of  # first, as it puts the judge on the path

import alframe

MINUTES, SEEDS = (0, 5, 15, 30, 60), 3
TAGGER = "dslim/bert-base-NER"


def curve(found, minutes, seed, **settings):
    from clock import READERS
    from corpora import tagger_score
    from replay import answer

    pool, test = (corpus_of(split).unlabelled() for split in (found.pool, found.test))
    loop, spent, answers, scores = alframe.Loop(pool, found.labels, strategy="minutes", seed=seed, **settings), 0, 0, []
    for minute in minutes:
        while spent < 60 * minute:
            for question in loop.query(max(10, answers // 20)):
                if spent < 60 * minute:
                    sentence, start, end, spans = answer(found, question)
                    length = len(found.pool.tokens[sentence])
                    spent += READERS["skimmer"].seconds(end - start, length, spans, question.suggestion)
                    loop.teach(sentence, start, end, spans)
                    answers += 1
        scores.append(tagger_score(found, loop.tagger(), test))
    return scores


def row(name, found, minutes=MINUTES, **settings):
    scores = np.mean([curve(found, minutes, seed, **settings) for seed in range(SEEDS)], axis=0)
    print(f"| {name} |", " | ".join(f"{score:.1f}" for score in scores), "|", flush=True)


def sources(recipe):
    from corpora import guesses

    for names in (["llm"], ["gazetteer"], ["llm", "gazetteer"], []):
        given = {name: guesses(name) for name in names}
        row(f"{recipe}, {' and '.join(names) or 'none'}", case("noisebench"), recipe=recipe, guesses=given)


def bad_sources():
    from corpora import word_lists

    found, rng = case("ncbi-disease"), np.random.default_rng(0)
    chance = [
        [(at, min(at + int(rng.integers(1, 4)), len(words)), "Disease") for at in range(0, len(words), 3)]
        for words in found.pool.tokens
    ]
    chance = [[span for span in spans if rng.random() < 0.15] for spans in chance]
    row("none", found, MINUTES[2:])
    row("a poor list", found, MINUTES[2:], words=word_lists("ncbi-disease"))
    row("random spans", found, MINUTES[2:], guesses={"random": chance})


def lists():
    """The list has the names that the second half of the pool marks at least twice, and the first half is the pool."""
    from corpora import Case, Split, span_score

    whole = case("ncbi-disease")
    tokens, spans, half = whole.pool.tokens, whole.pool.spans, len(whole.pool.tokens) // 2
    names = Counter(" ".join(tokens[i][a:b]) for i in range(half, len(tokens)) for a, b, _ in spans[i])
    words = {"Disease": [name for name, count in names.items() if count > 1]}
    found = Case("ner", whole.labels, Split(tokens[:half], spans[:half], whole.pool.documents[:half]), whole.test)
    guesser = alframe.Registry().create("guesser", alframe.Spec("words", {"entries": words}))
    guesser.fit(corpus_of(found.pool))
    print(f"| the list alone | {span_score(found, by_sentence(guesser, found.test, found.labels)):.1f} |")
    for recipe in ("default", "encoder"):
        row(recipe, found, recipe=recipe, words=words)


def another_model(name):
    from corpora import span_score

    found, guesser = case(name), alframe.Registry().create("guesser", alframe.Spec("hugging-face", {"model": TAGGER}))
    print(f"| {name}, the model alone | {span_score(found, by_sentence(guesser, found.test, found.labels)):.1f} |")
    row(f"{name}, none", found, (15,), recipe="encoder")
    guesses = {TAGGER: by_sentence(guesser, found.pool, found.labels)}
    row(f"{name}, with its guesses", found, (0, 15), recipe="encoder", guesses=guesses)


def by_sentence(guesser, split, labels):
    corpus = corpus_of(split)
    spans, offsets = guesser.guess(corpus).spans.only(labels), corpus.sentence_offsets.tolist()
    return [spans.touching(offsets[i], offsets[i + 1]).triples(offsets[i]) for i in range(len(corpus))]


if __name__ == "__main__":
    for table in sys.argv[1:]:
        if table in ("default", "encoder"):
            sources(table)
        elif table in ("bad", "lists"):
            bad_sources() if table == "bad" else lists()
        else:
            another_model(table)
