"""Offsets as other tools count them, and as they were before a text was saved again."""

import unicodedata
from collections.abc import Iterator

import numpy as np

from alframe.arrays import Ints, offsets_of


def unit_edges(text: str, unit: str) -> Ints:
    """For each offset in code points, the same place counted in another unit."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    widths, origin = np.ones(len(codes), np.int64), 0
    match unit:
        case "UTF-16":
            widths += codes > 0xFFFF
        case "UTF-8":
            widths += np.searchsorted([0x80, 0x800, 0x10000], codes, "right")
        case "LF":
            widths[:-1] -= (codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))
        case "CRLF":
            widths += (codes == ord("\n")) & ("\r" not in text)
        case "graphemes":
            for start, end in _clusters(text):
                widths[start : end - 1] = 0
        case "NFC" if not unicodedata.is_normalized("NFC", text):
            for start, end in _clusters(text):
                widths[start : end - 1], widths[end - 1] = 0, len(unicodedata.normalize("NFC", text[start:end]))
        case "byte-order mark":
            origin = 1
        case "no leading blanks":
            origin = len(text.lstrip()) - len(text)
    return offsets_of(widths) + origin


def _clusters(text: str) -> Iterator[tuple[int, int]]:
    """What reads as one character, but is several."""
    import regex

    return (found.span() for found in regex.finditer(r"\X", text) if len(found[0]) > 1)


def code_points(edges: Ints, offset: int) -> int | None:
    """The offset in code points, or None if it is past the end or inside a character."""
    at = int(edges.searchsorted(min(offset, edges[-1] + 1)))
    return at if at < len(edges) and edges[at] == offset else None
