"""Running heads, footers and page numbers, which would otherwise cut into a sentence at each page's end."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from alframe_plugins.documents.layout import COLUMN, Piece

MARGIN = 0.2  # of the page's height, at its head and foot
MOST_ROWS = 3
ROW = 10  # points
ENOUGH_PAGES = 3  # a chapter's head may be on only a few of a book's pages
NUMBER = re.compile(r"\d{1,9}")
PAGE_NUMBER = re.compile(r"[-–— ]*(?:(?:page|p\.) ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-–— ]*", re.IGNORECASE)


def without_furniture(pages: list[list[Piece]]) -> list[list[Piece]]:
    """Furniture stands apart in a margin, and is a page's number or recurs in the same place on other pages."""
    margins = [set(_in_margins(page)) for page in pages]
    seen: dict[Hashable, set[int]] = defaultdict(set)
    for number, margin in enumerate(margins):
        for piece in margin:
            for key in _keys(piece, number):
                seen[key].add(number)
    enough = 2 if len(pages) < 2 * ENOUGH_PAGES else ENOUGH_PAGES

    def is_furniture(piece: Piece, number: int) -> bool:
        counts = PAGE_NUMBER.fullmatch(piece.text) and str(number + 1) == NUMBER.findall(piece.text)[0]
        return bool(counts) or any(len(seen[key]) >= enough for key in _keys(piece, number))

    kept = []
    for number, (page, margin) in enumerate(zip(pages, margins, strict=True)):
        rows = {_row(piece) for piece in margin if is_furniture(piece, number)}  # and what stands beside it
        kept.append([piece for piece in page if piece not in margin or _row(piece) not in rows])
    return kept


def without_line_numbers(page: list[Piece]) -> list[Piece]:
    """Line numbers stand beside a page of prose, outside its edges, and count up in even steps."""
    prose = [piece for piece in page if piece.width > COLUMN * piece.height]
    if len(prose) < MOST_ROWS or sum(not piece.text.isdecimal() for piece in page) > 2 * len(prose):  # as in a table
        return page
    left, right = sorted(piece.left for piece in prose), sorted(piece.right for piece in prose)
    numbers = sorted((piece for piece in page if NUMBER.fullmatch(piece.text)), key=lambda piece: piece.top)
    stray = len(prose) // 10  # lines that may reach into the margin, such as a running head
    for side in [one for one in numbers if one.right < left[stray]], [n for n in numbers if n.left > right[-1 - stray]]:
        steps = [int(below.text) - int(above.text) for above, below in pairwise(side)]
        if len(steps) > 1 and steps.count(1) + 5 * steps.count(5) > len(prose) / 3:
            page = [piece for piece in page if piece not in side]
    return page


def _in_margins(page: list[Piece]) -> Iterator[Piece]:
    """The first and last rows that a blank line parts from the rest of the page."""
    for turn in {piece.turn for piece in page}:
        pieces = sorted((piece for piece in page if piece.turn == turn), key=lambda piece: piece.top)
        if len(pieces) <= MOST_ROWS and len(pieces) < len(page) / 2:  # a stamp up the side
            yield from pieces
            continue
        yield from _apart(pieces, [piece.bottom / piece.page_height for piece in pieces])
        yield from _apart(pieces[::-1], [1 - piece.top / piece.page_height for piece in pieces[::-1]])


def _apart(pieces: list[Piece], depths: list[float]) -> list[Piece]:
    rows = 1
    for count, (piece, following) in enumerate(pairwise(pieces), 1):
        rows += not piece.is_beside(following)
        if depths[count - 1] > MARGIN or rows > MOST_ROWS + 1:
            break
        if max(following.top - piece.bottom, piece.top - following.bottom) > 0.8 * piece.height:
            return pieces[:count]
    return []


def _row(piece: Piece) -> tuple[int, int]:
    return piece.turn, round(piece.bottom / ROW)


def _keys(piece: Piece, page: int) -> Iterator[Hashable]:
    """Equal for the same text at the same height, of which one number may count the pages."""
    place, text = _row(piece), piece.text
    yield place, text
    for found in list(NUMBER.finditer(text))[:10]:
        yield place, text[: found.start()], int(found[0]) - page, text[found.end() :]
