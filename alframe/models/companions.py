"""A tagger hands some text to a companion: a tagger of the same labels, trained on another form of the same pool."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from attrs import evolve

from alframe._native.words import number_words
from alframe.arrays import Bools, Ints, offsets_of, owners, ranges
from alframe.text.case import caseless_sentences
from alframe.text.corpus import Corpus
from alframe.text.words import SYMBOL, UNSPACED

CASELESS, CHARACTERS = "caseless", "characters"


@cache
def _pieces() -> Any:
    """Each character of a script without spaces, and each run of others."""
    import regex

    return regex.compile(rf"(?=[{UNSPACED}])(?:{SYMBOL})|[^{UNSPACED}]+")


@cache
def _unspaced() -> Any:
    import regex

    return regex.compile(f"[{UNSPACED}]")


def _sizes(corpus: Corpus) -> Ints:
    """For each token, how many tokens raw text would give it, or 0 if it is in a script with spaces."""
    has_any, pieces = _unspaced().search, _pieces().findall
    return np.array([len(pieces(word)) if has_any(word) else 0 for word in corpus.vocabulary], np.int64)[corpus.words]


def is_segmented(corpus: Corpus) -> bool:
    """Whether much of it is Chinese, Japanese or the like, in words that raw text does not show."""
    return not all(map(str.isascii, corpus.vocabulary)) and bool((_sizes(corpus) > 1).mean() > 0.05)


def unsegmented_sentences(corpus: Corpus) -> Bools:
    """Those of documents in such a script that have a token for each character."""
    sizes, edges = _sizes(corpus), corpus.sentence_offsets[corpus.document_offsets]
    single, longer = (np.diff(offsets_of(which)[edges]) for which in (sizes == 1, sizes > 1))
    return ((single > 0) & (longer == 0))[owners(corpus.document_offsets)]


def by_characters(corpus: Corpus) -> tuple[Corpus, Ints]:
    """The corpus and its labels as raw text would be split, and the token that each of its tokens came from."""
    parts = [_pieces().findall(word) or [word] for word in corpus.vocabulary]
    vocabulary, numbers, firsts = number_words(parts)
    offsets = offsets_of(np.diff(firsts)[corpus.words])
    words, parents = numbers[ranges(firsts[corpus.words], firsts[corpus.words + 1])], owners(offsets)
    spans = evolve(corpus.spans, starts=offsets[corpus.spans.starts], ends=offsets[corpus.spans.ends])
    sentence_offsets, labelled = offsets[corpus.sentence_offsets], corpus.labelled[parents]
    return Corpus(vocabulary, words, sentence_offsets, corpus.document_offsets, {}, spans, labelled), parents


# The sentences of a corpus that each companion takes.
TAKES: dict[str, Callable[[Corpus], Bools]] = {CASELESS: caseless_sentences, CHARACTERS: unsegmented_sentences}
