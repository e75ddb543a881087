"""Checks the offsets of spans against the words that they quote, or else against the edges of words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from alframe import InputFile, Mention, Notes
from alframe.arrays import Ints
from alframe_plugins.formats.units import code_points, unit_edges

WITHIN_WORD = re.compile(r"[A-Za-z\u00c0-\u052f]{2}")  # in the scripts that have no particles to join on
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
    file: InputFile, texts: Sequence[str], spans: Sequence[Quoted], earlier: int = 0
) -> tuple[str, list[Mention]]:
    """As `best_fit`, but it refuses spans that show that the text was changed. `earlier` spans came before these."""
    text, mentions, wrong = best_fit(texts, spans)
    if None in mentions:
        cause = f"the span is not within the text, whose length is {len(text)}"
        raise file.error(spans[mentions.index(None)].line, f"{cause}. Correct its offsets, or restore the text.")
    # A few quotes go stale in any large corpus. Many mean that the text was changed.
    if 5 * len(wrong) > len(spans) + (earlier if len(wrong) == 1 else 0):
        span = wrong[0]
        cause = f"the offsets cover {text[slice(*span.pieces[0])][:40]!r}, not {span.quote[:40]!r}"
        raise file.error(span.line, f"{cause}. Correct them, or restore the text that was annotated.")
    file.notes.add(MISQUOTED, len(wrong))
    found = list(filter(None, mentions))
    return text, found if any(span.quote for span in spans) else recounted(text, found, file.notes)


class Fit(NamedTuple):
    text: str
    mentions: Sequence[Mention | None]  # None for a span that is not within the text
    wrong: list[Quoted]


def best_fit(texts: Sequence[str], spans: Sequence[Quoted]) -> Fit:
    """The first text, and the first way to count, that puts most spans on the words that they quote.

    So a text that was saved again with other line ends, or with a byte-order mark, keeps its spans.
    """
    if all(_is_exact(span, texts[0]) for span in spans):
        return Fit(texts[0], [Mention(*span.pieces[0], span.label, identifier=span.identifier) for span in spans], [])
    fits = []
    for text, unit in product(dict.fromkeys(texts), UNITS):
        edges = unit_edges(text, unit)
        placed = [_placed(span, text, edges) for span in spans]
        wrong = [span for span, (_, agrees) in zip(spans, placed, strict=True) if not agrees]
        fits.append(Fit(text, [mention for mention, _ in placed], wrong))
        if not wrong:
            break
    return min(fits, key=lambda fit: len(fit.wrong))


def on_quotes(text: str, spans: Sequence[Quoted], notes: Notes) -> list[Mention]:
    """As `located`, for a tool whose own exports can misquote: such spans stay at their offsets, unchecked."""
    _, mentions, wrong = best_fit([text], spans)
    notes.add(MISQUOTED, len(wrong))
    found = [one or Mention(*span.pieces[0], span.label) for one, span in zip(mentions, spans, strict=True)]
    return found if any(span.quote for span in spans) else recounted(text, found, notes)


def recounted(text: str, spans: list[Mention], notes: Notes) -> list[Mention]:
    """The spans, moved if some cut words and another way to count puts every one of them on whole words."""
    if _counts_alike(text) or not (cuts := _cuts(spans, text)):
        return spans
    misses = cuts + _blank_edges(spans, text)
    for unit, (least, counted) in RECOUNTS.items():
        if misses >= least and (moved := _on_whole_words(spans, text, unit_edges(text, unit))):
            notes.add(f"spans moved onto whole words, since their offsets count {counted}", len(spans))
            return moved
    return spans


def would_move(text: str, spans: Iterable[Mention]) -> bool:
    """Whether a reader would move these spans, unless their quotes or a mark of alframe's stopped it."""
    return not _counts_alike(text) and recounted(text, own := [Mention(*span) for span in spans], Notes()) is not own


def _counts_alike(text: str) -> bool:
    return text.isascii() and "\n" not in text and not text[:1].isspace()


def _on_whole_words(spans: list[Mention], text: str, edges: Ints) -> list[Mention] | None:
    moved = []
    for span in spans:
        start, end = code_points(edges, span.start), code_points(edges, span.end)
        if start is None or end is None or not text[span.start : span.end].strip():
            return None
        moved.append(span.moved(start, end))
    return None if _cuts(moved, text) or _blank_edges(moved, text) else moved


def _cuts(spans: Iterable[Mention], text: str) -> int:
    """How many edges are within a word. One that parts a letter from its accent counts twice."""
    edges = [at for span in spans for at in span[:2] if 0 < at < len(text) and not text[at].isspace()]
    return sum(
        2 if unicodedata.combining(text[at]) else bool(WITHIN_WORD.fullmatch(text, at - 1, at + 1)) for at in edges
    )


def _blank_edges(spans: Iterable[Mention], text: str) -> int:
    return sum(text[start : start + 1].isspace() + text[end - 1 : end].isspace() for start, end, _ in spans)


def _is_exact(span: Quoted, text: str) -> bool:
    (start, end), *others = span.pieces
    return not others and 0 <= start < end <= len(text) and span.quote in (text[start:end], "")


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


def same_words(covered: str, quote: str) -> bool:
    """Models quote their own tokens: in lower case, with other spaces, and with ## before a piece."""
    return covered == quote or _bare(covered) == _bare(quote)


def _bare(words: str) -> str:
    return "".join(unicodedata.normalize("NFC", words).replace("##", "").replace("\u2581", "").split()).casefold()
