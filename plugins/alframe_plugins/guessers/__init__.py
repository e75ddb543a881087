"""Sources of guesses."""

from alframe import Register, hookimpl
from alframe_plugins.guessers.patterns import Patterns
from alframe_plugins.guessers.word_lists import WordLists


@hookimpl
def alframe_register(register: Register) -> None:
    register("guesser", "words", WordLists)
    register("guesser", "patterns", Patterns)
