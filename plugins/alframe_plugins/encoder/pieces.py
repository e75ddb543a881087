"""From words to a tokenizer's pieces, in the same way for every runtime."""

import unicodedata
from collections.abc import Callable

PIECES_A_WORD = 24  # a longer word, such as an address, is known by its two ends
SPACE = "▁"  # SentencePiece's mark for the start of a word


def word_pieces(
    words: list[str], tokenize: Callable[[list[str]], list[list[int]]], space: int | None, unknown: int
) -> list[list[int]]:
    """The pieces of each word: at least one, even for a word that the tokenizer drops."""
    if not words:
        return []
    found = tokenize([" " + word[:500].encode(errors="replace").decode() for word in words])
    for word, pieces in zip(words, found, strict=True):
        if len(pieces) > 1 and pieces[0] == space and _is_unspaced(word[0]):
            del pieces[0]
        del pieces[PIECES_A_WORD // 2 : -PIECES_A_WORD // 2]
    return [pieces or [unknown] for pieces in found]


def _is_unspaced(letter: str) -> bool:
    """Whether running text has no space before this letter, so that a piece for the space would be out of place."""
    return unicodedata.east_asian_width(letter) in "WF" or letter in ".,;:!?)"
