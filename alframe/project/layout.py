"""Between the characters of a document, in which the log counts, and the pool's sentences and tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alframe.arrays import Ints, offsets_of
from alframe.text.documents import Document
from alframe.text.ranges import Range

REMEMBERED = 64  # documents


class _Bounds(NamedTuple):
    starts: list[int]  # of each token
    ends: list[int]
    cuts: list[int]  # 0, where each sentence but the first starts, and the length of the text


class Layout:
    """Sentences count through the whole pool. Tokens count within their sentence, unless they are called flat.

    `documents` go by their numbers. The pool has those with these `numbers`, in this order: by default, all.
    """

    def __init__(self, documents: Sequence[Document], numbers: Ints | None = None) -> None:
        self.documents = documents
        self.numbers: Ints = np.arange(len(documents)) if numbers is None else numbers
        self._places = {number: place for place, number in enumerate(self.numbers.tolist())}
        lengths = [np.diff(_split(documents[number])[1]) for number in self._places]
        self._document_offsets: list[int] = offsets_of(list(map(len, lengths))).tolist()
        self._sentence_offsets: list[int] = offsets_of(np.concatenate([np.empty(0, np.int64), *lengths])).tolist()
        self._recent: dict[int, _Bounds] = {}

    def __contains__(self, document: int) -> bool:
        return document in self._places

    @property
    def size(self) -> tuple[int, int]:
        """The numbers of sentences and of tokens."""
        return self._document_offsets[-1], self._sentence_offsets[-1]

    def by_number(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a value for each of the pool's documents to one for every document: 0 for the others."""
        spread = np.zeros(len(self.documents), values.dtype)
        spread[self.numbers] = values
        return spread

    def document_of(self, sentence: int) -> int:
        return int(self.numbers[bisect_right(self._document_offsets, sentence) - 1])

    def place_of(self, document: int) -> int:
        """Among the pool's documents. Only a small project has them in the order of their numbers."""
        return self._places[document]

    def sentences(self, document: int) -> range:
        """None, if it is not in the pool."""
        place = self._places.get(document)
        return range(0) if place is None else range(self._document_offsets[place], self._document_offsets[place + 1])

    def positions(self, sentence: int) -> slice:
        """A sentence's flat tokens."""
        return slice(self._sentence_offsets[sentence], self._sentence_offsets[sentence + 1])

    def tokens(self, sentence: int) -> list[Range]:
        bounds, first, last = self._locate(sentence)
        return list(zip(bounds.starts[first:last], bounds.ends[first:last], strict=True))

    def characters(self, sentence: int, start: int, end: int) -> Range:
        bounds, first, _ = self._locate(sentence)
        return bounds.starts[first + start], bounds.ends[first + end - 1]

    def extent(self, sentence: int) -> Range:
        """From a sentence's first word to its last."""
        bounds, first, last = self._locate(sentence)
        return bounds.starts[first], bounds.ends[last - 1]

    def share(self, sentence: int) -> Range:
        """A sentence with the white space after it. The shares of a document's sentences make up all its text."""
        document = self.document_of(sentence)
        cuts, place = self._bounds(document).cuts, sentence - self.sentences(document).start
        return cuts[place], cuts[place + 1]

    def touching(self, document: int, start: int, end: int) -> range:
        """The sentences whose share has some of these characters."""
        cuts = self._bounds(document).cuts
        return self.sentences(document)[max(bisect_right(cuts, start) - 1, 0) : bisect_left(cuts, end)]

    def within(self, sentence: int, start: int, end: int) -> Range:
        """The tokens of a sentence that have some of these characters."""
        bounds, first, last = self._locate(sentence)
        low, high = bisect_right(bounds.ends, start, first, last), bisect_left(bounds.starts, end, first, last)
        return low - first, high - first

    def inside(self, sentence: int, start: int, end: int) -> Range:
        """The tokens of a sentence that lie wholly in these characters."""
        bounds, first, last = self._locate(sentence)
        low, high = bisect_left(bounds.starts, start, first, last), bisect_right(bounds.ends, end, first, last)
        return low - first, max(low, high) - first

    def flat(self, document: int, start: int, end: int) -> Range:
        """The flat tokens that have some of these characters."""
        bounds, origin = self._bounds(document), self._origin(document)
        return origin + bisect_right(bounds.ends, start), origin + bisect_left(bounds.starts, end)

    def _origin(self, document: int) -> int:
        return self._sentence_offsets[self.sentences(document).start]

    def _locate(self, sentence: int) -> tuple[_Bounds, int, int]:
        document = self.document_of(sentence)
        origin, offsets = self._origin(document), self._sentence_offsets
        return self._bounds(document), offsets[sentence] - origin, offsets[sentence + 1] - origin

    def _bounds(self, number: int) -> _Bounds:
        """As lists, which are far quicker than arrays for one look-up at a time."""
        if (bounds := self._recent.get(number)) is None:
            if len(self._recent) >= REMEMBERED:
                self._recent = {}
            document = self.documents[number]
            tokens, sentences = _split(document)
            starts, ends = tokens.T.tolist()
            cuts = [0, *(starts[first] for first in sentences[1:-1].tolist()), len(document.text)]
            bounds = self._recent[number] = _Bounds(starts, ends, cuts)
        return bounds


def _split(document: Document) -> tuple[Ints, Ints]:
    assert document.tokens is not None and document.sentences is not None
    return document.tokens, document.sentences
