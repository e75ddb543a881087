"""Finds where the sentences of raw text end. A false end costs a tagger more than a missed one, so doubt means none."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alframe.arrays import Ints
from alframe.text.words import FOOTNOTE

LONGEST_SENTENCE = 500  # words; text with no stops at all is cut to this length


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A full stop after one of these never ends a sentence.
TITLES = listed(
    "mr mrs ms dr prof st mt gen gov sen rep rev lt col sgt capt hon messrs vs cf viz e.g i.e approx ca "
    "sra srta sres dra dña ud uds avda av lic ing arq exmo sta sto "  # Spanish and Portuguese
    "mme mmes mlle mgr ste bd sig sigg dott avv geom dhr mevr drs ir bijv "  # French, Italian and Dutch
    "hr hrn fr frl dipl bzw vgl ggf evtl inkl zzgl sog bspw geb gem z.b d.h u.a "  # German
    "ul im np tzw mgr inż doc tzv např t.ex bl.a f.eks esim "  # Polish, Czech and the Nordic languages
    "ул им пр просп пер пл наб обл пос дер оз св проф акад доц ген тов гр см ср напр т.е т.к т.н вул"
)
ALSO_UNITS = listed("ms Ca hr mgr im sig gem см")  # after a number or a bracket these are no titles
# After these it does only before one of the OPENERS, since a name or a reference such as "S1" often follows.
BEFORE_NAMES = listed("fig figs eq eqs tab suppl sp spp subsp var cv sr abb str рис табл")
# After these it does before any capital.
SHORTENED = listed(
    "al etc ref refs vol pp resp wt inc ltd co corp bros dept univ jr ph.d jan feb apr aug sep sept oct nov dec "
    "usw mio mrd okt dez pág págs núm cía aprox env тыс млн млрд руб коп гг вв др"
)
BEFORE_NUMBERS = listed("no nos nr art ch sec p abs kap bd стр ст кв")
BEFORE_ORDINALS = listed("am im vom zum zur beim der die das dem den des ihr ihren sein seinen seinem")  # am 3. Mai
OPENERS = listed(
    "A After All Also Although An As At Both But By For Furthermore He Here However I If In It Its Moreover On Our She "
    "Since The Their Then There Therefore These They This Those Thus To Using We When While With"
)
CLOSERS = "\"'”’»)\\]」』）"
SPACED_STOPS, OTHER_STOPS = ".!?…", "。！？｡।॥؟۔።։។"
STOP = re.compile(
    rf"[{SPACED_STOPS}{OTHER_STOPS}](?:(?<=[{OTHER_STOPS}])[{OTHER_STOPS}]*+[{CLOSERS}]*+|"
    rf"(?<![{SPACED_STOPS}]{{2}})[{SPACED_STOPS}]*+[{CLOSERS}]*+(?:{FOOTNOTE})?"
    r"(?=\s++(?P<opening>[\"'“‘„«(\[¿¡]*+)(?P<next>\w{0,30})))"
)
ENDS_IN_STOP = re.compile(rf"[{SPACED_STOPS}{OTHER_STOPS}][{CLOSERS}]*+\Z")
# Matched against reversed text: the word before a stop, the space before that, and the word or mark before that.
LOOKING_BACK = re.compile(r"((?:[^\W_]++(?:[.&][^\W_]++)*+)?)(\s*+)(\w++|.?)")
LINE = re.compile(r"[^\r\n\f\u2028\u2029]*+(?:\r\n|[\r\n\f\u2028\u2029]|$)")
BROKEN_WORD = re.compile(r"[-\u00ad\u2010](?<=[^\W\d_].)[ \t]*+\r?\n(?=[ \t]*+[^\W\d_])")
NARROWEST_WRAP, USUAL_WRAP, WIDEST_WRAP = 8, 40, 132


class Stops(NamedTuple):
    ends: list[int]  # where sentences end, in no order
    abbreviations: list[int]  # where a full stop belongs to the word before it


def find_stops(text: str) -> Stops:
    stops = Stops([], [])
    if not text.isprintable():  # a quick way to see that there may be lines
        stops.ends.extend(set(line_ends(text)).difference(found.end() for found in BROKEN_WORD.finditer(text)))
    for stop in STOP.finditer(text):
        at, following = stop.start(), stop["next"]
        if following is None:
            stops.ends.append(stop.end())
        elif stop[0] != ".":
            if not following.islower():
                stops.ends.append(stop.end())
        else:
            back = next(LOOKING_BACK.finditer(text[max(at - 24, 0) : at][::-1]))
            word, space, before = back[1][::-1], back[2], back[3][::-1]
            if _is_abbreviation(before, word, following, "(" in stop["opening"]):
                stops.abbreviations.append(at)
            elif word.isdigit():
                opens_item = "\n" in space or not before or (space and before in SPACED_STOPS + ":;")
                if len(word) > 2 or not (opens_item or before.lower() in BEFORE_ORDINALS):
                    stops.ends.append(stop.end())
            elif not (following.isalpha() and following.islower() and 0 < len(word) < 4 and word.isalpha()):
                stops.ends.append(stop.end())
    return stops


def _is_abbreviation(before: str, word: str, following: str, bracket: bool) -> bool:
    lower, counted = word.lower(), before[-1:].isdigit()
    acronym = word.isupper() and not following.isupper()  # MS and CA, but not DR. in a headline
    if lower in TITLES and not acronym and not (word in ALSO_UNITS and (counted or word in ("Ca", "im"))):
        return True
    if lower in BEFORE_NUMBERS and following[:1].isdigit():
        return True
    if len(word) == 1:  # an initial or a genus, but not a unit as in "for 2 h."
        unit = word.islower() and (counted or before == "/") and following[:1].isupper()
        return word.isalpha() and word.upper() != lower and following not in OPENERS and not unit
    if lower in SHORTENED and not acronym:
        return bracket or not following[:1].isupper()
    dotted = "." in word and all(len(part) < 3 and part.isalpha() for part in word.split("."))
    return (dotted or (lower in BEFORE_NAMES and not acronym)) and following not in OPENERS


def line_ends(text: str) -> list[int]:
    """Every line ends a sentence, except the full lines of a text that was wrapped to a width."""
    lines = [(line.end(), line[0].strip()) for line in LINE.finditer(text)]
    widths = sorted(len(line) for _, line in lines if line)
    width = widths[len(widths) * 9 // 10] if len(widths) > 1 else 0
    if not NARROWEST_WRAP <= width <= WIDEST_WRAP:
        return [end for end, _ in lines]
    followed = [(end, line, after) for (end, line), (_, after) in pairwise(lines) if line and after]
    full = {end for end, line, after in followed if len(line) + len(after.partition(" ")[0][:15]) > 0.8 * width}
    unfinished = [(end in full, after) for end, line, after in followed if not ENDS_IN_STOP.search(line[-5:])]
    running_on = [after for is_full, after in unfinished if is_full]
    in_lower_case = sum(after[0].islower() for after in running_on)
    # Narrow lines, and those with no lower case to show that they run on, may be a list, unless stops end the others.
    is_prose = any(ENDS_IN_STOP.search(line[-5:]) for _, line in lines) and len(running_on) >= 0.8 * len(unfinished)
    caseless = sum(after.lower() == after.upper() or after.isupper() for after in running_on)
    signs = in_lower_case + caseless if is_prose else in_lower_case * (width >= USUAL_WRAP)
    wrapped = 2 * len(full) >= len(followed) and 4 * signs >= len(full)
    return [end for end, _ in lines if not (wrapped and end in full)]


def into_sentences(tokens: Ints, stops: Stops, dots_stay: bool) -> tuple[Ints, Ints]:
    """The tokens, and the first token of each sentence followed by their number. `dots_stay` on abbreviations."""
    if stops.abbreviations and dots_stay:
        dots = tokens[:, 0].searchsorted(stops.abbreviations).clip(max=len(tokens) - 1)
        dots = dots[tokens[dots, 0] == stops.abbreviations]
        tokens[dots - 1, 1] = tokens[dots, 1]
        tokens = np.delete(tokens, dots, axis=0)
    firsts = tokens[:, 0].searchsorted(stops.ends).tolist() if stops.ends else []
    return tokens, no_longer_than(LONGEST_SENTENCE, [0, len(tokens), *firsts])


def no_longer_than(words: int, offsets: list[int]) -> Ints:
    """The offsets of sentences in order, each once, with more wherever a sentence would be too long."""
    offsets = sorted(set(offsets))
    if offsets[-1] <= words:
        return np.array(offsets)
    return np.array([*(first for start, end in pairwise(offsets) for first in range(start, end, words)), offsets[-1]])
