"""One look at each word of a corpus, for all that reads it in plain form or asks about its case."""

import re
import unicodedata
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from alframe._native.case import describe_sentences, describe_words
from alframe.arrays import Bools, Ints
from alframe.text.corpus import Corpus
from alframe.text.words import BROKEN_LINE, FOOTNOTE, INVISIBLE, RAISED

UNREAD = re.compile(rf"(?<=\w){BROKEN_LINE}|[{INVISIBLE}\u0640]|(?<=\w{{3}})[{RAISED}]+\Z")  # U+0640 stretches Arabic
SILENT = re.compile(rf"{FOOTNOTE}|[{INVISIBLE}]+")
TYPED = str.maketrans("‘’ʼ“”„‐‑−", "'''\"\"\"---")


class Survey(NamedTuple):
    vocabulary: list[str]  # the corpus's in plain form, which may hold a word twice
    keys: Ints  # for each word, a hash that ignores case
    silent: Bools  # the footnote marks and invisible characters among them
    cases: Ints  # for each sentence
    counts: Ints  # of each sentence's words that have case
    may_be_titles: Bools  # the sentences in which most words start with a capital


_surveys: WeakKeyDictionary[Corpus, Survey] = WeakKeyDictionary()


def survey(corpus: Corpus) -> Survey:
    if corpus not in _surveys:
        words, silent = list(corpus.vocabulary), np.zeros(len(corpus.vocabulary), bool)
        cases, keys, is_odd = describe_words(words)
        for number in (odd := np.flatnonzero(is_odd).tolist()):
            silent[number], words[number] = bool(SILENT.fullmatch(words[number])), plain_word(words[number])
        cases[odd], keys[odd], _ = describe_words([words[number] for number in odd])
        sentences = describe_sentences(cases, corpus.words, corpus.sentence_offsets)
        _surveys[corpus] = Survey(words, keys, silent, *sentences)
    return _surveys[corpus]


def plain_word(word: str) -> str:
    """With no soft hyphen, line break, ligature, wide letter or curly quote."""
    return unicodedata.normalize("NFKC", UNREAD.sub("", word) or word).translate(TYPED)


def silent_tokens(corpus: Corpus) -> Bools:
    """Footnote marks and invisible characters, which a reader passes over."""
    return survey(corpus).silent.take(corpus.words)
