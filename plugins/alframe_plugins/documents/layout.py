"""From the words on a page to its lines, in the order in which a person reads them."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# Lengths are in heights of the text.
GUTTER = 0.7  # a wider gap than this may part two columns
CELL_GAP = 2  # and a wider one than this is no space between words
COLUMN = 9  # a narrower line than this may be a table's cell
MOST_COLUMNS = 6


class Piece(NamedTuple):
    """A word, or several on one line. Its top and bottom count down from the head of the page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    turn: int  # of the text, in quarters
    page_height: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_beside(self, other: "Piece") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return self.turn == other.turn and shared > min(self.height, other.height) / 3

    def gap_to(self, other: "Piece") -> float:
        return max(other.left - self.right, self.left - other.right) / max(self.height, other.height)

    def joined(self, other: "Piece", between: str) -> "Piece":
        """The longer part gives the height, so that a raised or dropped letter does not."""
        longer = self if len(self.text) >= len(other.text) else other
        left, right = min(self.left, other.left), max(self.right, other.right)
        return longer._replace(text=self.text + between + other.text, left=left, right=right)


def pieces_of(words: Iterable[Piece]) -> list[Piece]:
    """Words that follow each other closely, joined."""
    pieces: list[Piece] = []
    parts: list[list[Piece]] = []
    for word in words:
        if pieces and pieces[-1].is_beside(word) and (gap := pieces[-1].gap_to(word)) < GUTTER:
            pieces[-1] = pieces[-1].joined(word, "" if abs(gap) < 0.05 else " ")
            parts[-1].append(word)
        else:
            pieces.append(word)
            parts.append([word])
    # Some words' boxes fit their letters tightly, and a paragraph's first letter may be large.
    usual = (sorted(joined, key=lambda word: word.height)[3 * len(joined) // 4] for joined in parts)
    return [piece._replace(top=word.top, bottom=word.bottom) for piece, word in zip(pieces, usual, strict=True)]


def in_reading_order(pieces: list[Piece]) -> list[list[Piece]]:
    """The lines of each column. Text that runs another way, such as a stamp in the margin, comes last."""
    turns = Counter(piece.turn for piece in pieces).most_common()
    parts = [[piece for piece in pieces if piece.turn == turn] for turn, _ in turns]
    for part in parts:
        if part[0].turn:  # PDFium takes the lines of turned text for parts of one line, and sorts them
            part.sort(key=lambda piece: (round(piece.bottom), piece.left))
    return [_lines(column) for part in parts for column in _columns(part, MOST_COLUMNS) if column]


def _columns(pieces: list[Piece], most: int) -> Iterator[list[Piece]]:
    """Titles and figures that cross the gutter cut the page into bands, and a band is read one side at a time.

    Where there are no columns, the order of drawing stands: it is the author's.
    """
    gutter = _gutter(pieces) if most > 1 else None
    bands = [] if gutter is None else [_sides(band, gutter) for band in _bands(pieces, gutter)]
    if not any(len(sides) > 1 for sides in bands):
        yield pieces
        return
    across: list[Piece] = []
    for sides in bands:
        if len(sides) == 1:
            across += sides[0]
            continue
        yield from _columns(across, most // 2)
        across = []
        for side in sides:
            yield from _columns(side, most - 1)
    yield from _columns(across, most // 2)


def _gutter(pieces: list[Piece]) -> float | None:
    """The place that has the most lines of prose wholly on each side."""
    prose = [piece for piece in pieces if _is_prose(piece)]
    lefts, rights = sorted(piece.left - 1 for piece in prose), sorted(piece.right for piece in prose)
    sides = [(bisect_right(rights, left), len(lefts) - i, left) for i, left in enumerate(lefts)]
    best = max(sides, key=lambda side: side[0] * side[1], default=None)
    return best[2] if best and best[0] else None


def _bands(pieces: list[Piece], gutter: float) -> list[list[Piece]]:
    """From the top: what lies above the first line that crosses the gutter, that line, what lies below it..."""
    crossing = sorted((piece for piece in pieces if piece.left < gutter < piece.right), key=lambda piece: piece.top)
    tops = [piece.top for piece in crossing]
    bands: list[list[Piece]] = [[] for _ in range(2 * len(crossing) + 1)]
    for piece in pieces:
        above = bisect_right(tops, (piece.top + piece.bottom) / 2)
        bands[2 * above - bool(above and piece.is_beside(crossing[above - 1]))].append(piece)
    return bands


def _sides(band: list[Piece], gutter: float) -> list[list[Piece]]:
    """Its two columns, or else itself."""
    sides = [[piece for piece in band if piece.left < gutter], [piece for piece in band if piece.left >= gutter]]
    prose = [[piece for piece in side if _is_prose(piece)] for side in sides]
    if any(_size(lines) <= _size(side) / 2 for lines, side in zip(prose, sides, strict=True)):
        return [band]  # a table
    gap = min(piece.left for piece in sides[1]) - max(piece.right for piece in sides[0])
    most = max(map(len, prose))
    if gap <= 0 or most < 2 or (most < 4 and gap < CELL_GAP * prose[0][0].height):
        return [band]  # the spaces in a few justified lines can line up by chance
    if max(min(piece.top for piece in side) for side in sides) > min(max(p.bottom for p in side) for side in sides):
        return [band]  # one lies above the other, as in a letter's addresses
    leftward = sum(unicodedata.bidirectional(piece.text[0]) in ("R", "AL") for piece in band)
    return sides[::-1] if leftward > len(band) / 2 else sides


def _size(pieces: list[Piece]) -> int:
    return sum(len(piece.text) for piece in pieces)


def _is_prose(piece: Piece) -> bool:
    return piece.width > COLUMN * piece.height


def _lines(pieces: list[Piece]) -> list[Piece]:
    lines = pieces[:1]
    for piece in pieces[1:]:
        if lines[-1].is_beside(piece):
            lines[-1] = lines[-1].joined(piece, "\t" if lines[-1].gap_to(piece) > CELL_GAP else " ")
        else:
            lines.append(piece)
    return lines
