"""What makes a word: the patterns that cut text into tokens."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from alframe.arrays import Ints

# A join is a mark with what lies on each side of it: "a" a letter, "0" a digit, " " the edge of the word.
JOINS = frozenset(
    [f"{left}{mark}{right}" for mark in "-/.,:'&+_" for left in "a0" for right in "a0"]
    + ["a+ ", "0+ ", "0% ", " #a", " @a", "a' "]
)
# Numbers and names such as IL-2 stay whole. Other hyphens split, since an entity is often half of a compound.
USUAL_JOINS = frozenset(["0.0", "0,0", "0:0", "a.a", "a'a", "a&a", "a-0", "a_a", "a_0", "0_a", "0_0"])
SIDES = {"a": r"[\p{L}\p{M}]", "0": r"\p{N}"}
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOOTNOTE = rf"[{RAISED}]+(?:[,˒–⁻-][{RAISED}]+)*|[†‡]+|\[\d{{1,3}}(?:[,–-]\d{{1,3}})*\]"
BROKEN_LINE = r"[-\u00ad\u2010]\s+"  # within a chunk, white space is a line's end
# An invisible character belongs to a word only in its middle, so that no span starts or ends with one.
VISIBLE = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}{RAISED}]]"
LETTER = rf"(?:{VISIBLE}++(?:(?:{BROKEN_LINE}|[{INVISIBLE}]++)(?={VISIBLE}))?)"
SYMBOL = (
    r"\p{RI}{2}|[^\s\x1c-\x1f](?:[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]|\u200d\p{Extended_Pictographic}?)*+"
)
CLITIC = r"['’](?i:s|re|ve|ll|d|m)\b"


def joins_of(vocabulary: Sequence[str], words: Ints) -> frozenset[str]:
    """The joins that best imitate these tokens. Where they say little about a mark, the usual rule holds."""
    counts = np.bincount(words, minlength=len(vocabulary)).tolist()
    inside: Counter[str] = Counter()
    for word, count in zip(vocabulary, counts, strict=True):
        if count and len(word) > 1 and not word.isalnum():
            shape = f" {''.join(map(_side, word[:50]))} ".replace(" 'a", "a'a")
            inside.update({shape[i : i + 3]: count for i in range(len(shape) - 2)})
    marks = [number for number, word in enumerate(vocabulary) if len(word) == 1 and not word.isalnum()]
    alone: Counter[str] = Counter()
    places = np.flatnonzero(np.isin(words[1:-1], marks))
    step = 1 + len(places) // 20_000  # a sample is enough
    for before, mark, after in zip(*(words[places[::step] + k].tolist() for k in range(3)), strict=True):
        left, middle, right = _side(vocabulary[before][-1:]), _side(vocabulary[mark]), _side(vocabulary[after][:1])
        for join in (left + middle + right, f" {middle}{right}", f"{left}{middle} "):
            alone[join] += step
    alone["a' "] += inside["a'a"]  # l' is a token in French, but goin' is no sign of that
    joined = {join for join in JOINS if inside[join] >= max(3, alone[join] / 2)}
    parted = {join for join in JOINS if alone[join] >= 20 and inside[join] <= alone[join] / 100}
    return (USUAL_JOINS | joined) - parted - ({"a'a"} if "a' " in joined else set())


def _side(character: str) -> str:
    return "a" if character.isalpha() else "0" if character.isdigit() else character.replace("’", "'")


@cache
def token_pattern(joins: frozenset[str], letter: str = LETTER, footnote: str = FOOTNOTE) -> Any:
    """Letters and digits make words, and so do the marks in `joins`. In scripts without spaces, each character does."""
    import regex  # unlike `re`, it knows scripts and combining marks

    inner, leading, trailing = ["(?!)"], ["(?!)"], ["(?!)"]
    for left, mark, right in map(tuple, sorted(joins)):
        written = rf"(?!{CLITIC}|['’][tT]\b)['’]" if mark == "'" else re.escape(mark)
        behind, ahead = (rf"(?<={SIDES[left]})" if left != " " else r"(?<!\w)"), f"(?={SIDES.get(right, '')})"
        (leading if left == " " else trailing if right == " " else inner).append(behind + written + ahead)
    word = rf"(?:{'|'.join(leading)})?{letter}++(?:(?:{'|'.join(inner)}){letter}++)*+(?:{'|'.join(trailing)})?"
    kinds = [r"[A-Za-z]++(?=\s|\Z)"]  # most words, quickly
    if "a.a" in joins:
        kinds += [r"(?:https?://|www\.)[!-~--[<>\x22]]*[\w/]", r"(?:[\p{Lu}\p{Ll}]\.){2,}+(?!\w)"]
    if "a'a" in joins:
        kinds += [r"[A-Za-z]{1,6}(?=[nN]['’][tT]\b)", r"[nN]['’][tT]\b", rf"(?<=[\w.]){CLITIC}"]
    kinds += [word, rf"(?<=\S)(?:{footnote})", r"\.{2,}+|-{2,}+|``|''", SYMBOL]
    return regex.compile(f"({'|'.join(kinds)})", regex.V1)


def find_tokens(pattern: Any, text: str) -> Ints:
    """The start and end of each token."""
    parts = pattern.split(text)
    return np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()[:-1].reshape(-1, 2)


def word_key(word: str) -> int:
    """The number that stands for a word in saved models."""
    return zlib.crc32(word.encode(errors="replace"))


def unspaced_pieces(word: str) -> list[str]:
    """The tokens that raw text would give a word in a script without spaces, such as Chinese; for any other, none."""
    if word.isascii():
        return []
    has_any, pieces = _unspaced_patterns()
    return pieces.findall(word) if has_any.search(word) else []


@cache
def _unspaced_patterns() -> tuple[Any, Any]:
    import regex

    return regex.compile(f"[{UNSPACED}]"), regex.compile(rf"(?=[{UNSPACED}])(?:{SYMBOL})|[^{UNSPACED}]+")
