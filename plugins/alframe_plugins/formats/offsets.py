"""Checks the offsets of spans against the words that they quote, or else against the edges of words."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

from alframe import InputFile, Mention, Notes, Quotes, name_key
from alframe.arrays import Ints
from alframe_plugins.formats.checks import checked_range
from alframe_plugins.formats.units import code_points, unit_edges

WITHIN_WORD = re.compile(r"[A-Za-z\u00c0-\u052f]{2}")  # in the scripts that have no particles to join on
LONGEST_SEARCH = 10**9  # characters times quotes
MISQUOTED = "spans kept at their offsets, though they quote other words"
UNITS = ("code points", "LF", "CRLF", "byte-order mark", "UTF-16", "UTF-8", "NFC", "no leading blanks")
# For spans with no quotes: what their offsets may count, how many edges must miss to show that, and what to say. Spans
# may be meant to cut words, and any text with lines could have had other line ends, so those need more.
RECOUNTS = {
    "no leading blanks": (2, "the text without the blanks at its start"),
    "NFC": (2, "each accented letter as one character"),
    "UTF-16": (2, "an emoji as two characters"),
    "LF": (6, "a line end as one character"),
    "CRLF": (6, "a line end as two characters"),
}


class Quoted(NamedTuple):
    """A span as a standoff file gives it: its pieces, and the words that they should cover."""

    line: int | None
    pieces: Sequence[tuple[int, int]]
    label: str
    quote: str
    identifier: str | None = None


def located(
    texts: Sequence[str], spans: Sequence[Quoted], notes: Notes, file: InputFile | None = None, earlier: int = 0
) -> tuple[str, list[Mention]]:
    """The spans on the words that they quote, and the first of the `texts` that suits them best.

    Offsets are counted in each way in turn, so that a text that was saved again with other line ends keeps its spans.
    One that still misses goes to its quote, or else stays. With a `file`, too many of those are an error there,
    counting the `earlier` spans too.
    """
    text, fits = texts[0], []
    if all(_is_exact(span, text) for span in spans):
        found = [Mention(*span.pieces[0], span.label, identifier=span.identifier) for span in spans]
        return text, found if any(span.quote for span in spans) else recounted(text, found, notes)
    for text, unit in product(dict.fromkeys(texts), UNITS):
        edges = unit_edges(text, unit)
        fits.append((text, [_placed(span, text, edges) for span in spans]))
        if all(agrees for _, agrees in fits[-1][1]):
            break
    text, placed = max(fits, key=lambda fit: sum(agrees for _, agrees in fit[1]))
    quotes, found, wrong = Quotes(text), [], list[Quoted]()
    for span, (counted, agrees) in zip(spans, placed, strict=True):
        if not agrees and len(spans) * len(text) < LONGEST_SEARCH and (place := _quotes_place(span, text, quotes)):
            notes.add("spans moved onto the words that they quote")
        elif counted is None and file:
            cause = f"the span is not within the text, whose length is {len(text)}"
            raise file.error(span.line, f"{cause}. Correct its offsets, or restore the text.")
        else:
            place = counted or span.pieces[0]
            wrong += [span] * (not agrees)
        found.append(Mention(*place, span.label, identifier=span.identifier))
    # A few quotes go stale in any large corpus. Many mean that the text was changed.
    if file and 5 * len(wrong) > len(spans) + (earlier if len(wrong) == 1 else 0):
        cause = f"the offsets cover {text[slice(*wrong[0].pieces[0])][:40]!r}, not {wrong[0].quote[:40]!r}"
        raise file.error(wrong[0].line, f"{cause}. Correct them, or restore the text that was annotated.")
    notes.add(MISQUOTED, len(wrong))
    return text, found if any(span.quote for span in spans) else recounted(text, found, notes)


def by_quotes(text: str, given: Iterable[tuple[Any, Any, str]], notes: Notes) -> list[tuple[int, int]]:
    """The place of each start, end and quote, as `located` finds it. None is refused for missing its quote."""
    quoted = [Quoted(None, [checked_range(start, end, sys.maxsize)], "", quote) for start, end, quote in given]
    return [span[:2] for span in located([text], quoted, notes)[1]]


def _quotes_place(span: Quoted, text: str, quotes: Quotes) -> tuple[int, int] | None:
    """The place of its quote that its offsets touch. If they are not on whole words, its only place will do."""
    (start, end), places = span.pieces[0], quotes.places(span.quote) if len(span.pieces) == 1 else []
    near = [place for place in places if place[0] <= end and start <= place[1]]
    is_astray = end > len(text) or _misses([Mention(start, end, "")], text)
    return min(near or places * bool(len(places) == 1 and is_astray), key=lambda one: abs(one[0] - start), default=None)


def recounted(text: str, spans: list[Mention], notes: Notes) -> list[Mention]:
    """The spans, moved if some cut words and another way to count puts every one of them on whole words."""
    if _counts_alike(text) or not cuts(spans, text):
        return spans
    misses = _misses(spans, text)
    for unit, (least, counted) in RECOUNTS.items():
        if misses >= least and (moved := _on_whole_words(spans, text, unit_edges(text, unit))):
            notes.add(f"spans moved onto whole words, since their offsets count {counted}", len(spans))
            return moved
    return spans


def would_move(text: str, spans: Iterable[Mention]) -> bool:
    """Whether a reader would move these spans, unless their quotes or a mark of alframe's stopped it."""
    return not _counts_alike(text) and recounted(text, bare := [Mention(*one) for one in spans], Notes()) is not bare


def _counts_alike(text: str) -> bool:
    return text.isascii() and "\n" not in text and not text[:1].isspace()


def _on_whole_words(spans: list[Mention], text: str, edges: Ints) -> list[Mention] | None:
    moved = []
    for span in spans:
        start, end = code_points(edges, span.start), code_points(edges, span.end)
        if start is None or end is None or not text[span.start : span.end].strip():
            return None
        moved.append(span.moved(start, end))
    return None if _misses(moved, text) else moved


def cuts(spans: Iterable[Mention], text: str) -> int:
    """How many edges are within a word. One that parts a letter from its accent counts twice."""
    edges = [at for span in spans for at in span[:2] if 0 < at < len(text) and not text[at].isspace()]
    return sum(
        2 if unicodedata.combining(text[at]) else bool(WITHIN_WORD.fullmatch(text, at - 1, at + 1)) for at in edges
    )


def _misses(spans: list[Mention], text: str) -> int:
    """How many edges cut a word, or are blank."""
    return cuts(spans, text) + sum(text[a : a + 1].isspace() + text[b - 1 : b].isspace() for a, b, _ in spans)


def _is_exact(span: Quoted, text: str) -> bool:
    (start, end), *others = span.pieces
    return not others and 0 <= start < end <= len(text) and span.quote in (text[start:end], "")


def _placed(span: Quoted, text: str, edges: Ints) -> tuple[tuple[int, int] | None, bool]:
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
    return (min(start for start, _ in pieces), max(end for _, end in pieces)), agrees


def same_words(covered: str, quote: str) -> bool:
    """Models quote their own tokens: in lower case, with other spaces, and with ## before a piece."""
    return covered == quote or _bare(covered) == _bare(quote.replace("##", "").replace("\u2581", ""))


def _bare(words: str) -> str:
    return name_key("".join(words.split())).replace(" ", "") + "." * words.rstrip().endswith(".")
