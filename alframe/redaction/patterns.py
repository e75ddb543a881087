"""What goes whatever the model thinks: e-mail and web addresses, handles, telephone numbers and long numbers."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from alframe.redaction.letters import Letters
from alframe.redaction.places import Places
from alframe.text.spans import Span

EMAIL, URL, HANDLE, PHONE, NUMBER = LABELS = ("EMAIL", "URL", "HANDLE", "PHONE", "NUMBER")
REACH = 200  # characters, before the sign that gives an address away
ADDRESS_SIGN = re.compile(r"[@:.](?:(?<=@)(?:\r?\n)?\w|(?<=\w:)//|(?<=\w\.)[^\W\d_]{2})")
UNSPACED = r"\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef"  # in these scripts no space sets an address off
# The first of these reads backwards. An address goes on in the next line after a sign that ends no sentence.
BEFORE = re.compile(rf"""(?:[^\s<>"“”()\[\]{{}},;|{UNSPACED}]|\n\r?(?=[-_]\w))*""")
AFTER = re.compile(rf"""(?:[^\s<>"“”|{UNSPACED}]|(?<=[-/@_])\r?\n)*""")
PUNCTUATION = ".,;:!?'’)]}*_"
DIGITS = re.compile(r"\d(?:(?:\)?[\s./\u2010-\u2015-]?\(?|\s?[/-]\s{1,2})\d){5,}")
GROUP, WORD = re.compile(r"\d+"), re.compile(rf"[^\W{UNSPACED}]*")
# Days, ranges of years and decimal fractions have many digits, and stand for nobody.
DAY = r"(?:[0-2]?\d|3[01])"
YEAR = r"(?:19|20)\d\d"
HARMLESS = re.compile(
    rf"(?<![\d./-])(?:{YEAR}([./-]){DAY}\1{DAY}|{DAY}([./-]){DAY}\2{YEAR}|{YEAR}[–/-]{YEAR}|[1-9]?\d\.\d{{1,3}})(?![./-]?\d)"
)
IN_A_ROW, IN_GROUPS, MEAN_GROUP = 6, 7, 2  # digits. Scores have shorter groups.


def patterned(letters: Letters) -> Places:
    return Places.of([*_addresses(letters.text), *_numbers(letters.text)])


def _addresses(text: str) -> Iterator[Span]:
    end = 0
    while sign := ADDRESS_SIGN.search(text, end):
        at = sign.start()
        start = at - _reach(BEFORE, text[max(at - REACH, end) : at][::-1])
        end = AFTER.match(text, at).end()  # type: ignore[union-attr]
        word = text[start:end].rstrip(PUNCTUATION)
        # The library knows which endings are domains. It would leave müller@example.org, so it is asked only that.
        if "://" in word or word.lower().startswith("www."):
            yield start, start + len(word), URL
        elif re.search(r"\w@\s*\w", word):
            yield start, start + len(word), EMAIL
        elif handle := re.search(r"@\w.*\w|@\w", word):
            yield start + handle.start(), start + handle.end(), HANDLE
        elif _links().test(word[: 2 * REACH].lower()):
            yield start, start + len(word), URL


def _numbers(text: str) -> Iterator[Span]:
    for run in DIGITS.finditer(text):
        start, end = run.span()
        groups, mark = GROUP.findall(HARMLESS.sub(" ", run[0])), text[max(start - 1, 0) : start]
        longest, count = max(map(len, groups), default=0), sum(map(len, groups))
        if longest >= IN_A_ROW or (count >= IN_GROUPS and (mark == "+" or count >= MEAN_GROUP * len(groups))):
            has_mark = mark == "+" or (mark == "(" and ")" in run[0])
            start -= 1 if has_mark else _reach(WORD, text[max(start - REACH, 0) : start][::-1])
            end += _reach(WORD, text[end : end + REACH])
            yield start, end, PHONE if _is_phone(text[start:end]) else NUMBER


def _reach(pattern: re.Pattern[str], text: str) -> int:
    return found.end() if (found := pattern.match(text)) else 0


def _is_phone(number: str) -> bool:
    """One that gives its country, or a North American one. Others are written in too many ways, and go as numbers."""
    import phonenumbers

    return phonenumbers.is_possible_number_string(number, "US") and not number.isalnum()


@cache
def _links() -> Any:
    from linkify_it import LinkifyIt
    from linkify_it.tlds import TLDS

    return LinkifyIt(options={"fuzzy_link": True}).tlds(TLDS)
