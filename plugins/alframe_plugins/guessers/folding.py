"""Entries and words in the form in which they are compared, many at a time.

Case, ligatures and the style of apostrophes and hyphens are dropped. A space stays only between two letters or two
digits, so an entry matches however the text was split, and "the rapist" is still not "therapist".
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from attrs import frozen

from alframe.arrays import Ints, offsets_of

OTHER, LETTER, DIGIT, SPACE, HIDDEN = range(5)
UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "IDEOGRAPHIC")
ALIKE = dict.fromkeys("’‘ʼ", "'") | dict.fromkeys("‐–−", "-") | {"i̇": "i"}


@frozen(eq=False)
class Folded:
    data: Ints  # the strings in UTF-8, end to end
    offsets: Ints
    opens: Ints  # whether each starts with a LETTER, a DIGIT or neither
    closes: Ints
    capitals: Ints  # how many each had, up to 2

    def strings(self) -> list[bytes]:
        data, offsets = self.data.tobytes(), self.offsets.tolist()
        return list(map(data.__getitem__, map(slice, offsets, offsets[1:])))


def fold(strings: Sequence[str]) -> Folded:
    text = "\0".join(["", *strings, ""])
    if text.count("\0") > len(strings) + 1:
        return fold([string.replace("\0", " ") for string in strings])
    text = unicodedata.normalize("NFKC", text)
    codes = _codes(text)
    capitals = np.diff(_of_characters(str.isupper, codes).cumsum(dtype=np.int32)[codes == 0])
    text = text.casefold()
    for variant, usual in ALIKE.items():
        text = text.replace(variant, usual)

    codes = _codes(text)
    kinds = _of_characters(_kind, codes)
    codes, kinds = codes[kinds != HIDDEN], kinds[kinds != HIDDEN]
    shown = np.flatnonzero(kinds != SPACE)
    sides = kinds[shown]
    parted = (np.diff(shown) > 1) & (sides[1:] == sides[:-1]) & (sides[1:] != OTHER)
    kept, spaces = kinds != SPACE, shown[:-1][parted] + 1
    kept[spaces], codes[spaces] = True, ord(" ")
    codes, kinds = codes[kept], kinds[kept]

    gaps = np.flatnonzero(codes == 0)
    data = np.frombuffer(codes.tobytes().decode("utf-32-le").encode(), np.uint8)
    offsets = offsets_of(np.diff(np.flatnonzero(data == 0)) - 1)
    edges = kinds[gaps[:-1] + 1], kinds[gaps[1:] - 1]
    return Folded(data[data > 0], offsets, *edges, np.minimum(capitals, 2).astype(np.uint8))


def _codes(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def _of_characters(value: Any, codes: Ints) -> Ints:
    """A small value for each character, worked out once for each that occurs."""
    table = np.zeros(int(codes.max()) + 1, np.uint8)
    table[codes] = 1
    used = np.flatnonzero(table)
    table[used] = [value(chr(code)) for code in used.tolist()]
    return table[codes]


@cache
def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace():
        return SPACE
    if category == "Cf":  # such as a soft hyphen
        return HIDDEN
    if category[0] in "LM" and not unicodedata.name(character, "").startswith(UNSPACED):
        return LETTER
    return DIGIT if category == "Nd" else OTHER
