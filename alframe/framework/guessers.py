"""The plugin kind "guesser": a source of cheap labels that may be wrong."""

from typing import Protocol, runtime_checkable

from alframe.errors import blame, require
from alframe.text.corpus import Corpus
from alframe.text.guesses import Guesses


@runtime_checkable
class Guesser(Protocol):
    """Guesses labels. `alframe guess` fills in any of these options that it has:

    - `labels`: each of the project's labels, with its definition;
    - `examples`: some labelled Documents of one sentence;
    - `task`, `registry`: the project's;
    - `replies`: the path of a file in which to keep what was paid for.

    It may also offer:

    - `name`: what its source is called;
    - `labels`: those that it can give, so that one with none of the project's is refused before it runs;
    - `plan(corpora)`: a sentence on what it would send or spend, which the user must agree to first;
    - `paid_for(corpus)`: for each sentence, whether it was asked about before, and so counts towards the budget;
    - `notes`: a `Notes` of what it left out, which is shown at the end.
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
