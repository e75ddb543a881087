"""From the lines of columns and pages to running text, as it was before it was set."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import regex

from alframe_plugins.documents.layout import Piece
from alframe_plugins.documents.prose import BREAK

WORD = re.compile(r"\w+(?:-\w+)*")
LAST_WORD = re.compile(r"(?<!\w)\w+(?=-$)")
ITEM = re.compile(r"[•◦▪‣●■\uf0b7]|(?:[-–*]|\(?\d{1,2}[.)]|\[\d{1,3}\])\s+[^\sa-z]")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\u30fc\uff00-\uff65]")
STOPS = (".", "!", "?", ":", "。")


class _Line(NamedTuple):
    piece: Piece
    page: int
    room: float  # what it leaves free of the width of the lines around it, from 0 to 1
    has_gap: bool  # more space than usual follows it


def flowed(pages: list[list[list[Piece]]]) -> tuple[str, list[int]]:
    """The text, and the offset at which each page starts."""
    lines = [line for number, page in enumerate(pages) for column in page for line in _lines(column, number)]
    known = {word for line in lines for word in WORD.findall(line.piece.text.lower())}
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
    usual = median_low(steps) if len(steps) > 1 else 2 * column[0].height
    for i, (piece, step) in enumerate(zip(column, [*steps, 0], strict=True)):
        width = max(other.width for other in column[max(i - 3, 0) : i + 4])
        yield _Line(piece, page, 1 - piece.width / max(width, 1), step > min(1.35 * usual, 3 * piece.height))


def _ended(line: _Line, following: Piece, known: set[str]) -> str:
    """The line's text, with what parts it from the next."""
    text, after = line.piece.text, following.text
    if text.endswith("\u00ad"):
        return text[:-1]
    if _ends_paragraph(line, following):
        return text + BREAK
    if (first := LAST_WORD.search(text)) and (second := WORD.match(after)):
        is_broken = first[0][-1].isalpha() and after[0].islower() and not first[0].isupper()
        return text[:-1] if is_broken and not _is_compound(first[0].lower(), second[0].lower(), known) else text
    return text if UNSPACED.match(text[-1]) and UNSPACED.match(after) else text + " "


def _ends_paragraph(line: _Line, following: Piece) -> bool:
    piece, text = line.piece, line.piece.text
    if piece.turn != following.turn or ("\t" in text and "\t" in following.text) or ITEM.match(following.text):
        return True
    is_other_type = max(piece.height, following.height) > 1.15 * min(piece.height, following.height)
    if following.text[0].islower() and not text.endswith(STOPS):
        return is_other_type and line.room > 0.1  # a heading
    return line.has_gap or is_other_type or line.room > (0.1 if text.endswith(STOPS) else 0.4)


def _is_compound(first: str, second: str, known: set[str]) -> bool:
    """Whether the hyphen is the word's own, going by how the document writes it elsewhere."""
    return first + second not in known and (f"{first}-{second}" in known or "-" in second)
