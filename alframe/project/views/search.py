"""Finding words and phrases. A phrase matches however the text was split, but "ASA" is not "as a"."""

import re
from collections.abc import Iterable

import numpy as np

from alframe.arrays import Ints
from alframe.text.corpus import Corpus

_LETTER = r"[^\W_\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff]"  # or digit, of a script that puts spaces between words
_IDLE_SPACE = re.compile(rf"(?<!{_LETTER}) | (?!{_LETTER})")
_BETWEEN_WORDS = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"


def folded(text: str) -> str:
    return "".join(text.casefold().split())


def _spelled(text: str) -> str:
    """With only the spaces that divide two words."""
    return _IDLE_SPACE.sub("", " ".join(text.split()))


class Sieve:
    """Finds the texts that have a phrase without splitting them. It lets through a few that `Search` does not."""

    def __init__(self, query: str) -> None:
        phrase = _spelled(query.strip().removesuffix("*")).casefold()
        parts = re.findall(rf"{_LETTER}+|\S", phrase)
        self._longest = max(parts, key=len, default="")
        ending = "" if query.strip().endswith("*") else _BETWEEN_WORDS
        self._pattern = re.compile(_BETWEEN_WORDS + r"\s*".join(map(re.escape, parts)) + ending)

    def first(self, text: str) -> int | None:
        """About where the text first has it."""
        text = text.casefold()
        found = self._pattern.search(text) if self._longest and self._longest in text else None
        return found.start() if found else None

    def among(self, texts: Iterable[tuple[int, bytes]]) -> Ints:
        """The numbers of those that have it."""
        found = (number for number, text in texts if self.first(text.decode(errors="replace")) is not None)
        return np.sort(np.fromiter(found, np.int64))


class Search:
    def __init__(self, pool: Corpus) -> None:
        self.pool = pool
        self._forms: dict[str, int] = {}
        numbers = [self._forms.setdefault(folded(word), len(self._forms)) for word in pool.vocabulary]
        self.words: Ints = np.array(numbers, np.int32)[pool.words]  # the same number for each casing of a word

    def find(self, query: str, exact: bool = False) -> tuple[Ints, Ints]:
        """The starts and ends of a phrase in the flat token array. With a final *, its last word may go on.

        Case is ignored, unless it must be `exact`.
        """
        starts, ends = self._letters(query)
        wanted, kept = _spelled(query.strip().removesuffix("*")), np.ones(len(starts), bool)
        cased = str if exact else str.casefold
        for hit in np.flatnonzero((ends - starts > 1) | (exact or " " in wanted)).tolist():
            kept[hit] = cased(_spelled(self._text(starts[hit], ends[hit]))).startswith(cased(wanted))
        return starts[kept], ends[kept]

    def _text(self, start: int, end: int) -> str:
        pool = self.pool
        number = int(pool.document_offsets.searchsorted(pool.sentence_of[start], "right")) - 1
        document, origin = pool.documents[number], pool.sentence_offsets[pool.document_offsets[number]]
        tokens = np.asarray(document.tokens)
        return document.text[tokens[start - origin, 0] : tokens[end - 1 - origin, 1]]

    def _letters(self, query: str) -> tuple[Ints, Ints]:
        """The runs of tokens with the query's letters, whatever their case and spaces."""
        phrase = folded(query).removesuffix("*")
        is_open = phrase != folded(query)
        found = [np.empty((2, 0), np.int64)]
        # For each number of characters matched, the starts and ends of the runs of tokens that match them.
        partial: dict[int, list[Ints]] = {}
        for matched in range(len(phrase)):
            if matched and matched not in partial:
                continue
            steps = self._steps(phrase[matched:], is_open)
            if matched:
                starts, ends = np.hstack(partial[matched])
                inside = ends < self.pool.sentence_offsets[self.pool.sentence_of[starts] + 1]
                starts, ends = starts[inside], ends[inside]
            else:
                starts = ends = np.flatnonzero(steps[self.words])
            taken = steps[self.words[ends]]
            for step in np.unique(taken[taken > 0]).tolist():
                runs = np.stack([starts[taken == step], ends[taken == step] + 1])
                (found if matched + step == len(phrase) else partial.setdefault(matched + step, [])).append(runs)
        starts, ends = np.hstack(found)
        return np.sort(starts), ends[starts.argsort()]

    def _steps(self, rest: str, is_open: bool) -> Ints:
        """For each form, how many characters of `rest` it matches, if it can come next."""
        steps = np.zeros(len(self._forms), np.int32)
        for length in range(1, len(rest) + 1):
            if rest[:length] in self._forms:
                steps[self._forms[rest[:length]]] = length
        if is_open:
            steps[[form.startswith(rest) for form in self._forms]] = len(rest)
        return steps
