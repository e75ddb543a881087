"""The plugin kind "guesser": a source of cheap labels that may be wrong."""

from typing import Protocol, runtime_checkable

from alframe.errors import blame, require
from alframe.text.corpus import Corpus
from alframe.text.guesses import Guesses


@runtime_checkable
class Guesser(Protocol):
    """`alframe guess` gives it the project's `labels` (each name with its definition) and some `examples` (labelled
    Documents of one sentence), if it has options of these names.
    """

    def guess(self, corpus: Corpus) -> Guesses:
        """Its spans in any corpus. `Guesses.from_tokens` and `Guesses.from_characters` make the result."""


def guesses_of(guesser: Guesser, name: str, corpus: Corpus) -> Guesses:
    """The guesser's result, held to its contract."""
    with blame("guesser", name):
        guesses = guesser.guess(corpus)
    require(fits(guesses, corpus), "guesser", name, "did not give Guesses that fit the corpus's sentences")
    return guesses


def fits(guesses: object, corpus: Corpus) -> bool:
    if not isinstance(guesses, Guesses) or guesses.seen.shape != corpus.words.shape:
        return False
    starts, ends = guesses.spans.starts, guesses.spans.ends
    if not ((starts >= 0) & (starts < ends) & (ends <= len(corpus.words))).all():
        return False
    return bool((corpus.sentence_of[starts] == corpus.sentence_of[ends - 1]).all())
