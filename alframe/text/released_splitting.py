"""How release 0.1.0 split raw text. Its models still split so, and therefore nothing here may change."""

import re
from itertools import pairwise

from attrs import frozen

from alframe.arrays import Ints
from alframe.text.sentences import CLOSERS, LINE, Stops, into_sentences, listed
from alframe.text.words import UNSPACED, find_tokens, token_pattern

LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--[{UNSPACED}]]"
# A full stop after one of these never ends a sentence.
TITLES = listed("mr mrs ms dr prof st mt gen gov sen rep rev lt col sgt capt vs cf viz e.g i.e approx ca")
# After these it does only before one of the OPENERS, since a name or a reference such as "S1" often follows.
BEFORE_NAMES = listed("fig figs eq eqs tab suppl sp spp subsp var cv")
# After these it does before any capital.
SHORTENED = listed(
    "al etc ref refs vol pp resp wt inc ltd co corp bros dept univ jr sr ph.d jan feb apr aug sep sept oct nov dec"
)
BEFORE_NUMBERS = listed("no nos nr art ch sec p")
OPENERS = listed(
    "A After All Also Although An As At Both But By For Furthermore He Here However I If In It Its Moreover On Our She "
    "Since The Their Then There Therefore These They This Those Thus To Using We When While With"
)
STOP = re.compile(
    rf"(?<![.!?…])[.!?…]++[{CLOSERS}]*+(?=\s++[\"'“‘«(\[¿¡]*+(?P<next>\w{{0,30}}))|[。！？｡।॥؟۔።։។]++[{CLOSERS}]*+"
)
LAST_WORD = re.compile(r"[^\W_]++(?:\.[^\W_]++)*+\Z")
NARROWEST_WRAP, WIDEST_WRAP = 40, 132

RELEASED = "release-0.1.0"  # its name in a model file


@frozen
class ReleasedRules:
    joins: frozenset[str]

    def split(self, text: str) -> tuple[Ints, Ints]:
        tokens = find_tokens(token_pattern(self.joins, LETTER, footnote="(?!)"), text)
        return into_sentences(tokens, _find_stops(text), "a.a" in self.joins)


def _find_stops(text: str) -> Stops:
    stops = Stops(_line_breaks(text), [])
    for stop in STOP.finditer(text):
        at, following = stop.start(), stop["next"]
        if following is None:
            stops.ends.append(stop.end())
        elif stop[0] != ".":
            if not following.islower():
                stops.ends.append(stop.end())
        else:
            found = LAST_WORD.search(text[max(at - 12, 0) : at])
            word = found[0] if found else ""
            if _is_abbreviation(word, following):
                stops.abbreviations.append(at)
            elif not (following.isalpha() and following.islower() and 0 < len(word) < 4 and word.isalpha()):
                stops.ends.append(stop.end())
    return stops


def _is_abbreviation(word: str, following: str) -> bool:
    lower = word.lower()
    if lower in TITLES and not word.isupper() and word not in ("ms", "Ca"):  # milliseconds and calcium
        return True
    if lower in BEFORE_NUMBERS and following[:1].isdigit():
        return True
    if len(word) == 1:  # an initial or a genus, but not a unit as in "for 2 h."
        return word.isalpha() and following not in OPENERS and (word.isupper() or not following[:1].isupper())
    if lower in SHORTENED and not word.isupper():
        return not following[:1].isupper()
    dotted = "." in word and all(len(part) < 3 and part.isalpha() for part in word.split("."))
    return (dotted or (lower in BEFORE_NAMES and not word.isupper())) and following not in OPENERS


def _line_breaks(text: str) -> list[int]:
    """Every line ends a sentence, except the full lines of a text that was wrapped to a width."""
    lines = [(line.end(), line[0].strip()) for line in LINE.finditer(text)]
    widths = sorted(len(line) for _, line in lines if line)
    width = widths[len(widths) * 9 // 10] if len(widths) > 1 else 0
    if not NARROWEST_WRAP <= width <= WIDEST_WRAP:
        return [end for end, _ in lines]
    followed = [(end, line, after) for (end, line), (_, after) in pairwise(lines) if line and after]
    full = {
        end: after[0].islower() and line[-1] not in ".!?" for end, line, after in followed if len(line) > 0.7 * width
    }
    wrapped = 2 * len(full) >= len(followed) and 4 * sum(full.values()) >= len(full)
    return [end for end, _ in lines if not (wrapped and end in full)]
