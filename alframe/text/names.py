"""When two spellings are the same name. Word lists, search, quotes and the workbook all go by this."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from alframe.text.words import RAISED, UNSPACED

SHORT = 4  # letters. In a word as short as this an accent often makes another word, as in uña and una.
ALIKE = str.maketrans(dict.fromkeys("’‘ʼ′`´", "'") | dict.fromkeys("“”„″", '"') | dict.fromkeys("‐‑‒–—−", "-"))
ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
PLAIN = re.compile(r"[A-Za-z0-9]++(?:(?: |(?<![0-9])-|-(?![0-9]))[A-Za-z0-9]++)*+")
BESIDE_DIGIT = re.compile(r" (?:(?<=[a-z] )(?=[0-9])|(?<=[0-9] )(?=[a-z]))")
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
# Marks that only part words. A sign, as in CD4- or -5, is none, and nor is a mark between two numbers.
IDLE = (
    r"(?<=[\p{L}\p{M}])\.|(?<=[\p{L}\p{M}] )\.(?!\S)|,(?=\s*(?i:inc|ltd|llc|llp|jr|sr)\b)"
    r"|(?!(?<=\d\s*).\s*\d)(?:(?<=\w\.?)[\p{Pd}−](?=\w|\r?\n)|(?<=\w\s+)[\p{Pd}−](?=\s+\w))"
)
PART = rf"{LETTER}[{LETTER}\p{{Cf}}]*(?<!\p{{Cf}})|[\p{{N}}--[{RAISED}]]+|[^\s\p{{Cf}}]\p{{M}}*"


@cache
def _compiled(pattern: str) -> Any:
    import regex  # unlike `re`, it knows scripts and combining marks

    return regex.compile(pattern, regex.V1)


def name_key(name: str) -> str:
    """What all spellings of a name share, as "il2" for IL-2, IL 2 and il2.

    It is the name's words, without case, the hyphens and dots between them, or the accents of a longer word. A space
    stays only between two letters or two digits, so that "the rapist" is not "therapist".
    """
    if PLAIN.fullmatch(name):  # the same, several times sooner
        return BESIDE_DIGIT.sub("", name.lower().replace("-", " "))
    key, before = "", ""
    for _, _, part, kind in _parts(name):
        key, before = f"{key} {part}" if kind and kind == before else key + part, kind
    return key


@lru_cache(2**16)
def name_letters(name: str) -> str:
    """Its `name_key` without any space."""
    return name_key(name).replace(" ", "")


def is_idle_mark(text: str, at: int) -> bool:
    """Whether the character at this offset is a hyphen, dot or comma that `name_key` leaves out."""
    return bool(_compiled(IDLE).match(text, at))


def _parts(text: str) -> Iterator[tuple[int, int, str, str]]:
    """Each run of letters or digits, and each other sign: its start, end, key and kind."""
    for found in _compiled(f"({IDLE})|{PART}").finditer(text):
        if not found[1]:
            yield found.start(), found.end(), *_folded(found[0])


@lru_cache(2**16)
def _folded(part: str) -> tuple[str, str]:
    key = unicodedata.normalize("NFKC", part.translate(ALIKE)).casefold().replace("i\u0307", "i")
    if not key.isascii():
        key = _compiled(r"\p{Cf}").sub("", key)
        if len(key) > SHORT:
            key = unicodedata.normalize("NFC", ACCENT.sub("", unicodedata.normalize("NFD", key)))
    return key, "digits" if key.isdecimal() else "letters" if _compiled(LETTER).match(key) else ""


class Quotes:
    """Finds where a text has the words that somebody quoted from it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._letters = ""  # the keys of its parts, end to end, once they are needed
        self._starts: dict[int, int] = {}  # from a place in those to one in the text
        self._ends: dict[int, int] = {}

    def places(self, quote: str) -> list[tuple[int, int]]:
        """The start and end of each place where it stands as whole words: as it is written, or else as the same name.

        A Korean word may go on, since particles are written onto it.
        """
        text, quote = self._text, quote.strip()
        exact = [(at, at + len(quote)) for at in _occurrences(text, quote)]
        return self._whole(exact) or self._whole(self._alike(quote))

    def _alike(self, quote: str) -> list[tuple[int, int]]:
        if not self._starts:
            keys, size = [], 0
            for start, end, key, _ in _parts(self._text):
                self._starts[size], self._ends[size + len(key)] = start, end
                keys.append(key)
                size += len(key)
            self._letters = "".join(keys)
        key, starts, ends = name_letters(quote), self._starts, self._ends
        found = (at for at in _occurrences(self._letters, key) if at in starts and at + len(key) in ends)
        return [(starts[at], ends[at + len(key)]) for at in found]

    def _whole(self, places: list[tuple[int, int]]) -> list[tuple[int, int]]:
        inside = _compiled(rf"(?<=[{LETTER}\d])[{LETTER}\d]").match
        korean = _compiled(r"\p{Hangul}").match
        text = self._text
        return [(a, b) for a, b in places if not inside(text, a) and (not inside(text, b) or korean(text, b))]


def _occurrences(text: str, part: str) -> Iterator[int]:
    at = -1
    while part and (at := text.find(part, at + 1)) >= 0:
        yield at
