"""Whether a file's offsets count characters or tokens, and whether they include a span's end."""

from collections.abc import Sequence
from typing import NamedTuple

from alframe_plugins.formats.offsets import WITHIN_WORD, same_words
from alframe_plugins.formats.shapes import Given


class Counting(NamedTuple):
    """What a file's offsets count."""

    tokens: bool = False
    includes_end: bool = False


Example = tuple[str | None, list[str], list[Given]]  # a record's text, its tokens and its spans


def counting_of(examples: Sequence[Example], likeliest: Counting, trusted: bool) -> Counting:
    """The way to count that fits the spans best. Unless quotes show otherwise, a `trusted` file has the likeliest."""
    ways = [likeliest, *(Counting(tokens, end) for tokens in (False, True) for end in (False, True))]
    spans = [
        (text, words, span)
        for text, words, some in examples
        for span in some
        if span.has_offsets and (span.quote or text is None or not trusted)
    ]
    fits = {way: sum(_fits(span, text, words, way) for text, words, span in spans) for way in dict.fromkeys(ways)}
    best = max(fits, key=fits.__getitem__)
    # Spans may well cut words, so characters are counted another way only if that puts nearly all of them right.
    return best if best.tokens or likeliest.tokens or fits[best] >= 0.8 * len(spans) > fits[likeliest] else likeliest


def _fits(span: Given, text: str | None, words: list[str], way: Counting) -> bool:
    start, end, units = span.start, span.end + way.includes_end, words if way.tokens else text
    if not units or not 0 <= start < end <= len(units):
        return False
    if span.quote:
        return same_words("".join(units[start:end]), span.quote)
    if isinstance(units, list):
        return True
    return not any(WITHIN_WORD.fullmatch(units[at - 1 : at + 1]) for at in (start, end) if at)
