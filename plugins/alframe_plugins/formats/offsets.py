"""Offsets as other tools count them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alframe import InputFile, Mention
from alframe.arrays import Ints, offsets_of
from alframe_plugins.formats.shapes import same_words


def unit_edges(text: str, unit: str) -> Ints:
    """For each offset in code points, the same place counted in another unit."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    widths = np.ones(len(codes), np.int64)
    if unit == "UTF-16":
        widths += codes > 0xFFFF
    elif unit == "UTF-8":
        widths += np.searchsorted([0x80, 0x800, 0x10000], codes, "right")
    elif unit == "LF":
        widths[:-1] -= (codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))
    elif unit == "CRLF":
        widths += (codes == ord("\n")) & ("\r" not in text)
    elif unit == "graphemes":
        import regex

        widths[:] = 0
        widths[[cluster.end() - 1 for cluster in regex.finditer(r"\X", text)]] = 1
    return offsets_of(widths) + (unit == "byte-order mark")


def code_points(edges: Ints, offset: int) -> int | None:
    """The offset in code points, or None if it is past the end or inside a character."""
    at = int(edges.searchsorted(min(offset, edges[-1] + 1)))
    return at if at < len(edges) and edges[at] == offset else None


class Quoted(NamedTuple):
    """A span as a standoff file gives it: its pieces, and the words that they should cover."""

    line: int | None
    pieces: Sequence[tuple[int, int]]
    label: str
    quote: str
    identifier: str | None = None


def located(
    file: InputFile, texts: Sequence[str], spans: Sequence[Quoted], earlier: int = 0
) -> tuple[str, list[Mention]]:
    """The first text, and the first way to count, that puts the spans on the words that they quote.

    So a text that was saved again with other line ends, or with a byte-order mark, keeps its spans.
    `earlier` is how many spans of the file came before these.
    """
    if all(_is_exact(span, texts[0]) for span in spans):
        return texts[0], [Mention(*span.pieces[0], span.label, identifier=span.identifier) for span in spans]
    best: tuple[list[Quoted], str, list[Mention | None]] | None = None
    for text in dict.fromkeys(texts):
        for unit in ("code points", "LF", "CRLF", "byte-order mark", "UTF-16", "UTF-8"):
            edges = unit_edges(text, unit)
            placed = [_placed(span, text, edges) for span in spans]
            wrong = [span for span, (_, agrees) in zip(spans, placed, strict=True) if not agrees]
            if best is None or len(wrong) < len(best[0]):
                best = wrong, text, [mention for mention, _ in placed]
            if not wrong:
                return text, [mention for mention in best[2] if mention]
    assert best is not None
    wrong, text, mentions = best
    if None in mentions:
        cause = f"the span is not within the text, whose length is {len(text)}"
        raise file.error(spans[mentions.index(None)].line, f"{cause}. Correct its offsets, or restore the text.")
    # A few quotes go stale in any large corpus. Many mean that the text was changed.
    if 5 * len(wrong) > len(spans) + (earlier if len(wrong) == 1 else 0):
        span = wrong[0]
        cause = f"the offsets cover {text[slice(*span.pieces[0])][:40]!r}, not {span.quote[:40]!r}"
        raise file.error(span.line, f"{cause}. Correct them, or restore the text that was annotated.")
    file.notes.add("spans kept at their offsets, though they quote other words", len(wrong))
    return text, [mention for mention in mentions if mention]


def _is_exact(span: Quoted, text: str) -> bool:
    (start, end), *others = span.pieces
    return not others and 0 <= start < end <= len(text) and text[start:end] == span.quote


def _placed(span: Quoted, text: str, edges: Ints) -> tuple[Mention | None, bool]:
    pieces = []
    for first, last in span.pieces:
        start, end = code_points(edges, first), code_points(edges, last)
        if start is None or end is None or start > end:
            return None, False
        pieces.append((start, end))
    covered = " ".join(text[start:end] for start, end in pieces)
    # Some tools cut the quote at a line break, or blank out its quotation marks.
    forms = covered, covered.partition("\n")[0], covered.replace('"', " ")
    agrees = not span.quote.strip() or any(same_words(form, span.quote) for form in forms)
    mention = Mention(
        min(start for start, _ in pieces), max(end for _, end in pieces), span.label, identifier=span.identifier
    )
    return mention, agrees
