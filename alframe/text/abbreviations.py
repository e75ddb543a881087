"""The short forms that a text defines, as in "valproic acid (VPA)". After Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from alframe.text.ranges import Range
from alframe.text.spans import Span

BRACKETS = re.compile(r"""[(\[]\s*(?:the\s+)?["“'‘]?([^()\[\];,"“”]{2,100}?)["”'’]?\s*[)\];,]""")
BRACKETED = re.compile(r"[(\[] ?([^()\[\]]*?) ?[)\]]")
WORD = re.compile(r"[^\W_]+")
LONGEST_SHORT_FORM, REACH = 12, 300  # in characters


class Definition(NamedTuple):
    short: Range
    long: Range


def definitions(text: str) -> Iterator[Definition]:
    """Each short form in brackets after its long form, and each long form in brackets after its short form."""
    for match in BRACKETS.finditer(text):
        first = max(match.start() - REACH, 0)
        before = text[first : match.start()].rstrip()
        if _may_be_short(match[1]):
            if (start := _long_start(match[1], before)) is not None:
                yield Definition(match.span(1), (first + start, first + len(before)))
        elif before and _may_be_short(short := before.split()[-1]) and _long_start(short, match[1]) == 0:
            yield Definition((first + len(before) - len(short), first + len(before)), match.span(1))


def long_forms(text: str, spans: Sequence[Span]) -> dict[Span, str]:
    """Each span's words, with the short forms that the text defines written out. One in brackets is left out.

    A long form is the span that ends where it does, if there is one, since initials often pass over a first word.
    """
    starts = {span[1]: span[0] for span in sorted(spans, reverse=True)}
    defined = reversed(list(definitions(text)))
    meanings = {text[slice(*short)]: text[starts.get(end, start) : end] for short, (start, end) in defined}

    def spelled_out(words: str) -> str:
        words = BRACKETED.sub(lambda found: "" if found[1] in meanings else found[0], words) or words
        return meanings.get(words) or WORD.sub(lambda word: meanings.get(word[0], word[0]), words)

    return {span: (spelled_out if meanings else str)(text[span[0] : span[1]]) for span in spans}


def _may_be_short(words: str) -> bool:
    has_capital = words != words.lower()
    return 2 <= len(words) <= LONGEST_SHORT_FORM and words[0].isalnum() and has_capital and words.count(" ") < 3


def _long_start(short: str, before: str) -> int | None:
    """Where the last words of `before` begin that hold the letters of `short` in order, the first as an initial."""
    letters = [letter.lower()[0] for letter in short if letter.isalnum()]
    for word in islice(WORD.finditer(before[::-1]), min(len(letters) + 5, 2 * len(letters))):
        start = len(before) - word.end()
        rest = iter(before[start + 1 :].lower())
        if before[start].lower()[0] == letters[0] and all(letter in rest for letter in letters[1:]):
            return start if len(before) - start > len(short) else None
    return None
