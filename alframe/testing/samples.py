"""A tiny labelled text that any learner can master."""

from itertools import chain

import numpy as np
from attrs import evolve

from alframe import Corpus, Spans

NAMES = {
    "person": ["Mira", "Oskar", "Ana Reyes", "Jun Ho Park"],
    "place": ["Tartu", "Lagos", "Port Louis", "大阪"],
}
PATTERNS = [
    "we met person in place .",
    "person wrote from place yesterday",
    "the train to place was late again .",
    "nobody has seen person since then !",
    "it rained all day .",
    "person",
]
SENTENCES_A_DOCUMENT = 4


def sample(size: int, seed: int = 0, spans: bool = True) -> Corpus:
    """`size` sentences, the second of them empty. Without `spans` every word has a label, as in POS tagging."""
    rng = np.random.default_rng(seed)
    patterns = [PATTERNS[number % len(PATTERNS)].split() for number in range(size - 1)]
    patterns.insert(1, [])
    slots = [[rng.choice(NAMES[slot]).split() if slot in NAMES else [slot] for slot in each] for each in patterns]
    found, at = [], 0
    for slot, words in zip(chain(*patterns), chain(*slots), strict=True):
        if not spans:
            found += [(word, word + 1, slot if slot in NAMES else "other") for word in range(at, at + len(words))]
        elif slot in NAMES:
            found.append((at, at + len(words), slot))
        at += len(words)
    corpus = Corpus.from_tokens([list(chain(*each)) for each in slots], np.arange(size) // SENTENCES_A_DOCUMENT)
    return evolve(corpus, spans=Spans.of(found), labelled=np.ones(at, bool))


def alone(corpus: Corpus, sentences: range) -> Corpus:
    """These sentences as a corpus of their own, whose words are numbered afresh."""
    documents = [sentence // SENTENCES_A_DOCUMENT for sentence in sentences]
    return Corpus.from_tokens([corpus.tokens(sentence) for sentence in sentences], documents)
