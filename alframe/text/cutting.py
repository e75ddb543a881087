"""Cuts the words that a rule matches only a part of, such as Orvanie in d'Orvanie."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from alframe.arrays import ranges
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.notes import Notes
from alframe.text.spans import Spans
from alframe.text.splitting import cut_tokens


def cut_for(guessers: Sequence[Any], corpus: Corpus, texts: Sequence[Document]) -> Corpus:
    """The corpus of these texts with each guesser's `cuts`. Tokens that a text came with stay whole."""
    edges = defaultdict(list)
    for number, offset in (cut for guesser in guessers if hasattr(guesser, "cuts") for cut in guesser.cuts(corpus)):
        if texts[number].tokens is None:
            edges[number].append(offset)
    if not edges:
        return corpus
    documents, pieces = [], []
    for number, document in enumerate(corpus.documents):
        tokens, parents = cut_tokens(np.asarray(document.tokens), np.array(edges[number], np.int64))
        sentences = parents.searchsorted(np.asarray(document.sentences))
        documents.append(evolve(document, tokens=tokens, sentences=sentences))
        pieces.append(np.bincount(parents)[parents] > 1)
    corpus, rests = Corpus.from_documents(documents, corpus.split_by, Notes(), nested=True), np.concatenate(pieces)
    for matches in (guesser.guess(corpus).spans for guesser in guessers):
        rests[ranges(matches.starts, matches.ends)] = False
    return evolve(corpus, rests=rests)


def without_rests(spans: Spans, corpus: Corpus) -> Spans:
    """A learner saw the whole word as the match, so it may take the rest for a name too."""
    if corpus.rests is None:
        return spans
    starts, ends = spans.starts + corpus.rests[spans.starts], spans.ends - corpus.rests[spans.ends - 1]
    return evolve(spans, starts=starts, ends=ends)[starts < ends]
