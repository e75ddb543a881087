"""spaCy's tokenisers."""

import numpy as np

from alframe import Splitter, missing_extra
from alframe.arrays import Ints


class SpacyTokens:
    """The words of spaCy's tokeniser for a language, as in spacy:de. It needs the extra `spacy`, but no model."""

    def __init__(self, language: str = "xx") -> None:
        try:
            import spacy
        except ImportError:
            raise missing_extra("The splitter 'spacy'", "spacy") from None
        # spaCy imports the module of that name, and the name may come from a model file.
        if not (language.isalpha() and len(language) <= 3):
            raise ValueError(f"{language!r} is not a language's code, such as de")
        try:
            self._tokenizer, self._rules = spacy.blank(language).tokenizer, Splitter()
        except ImportError as error:
            if "E048" in str(error):
                raise ValueError(f"spaCy has no language {language!r}. Give a code such as de, or xx for any") from None
            raise

    def split(self, text: str) -> tuple[Ints, Ints]:
        """Sentences end where they do by default, unless spaCy takes the stop for part of an abbreviation."""
        words = [word for word in self._tokenizer(text) if not word.is_space]
        tokens = np.array([(word.idx, word.idx + len(word)) for word in words], np.int64).reshape(-1, 2)
        usual, sentences = self._rules.split(text)
        ends = usual[sentences[1:-1] - 1, 1]
        firsts = [
            first
            for first, end in zip(tokens[:, 0].searchsorted(ends).tolist(), ends.tolist(), strict=True)
            if text[end] in "\r\n" or not _is_abbreviation(words[first - 1].text)
        ]
        return tokens, np.array(sorted({0, *firsts, len(tokens)}))


def _is_abbreviation(word: str) -> bool:
    return word.endswith(".") and word[:-1].isalpha() and len(word) > 2
