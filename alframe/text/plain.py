"""The plain form of a text, which features read: its words without the accidents of typesetting."""

from functools import cached_property

import numpy as np
from attrs import frozen

from alframe._native.words import number_words
from alframe.arrays import Arrays, Ints, pack_strings, unpack_strings
from alframe.text.case import UsualForms, lacks_case, restore_case, usual_forms
from alframe.text.corpus import Corpus
from alframe.text.survey import survey


@frozen(eq=False, slots=False)
class PlainForm:
    """Makes words plain, and gives those of a headline their usual case."""

    folds: bool  # the pool has one case throughout, so all text is read in lower case
    forms: Ints  # how the pool usually writes each word, packed

    @classmethod
    def of(cls, pool: Corpus) -> "PlainForm":
        folds = lacks_case(pool)
        return cls(folds, pack_strings([] if folds else usual_forms(pool)))

    @classmethod
    def restored(cls, arrays: Arrays) -> "PlainForm":
        return cls(bool(arrays["folds"].item()), arrays["forms"])

    def save(self) -> Arrays:
        return {"folds": np.array([self.folds]), "forms": self.forms}

    def __call__(self, corpus: Corpus) -> Corpus:
        """The same tokens, as features should see them."""
        if not self.folds:
            return restore_case(corpus, self._usual)
        vocabulary, numbers, _ = number_words([list(map(str.lower, survey(corpus).vocabulary))])
        return corpus.respelled(vocabulary, numbers[corpus.words])

    @cached_property
    def _usual(self) -> UsualForms:
        return UsualForms(unpack_strings(self.forms.astype(np.uint8)))
