"""The plain form of a text, which features read: its words without the accidents of typesetting."""

import re
import unicodedata
from functools import cached_property

import numpy as np
from attrs import frozen

from alframe._native.words import number_words
from alframe.arrays import Arrays, Bools, Ints, pack_strings, unpack_strings
from alframe.text.case import lacks_case, restore_case, survey, usual_forms
from alframe.text.corpus import Corpus
from alframe.text.words import BROKEN_LINE, FOOTNOTE, INVISIBLE, RAISED

UNREAD = re.compile(rf"(?<=\w){BROKEN_LINE}|[{INVISIBLE}\u0640]|(?<=\w{{3}})[{RAISED}]+\Z")  # U+0640 stretches Arabic
SILENT = re.compile(rf"{FOOTNOTE}|[{INVISIBLE}]+")
TYPED = str.maketrans("‘’ʼ“”„‐‑−", "'''\"\"\"---")


def plain_word(word: str) -> str:
    """With no soft hyphen, line break, ligature, wide letter or curly quote."""
    return unicodedata.normalize("NFKC", UNREAD.sub("", word) or word).translate(TYPED)


def silent_tokens(corpus: Corpus) -> Bools:
    """Footnote marks and invisible characters, which a reader passes over."""
    return np.isin(corpus.words, [word for word in survey(corpus).odd if SILENT.fullmatch(corpus.vocabulary[word])])


@frozen(eq=False, slots=False)
class PlainForm:
    """Makes words plain, and gives those of a headline their usual case."""

    folds: bool  # the pool has one case throughout, so all text is read in lower case
    forms: Ints  # how the pool usually writes each word, packed

    @classmethod
    def of(cls, pool: Corpus) -> "PlainForm":
        folds = lacks_case(pool)
        return cls(folds, pack_strings([] if folds else usual_forms(_respelled(pool, False))))

    @classmethod
    def restored(cls, arrays: Arrays) -> "PlainForm":
        return cls(bool(arrays["folds"].item()), arrays["forms"])

    def save(self) -> Arrays:
        return {"folds": np.array([self.folds]), "forms": self.forms}

    def __call__(self, corpus: Corpus) -> Corpus:
        """The same tokens, as features should see them."""
        corpus = _respelled(corpus, self.folds)
        return corpus if self.folds else restore_case(corpus, self._usual)

    @cached_property
    def _usual(self) -> dict[str, str]:
        return {form.lower(): form for form in unpack_strings(self.forms.astype(np.uint8))}


def _respelled(corpus: Corpus, fold: bool) -> Corpus:
    words = list(corpus.vocabulary)
    for odd in survey(corpus).odd:
        words[odd] = plain_word(words[odd])
    words = list(map(str.lower, words)) if fold else words
    if words == corpus.vocabulary:
        return corpus
    vocabulary, numbers, _ = number_words([words])
    return corpus.respelled(vocabulary, numbers[corpus.words])
