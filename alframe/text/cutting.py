"""Cuts the words that a rule matches only a part of, such as Orvanie in d'Orvanie."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from alframe.notes import Notes
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.splitting import cut_tokens


def cut_for(guessers: Iterable[Any], corpus: Corpus, texts: Sequence[Document]) -> Corpus:
    """The corpus that was made of these texts, with each guesser's `cuts`. Tokens that a text came with stay whole."""
    edges = defaultdict(list)
    for number, offset in (cut for guesser in guessers if hasattr(guesser, "cuts") for cut in guesser.cuts(corpus)):
        if texts[number].tokens is None:
            edges[number].append(offset)
    documents = list(corpus.documents) if edges else []
    for number, own in edges.items():
        tokens, parents = cut_tokens(np.asarray(documents[number].tokens), np.array(own, np.int64))
        sentences = parents.searchsorted(np.asarray(documents[number].sentences))
        documents[number] = evolve(documents[number], tokens=tokens, sentences=sentences)
    return Corpus.from_documents(documents, corpus.split_by, Notes(), nested=True) if edges else corpus
