"""Finding words and phrases, however they are split or spelled: see `name_key`. But "ASA" is not "as a"."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

from alframe.arrays import Ints
from alframe.text.corpus import Corpus
from alframe.text.names import ALIKE, name_key

MARKS = "-.,"  # that a name may have or lack
_LETTER = r"[^\W\d_\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff]"  # of a script that puts spaces between words
_BETWEEN_WORDS = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")


def folded(text: str) -> str:
    return name_key(text).replace(" ", "")


class Sieve:
    """Finds the texts that have a phrase without splitting them. It lets through a few that `Search` does not."""

    def __init__(self, query: str) -> None:
        query = query.strip()
        phrase = _bare(query.removesuffix("*"))
        parts = re.findall(rf"{_LETTER}+|\d+|\w", phrase) or list("".join(phrase.split()))
        self._longest = max(parts, key=len, default="")
        ending = "" if query.endswith("*") else _BETWEEN_WORDS
        self._pattern = re.compile(_BETWEEN_WORDS + r"\W*".join(map(re.escape, parts)) + ending)

    def first(self, text: str) -> int | None:
        """About where the text first has it."""
        text = _bare(text)
        found = self._pattern.search(text) if self._longest and self._longest in text else None
        return found.start() if found else None

    def among(self, texts: Iterable[tuple[int, bytes]]) -> Ints:
        """The numbers of those that have it."""
        found = (number for number, text in texts if self.first(text.decode(errors="replace")) is not None)
        return np.sort(np.fromiter(found, np.int64))


def _bare(text: str) -> str:
    return text.lower() if text.isascii() else _unaccented(text.casefold())


def _unaccented(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


class Search:
    def __init__(self, pool: Corpus) -> None:
        self.pool = pool
        self._forms: dict[str, int] = {}
        numbers = [self._forms.setdefault(folded(word), len(self._forms)) for word in pool.vocabulary]
        self.words: Ints = np.array(numbers, np.int32)[pool.words]  # the same number for each spelling of a word
        self._is_plain = np.array([word.isalpha() for word in pool.vocabulary], bool)
        self._is_mark = np.array([form in tuple(MARKS) for form in self._forms], bool)

    def find(self, query: str, exact: bool = False) -> tuple[Ints, Ints]:
        """The starts and ends of a phrase in the flat token array. With a final *, its last word may go on.

        Case is ignored, unless it must be `exact`.
        """
        phrase = query.strip().removesuffix("*")
        is_open, key = phrase != query.strip(), name_key(phrase)
        has_mark = is_open and phrase.endswith(tuple(MARKS))  # as in IL-*
        starts, ends = self._letters(folded(phrase.rstrip(MARKS) if is_open else phrase), is_open)

        @cache
        def is_hit(text: str) -> bool:
            if exact and not _alphanumeric(text).startswith(_alphanumeric(phrase)):
                return False
            if not is_open:
                return name_key(text) == key
            return _squeezed(text).startswith(_squeezed(phrase)) if has_mark else name_key(text).startswith(key)

        kept = (ends - starts == 1) & self._is_plain[self.pool.words[starts]] & (phrase.isalpha() and not exact)
        for hit in np.flatnonzero(~kept).tolist():
            kept[hit] = is_hit(self._text(starts[hit], ends[hit], beyond=2 * has_mark))
        return starts[kept], ends[kept]

    def _text(self, start: int, end: int, beyond: int) -> str:
        pool = self.pool
        number = int(pool.document_offsets.searchsorted(pool.sentence_of[start], "right")) - 1
        document, origin = pool.documents[number], pool.sentence_offsets[pool.document_offsets[number]]
        tokens = np.asarray(document.tokens)
        return document.text[tokens[start - origin, 0] : tokens[end - 1 - origin, 1] + beyond]

    def _letters(self, phrase: str, is_open: bool) -> tuple[Ints, Ints]:
        """The runs of tokens with these letters, whatever their case and the spaces and marks between them."""
        found = [np.empty((2, 0), np.int64)]
        # For each number of characters matched, the starts and ends of the runs of tokens that match them.
        partial: dict[int, list[Ints]] = {}
        for matched in range(len(phrase)):
            if matched and matched not in partial:
                continue
            steps = self._steps(phrase[matched:], is_open)
            if matched:
                starts, ends = self._going_on(np.hstack(partial[matched]))
            else:
                starts = ends = np.flatnonzero(steps[self.words])
            taken = steps[self.words[ends]]
            for step in np.unique(taken[taken > 0]).tolist():
                runs = np.stack([starts[taken == step], ends[taken == step] + 1])
                (found if matched + step == len(phrase) else partial.setdefault(matched + step, [])).append(runs)
        starts, ends = np.hstack(found)
        starts, firsts = np.unique(starts, return_index=True)
        return starts, ends[firsts]

    def _going_on(self, runs: Ints, depth: int = 2) -> Ints:
        """Those that their sentence has a word after, and the same with up to so many marks that follow them."""
        runs = runs[:, runs[1] < self.pool.sentence_offsets[self.pool.sentence_of[runs[0]] + 1]]
        longer = runs[:, self._is_mark[self.words[runs[1]]]] + np.array([[0], [1]])
        return np.hstack([runs, self._going_on(longer, depth - 1)]) if depth else runs

    def _steps(self, rest: str, is_open: bool) -> Ints:
        """For each form, how many characters of `rest` it matches, if it can come next."""
        steps = np.zeros(len(self._forms), np.int32)
        for length in range(1, len(rest) + 1):
            if rest[:length] in self._forms:
                steps[self._forms[rest[:length]]] = length
        if is_open:
            steps[[form.startswith(rest) for form in self._forms]] = len(rest)
        return steps


def _alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, _unaccented(text)))


def _squeezed(text: str) -> str:
    return "".join(text.translate(ALIKE).casefold().split())
