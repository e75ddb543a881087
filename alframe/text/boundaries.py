"""Boundaries learned from labels: where words are cut, and which ends of sentences are false.

A place has a key that is its own, and some that it shares with places like it. Its own key is always kept, so that each
taught span can be predicted. A shared key is kept if the labels bear it out often enough. Cutting or joining too much
does little harm, since the tagger still decides where spans lie.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

Keys = Sequence[str]  # the place's own key comes first
LONGEST_AFFIX = 12
REACH = 40  # characters that are looked at on each side of a place
LAST_WORD = re.compile(r"(\W*)(\w*)")  # of reversed text
FIRST_WORD = re.compile(r"\w+|.?")
# A shared key is kept at this share of its places, or at the lower one if it has several examples.
USUAL_SHARE, LEAST_SHARE, SEVERAL = 0.25, 0.03, 3
BROAD, MOST_SHARE = ("line", "before", "kinds A|a"), 0.6  # these have so many places that they need more


def keys_in_word(word: str, at: int) -> Keys:
    """The keys of a cut before `word[at]`: both parts, the part on either side, and the kinds of its neighbours."""
    head, tail = word[max(at - REACH, 0) : at].lower(), word[at : at + REACH].lower()
    head = head.replace("’", "'")
    left, right = _kind(word[at - 1]), _kind(word[at])
    keys = [f"word {head}|{tail}"]
    if at <= LONGEST_AFFIX:
        keys.append(f"prefix {head}|{right}")
    if len(word) - at <= LONGEST_AFFIX:
        keys.append(f"suffix {_kind(word[0])}|{tail}")
    if left != right:
        keys.append(f"kinds {left}|{right}")
    return keys


def keys_at_stop(text: str, end: int, start: int) -> Keys:
    """The keys of the gap between a sentence that ends at `end` and one that starts at `start`."""
    marks, word = next(LAST_WORD.finditer(text[max(end - REACH, 0) : end][::-1].lower())).groups()
    marks, lines = "".join(marks.split()), min(text.count("\n", end, start), 2)
    following = next(FIRST_WORD.finditer(text, start, start + REACH))[0].lower()
    # Whether a line ends after a stop says nothing, but a blank line does.
    gap = f"{marks[::-1]} {lines // 2 if marks else lines}"
    before = f"{word[::-1]}{gap}"
    keys = [f"gap {before}|{following}", f"after {before}", f"before {gap}|{following}"]
    return keys if marks or lines != 1 else [*keys, "line"]


def cuts_in(word: str, kept: frozenset[str]) -> list[int]:
    return [at for at in range(1, len(word)) if not kept.isdisjoint(keys_in_word(word, at))]


def learn(taught: Iterable[Keys], places: Iterable[Keys]) -> frozenset[str]:
    """The keys to keep, given the places that the labels moved and all labelled places, those among them."""
    moved = {keys[0]: keys[1:] for keys in taught}
    hits = Counter(key for keys in moved.values() for key in keys)
    distinct = {(keys[0], key) for keys in places for key in keys[1:] if key in hits} if hits else ()
    totals = Counter(key for _, key in distinct)
    shared = [key for key, count in hits.items() if count >= _share_needed(key, count) * (totals[key] + 1)]
    return frozenset([*moved, *shared])


def _share_needed(key: str, examples: int) -> float:
    return MOST_SHARE if key.startswith(BROAD) else LEAST_SHARE if examples >= SEVERAL else USUAL_SHARE


def _kind(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "0" if character.isdigit() else character.replace("’", "'")
