"""Surface words, orthography (Table 2.3), parts of speech, suffixes and triggers (Table 2.4)."""

import io
import re
from itertools import chain
from pathlib import Path

import numpy as np
from attrs import define, field

import alframe
from alframe import AlframeError, Block, Corpus
from alframe.arrays import Arrays, Ints
from alframe_plugins.features.shen.window import (
    Triggers,
    read_triggers,
    restore_triggers,
    save_triggers,
    trigger_features,
    window_block,
    word_types,
)

GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|omicron|pi|rho|sigma|tau|upsilon|phi"
    "|chi|psi|omega"
)
STOP_WORDS = (
    "a|an|the|and|or|but|nor|of|in|on|at|to|by|for|from|with|without|into|as|than|via|is|are|was|were|be|been|has|have"
    "|had|not|no|it|its|we|our|they|their|this|that|these|those|which|both|between|through|during|after|upon"
)
# A word has every feature that fits it, or any of its parts between hyphens.
PATTERNS = {
    name: re.compile(pattern)
    for name, pattern in {
        "Comma": r",",
        "Dot": r"\.",
        "LRB": r"\(",
        "RRB": r"\)",
        "LSB": r"\[",
        "RSB": r"\]",
        "RomanDigit": r"(?=.)X{0,3}(IX|IV|V?I{0,3})",
        "GreekLetter": rf"(?i:{GREEK}|[α-ω])",
        "StopWord": rf"(?i:{STOP_WORDS})",
        "ATCGseq": r"[ATCG]{4,}",
        "OneDigit": r"\d",
        "AllDigits": r"\d{2,}",
        "DigitCommaDigit": r"\d+,\d+",
        "DigitDotDigit": r"\d+\.\d+",
        "OneCap": r"[A-Z]",
        "AllCaps": r"[A-Z]{2,}",
        "CapLowAlpha": r"[A-Z][a-z]+",
        "CapMixAlpha": r"[A-Z](?=.*[A-Z])(?=.*[a-z])[A-Za-z]+",
        "LowMixAlpha": r"[a-z]+[A-Z][A-Za-z]*",
        "AlphaDigitAlpha": r"[A-Za-z]+\d+[A-Za-z]+",
        "AlphaDigit": r"[A-Za-z]+\d+",
        "DigitAlphaDigit": r"\d+[A-Za-z]+\d+",
        "DigitAlpha": r"\d+[A-Za-z]+",
    }.items()
}
SUFFIX = re.compile(r"(ase|zyme|ome|gen|kine|in|or|tide)s?$")
COMMON_WORD = re.compile(
    r"(disease|base|case|phase|(in|de)crease|release|cease|ease|please|(be|out|over)?come|some|home|syndrome|oxygen"
    r"|hydrogen|nitrogen|(with|there|here|where)?in|again|main|remain|certain|(con|ob|re|sus|main)tain|explain|begin"
    r"|gain|origin|skin|brain|strain|n?or|for|prior|major|minor|poor|donor|tumor|author|behavior|error)s?"
)


def orthography(word: str) -> list[str]:
    parts = word.split("-")
    return [name for name, pattern in PATTERNS.items() if any(map(pattern.fullmatch, parts))]


def morphology(word: str) -> list[str]:
    suffix = SUFFIX.search(word)
    return [f"suffix={suffix[1]}"] if suffix and not COMMON_WORD.fullmatch(word) else []


@define(eq=False)
class BiomedicalFeatures:
    """The thesis's biomedical features. `triggers` names a file of them, and `pos_model` a saved POS tagger.

    Parts of speech come from that tagger, or else from the pool's "pos" column; with neither, there are none.
    """

    triggers: str | None = None
    pos_model: str | None = None
    _lists: Triggers = field(init=False, factory=dict)
    _pos_tagger: alframe.Tagger | None = field(init=False, default=None)
    _pos_column: bool = field(init=False, default=False)

    def fit(self, pool: Corpus) -> None:
        self._lists = read_triggers(Path(self.triggers or Path(__file__).with_name("biomedical.txt")))
        self._pos_tagger = alframe.load(self.pos_model) if self.pos_model else None
        self._pos_column = "pos" in pool.columns and not self.pos_model
        if self._pos_tagger and self._pos_tagger.task.spans:
            raise AlframeError(f"{self.pos_model} does not tag parts of speech. Train one with --task pos.")

    def describe(self, word: str, pos: str = "", pair: str = "") -> list[str]:
        """`pair` is the two-word trigger that the word is part of, if any."""
        lower = word.lower()
        triggers = [*trigger_features(lower, self._lists), *trigger_features(pair, self._lists)]
        return [f"word={word}", *orthography(word), *morphology(lower), *triggers, *([f"pos={pos}"] if pos else [])]

    def transform(self, corpus: Corpus) -> list[Block]:
        pos, pairs = self._parts_of_speech(corpus), ["", *(trigger for trigger in self._lists if " " in trigger)]
        pair_of = _find_pairs(corpus, pairs)
        types, tokens = word_types(corpus, pos.words if pos else pair_of, pair_of)
        described = (
            self.describe(
                corpus.vocabulary[corpus.words[i]], pos.vocabulary[pos.words[i]] if pos else "", pairs[pair_of[i]]
            )
            for i in tokens.tolist()
        )
        return [window_block(described, types)]

    def _parts_of_speech(self, corpus: Corpus) -> Corpus | None:
        """The tags, numbered as if they were the words of a corpus."""
        if self._pos_tagger:
            return Corpus.from_tokens(self._pos_tagger.tag(corpus))
        if self._pos_column and "pos" not in corpus.columns:
            raise AlframeError("This model was trained with a POS column, which this text lacks. Give it one.")
        return Corpus.from_tokens(corpus.by_sentence(list(corpus.columns["pos"]))) if self._pos_column else None

    def save(self) -> Arrays:
        tagger = io.BytesIO()
        if self._pos_tagger:
            self._pos_tagger.save(tagger)
        pos = {"pos_tagger": np.frombuffer(tagger.getvalue(), np.uint8), "pos_column": np.array(self._pos_column)}
        return save_triggers(self._lists) | pos

    def restore(self, arrays: Arrays) -> None:
        self._lists, self._pos_column = restore_triggers(arrays), bool(arrays["pos_column"])
        self._pos_tagger = (
            alframe.load(io.BytesIO(arrays["pos_tagger"].tobytes())) if arrays["pos_tagger"].size else None
        )


def _find_pairs(corpus: Corpus, pairs: list[str]) -> Ints:
    """For each token, the number of the two-word trigger that it is in; 0 for none."""
    numbers = {word: number for number, word in enumerate({*chain.from_iterable(map(str.split, pairs))}, 1)}
    words = np.array([numbers.get(word.lower(), 0) for word in corpus.vocabulary], np.int64)[corpus.words]
    size = len(numbers) + 1
    keys = [0, *(numbers[first] * size + numbers[second] for first, second in map(str.split, pairs[1:]))]
    found = np.maximum(alframe.KeyIndex(keys).find(words[:-1] * size + words[1:]), 0)
    found[corpus.sentence_of[:-1] != corpus.sentence_of[1:]] = 0
    return np.where(np.append(found, [0]) > 0, np.append(found, [0]), np.append([0], found))[: len(words)]
