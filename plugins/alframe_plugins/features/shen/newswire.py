"""Surface words, orthography (Table 2.1) and triggers (Table 2.2)."""

import re
from pathlib import Path

import numpy as np
from attrs import define, field

from alframe import Block, Corpus
from alframe.arrays import Arrays
from alframe_plugins.features.shen.window import (
    Triggers,
    read_triggers,
    restore_triggers,
    save_triggers,
    trigger_features,
    window_block,
    word_types,
)

# In order of priority: a word takes the first that fits. Letters are seen as A and a, and digits as 0.
PATTERNS = {
    "OneDigitNum": r"0",
    "TwoDigitNum": r"00",
    "FourDigitNum": r"0000",
    "YearDecade": r"(00)?00'?s",
    "ContainsDigitAndAlpha": r"(?=.*0).*[Aas].*",
    "ContainsDigitAndDash": r"(?=.*0).*-.*",
    "ContainsDigitAndOneSlash": r"(?=.*0)[^/]*/[^/]*",
    "ContainsDigitAndTwoSlashs": r"(?=.*0)[^/]*/[^/]*/[^/]*",
    "ContainsDigitAndComma": r"(?=.*0).*,.*",
    "ContainsDigitAndPeriod": r"(?=.*0).*\..*",
    "OtherContainsDigit": r".*0.*",
    "AllCaps": r"A+",
    "CapPeriod": r"A\.",
    "CapOtherPeriod": r"A[Aas]+\.",
    "CapPeriods": r"(A[as]*\.){2,}",
}


def orthography(word: str, first: bool) -> str:
    shape = "".join(
        "A" if c.isupper() else "0" if c.isdigit() else "a" if c.isalpha() and c != "s" else c for c in word
    )
    for name, pattern in PATTERNS.items():
        if re.fullmatch(pattern, shape, re.DOTALL):
            return name
    return (
        "FirstWord" if first else "InitialCap" if word[:1].isupper() else "LowerCase" if word[:1].islower() else "Other"
    )


@define(eq=False)
class NewswireFeatures:
    """The thesis's newswire features. `triggers` names a file of trigger words to use in place of ours."""

    triggers: str | None = None
    _lists: Triggers = field(init=False, factory=dict)

    def fit(self, pool: Corpus) -> None:
        self._lists = read_triggers(Path(self.triggers or Path(__file__).with_name("newswire.txt")))

    def describe(self, word: str, first: bool = False) -> list[str]:
        return [f"word={word}", orthography(word, first), *trigger_features(word.lower(), self._lists)]

    def transform(self, corpus: Corpus) -> list[Block]:
        first = np.zeros(len(corpus.words) + 1, np.int8)
        first[corpus.sentence_offsets] = 1
        types, tokens = word_types(corpus, first[:-1])
        pairs = zip(corpus.words[tokens].tolist(), first[tokens].tolist(), strict=True)
        return [window_block((self.describe(corpus.vocabulary[word], is_first) for word, is_first in pairs), types)]

    def save(self) -> Arrays:
        return save_triggers(self._lists)

    def restore(self, arrays: Arrays) -> None:
        self._lists = restore_triggers(arrays)
