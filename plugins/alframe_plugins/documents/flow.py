"""From the lines of columns and pages to running text, as it was before it was set."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from functools import cache
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import regex

from alframe_plugins.documents.layout import Piece
from alframe_plugins.formats.fields import JOINER

WORD = re.compile(r"\w+(?:-\w+)*")
SHORTEST_HALF = 4  # shorter words are often syllables, as in "in-formation"
NEAR = 3  # lines
BULLETS = tuple("•◦▪‣●■\uf0b7")
ITEM = re.compile(r"(?:[-–*]|\(?\d{1,2}[.)]|\[\d{1,3}\])\s")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\u30fc\uff00-\uff65]")
CONJUNCTIONS = ("and", "or", "und", "oder", "bzw", "sowie", "och", "og", "ja")  # as in "pre- and post-war"
STOPS = (".", "!", "?", ":", "。")


class _Line(NamedTuple):
    piece: Piece
    page: int
    room: float  # what it leaves free of the width of the lines around it, from 0 to 1
    has_gap: bool  # the next line is further down than usual, or above it


def flowed(pages: list[list[list[Piece]]]) -> tuple[str, list[int]]:
    """The text, and the offset at which each page starts."""
    lines = [line for number, page in enumerate(pages) for column in page for line in _lines(column, number)]
    known = Counter(word for line in lines for word in WORD.findall(line.piece.text.lower()))
    known.update(part for word in list(known) if "-" in word for part in word.split("-"))
    parts = [_ended(line, following.piece, known) for line, following in pairwise(lines)]
    parts += [line.piece.text for line in lines[-1:]]
    starts: list[int] = []
    size = 0
    for line, part in zip(lines, parts, strict=True):
        starts += [size] * (line.page + 1 - len(starts))
        size += len(part)
    return "".join(parts), starts + [size] * (len(pages) - len(starts))


def _lines(column: list[Piece], page: int) -> Iterator[_Line]:
    steps = [below.bottom - above.bottom for above, below in pairwise(column)]
    usual = median_low(down) if len(down := [step for step in steps if step > 0]) > 1 else 2 * column[0].height
    for i, (piece, step) in enumerate(zip(column, [*steps, 0], strict=True)):
        above = [other for other in column[max(i - NEAR, 0) : i] if other.bottom < piece.bottom]
        below = [other for other in column[i : i + NEAR + 1] if other.bottom >= piece.bottom]  # a head may come last
        room = 1 - piece.width / max(1, *(other.width for other in above + below))
        yield _Line(piece, page, room, not -piece.height <= step <= min(1.35 * usual, 3 * piece.height))


def _ended(line: _Line, following: Piece, known: Counter[str]) -> str:
    """The line's text, with what parts it from the next."""
    text, after = line.piece.text, following.text
    if text.endswith("\u00ad"):
        return text[:-1]
    if _ends_paragraph(line, following):
        return text + JOINER
    if text.endswith("-") and text[-2:-1].isalnum() and (second := WORD.match(after)):
        if second[0] in CONJUNCTIONS and not known[WORD.findall(text)[-1].lower() + second[0]]:
            return text + " "
        first = WORD.findall(text)[-1]
        is_broken = first[-1].isalpha() and after[0].islower() and not first.isupper()
        return text[:-1] if is_broken and not _is_compound(first.lower(), second[0].lower(), known) else text
    if text.endswith(("–", "—", "/")) and text[-2:-1].isalnum():
        return text
    return text if UNSPACED.match(text[-1]) and UNSPACED.match(after) else text + " "


def _ends_paragraph(line: _Line, following: Piece) -> bool:
    piece, text, after = line.piece, line.piece.text, following.text
    if piece.turn != following.turn or ("\t" in text and "\t" in after) or after.startswith(BULLETS):
        return True
    is_short, has_stop = line.room > 0.1, text.endswith(STOPS)
    if ITEM.match(after) and (is_short or has_stop or ITEM.match(text)):
        return True
    sizes = max(piece.height, following.height) / min(piece.height, following.height)
    is_other_type = sizes > (1.15 if is_short else 1.25)  # heights differ a little even within one type
    if after[0].islower() and not has_stop:
        return is_other_type and is_short  # a heading
    return line.has_gap or is_other_type or (is_short if has_stop else line.room > 0.4)


def _is_compound(before: str, after: str, known: Counter[str]) -> bool:
    """Whether the hyphen is the word's own, going by how the document writes the word and its halves elsewhere."""
    first, second = before.rpartition("-")[2], after.partition("-")[0]
    if known[first + second]:
        return False
    if "-" in before + after or known[f"{first}-{second}"]:
        return True
    is_english = 50 * known["the"] > known.total()
    if min(len(first), len(second)) < SHORTEST_HALF or (is_english and first + second in _english()):
        return False
    return (known[first] > 1 and known[second] > 1) or (is_english and first in _english())  # once is here


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
