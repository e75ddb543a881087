"""Messages that the commands share with the screen, where nobody can type a command.

Advice about a command or an option stands in brackets, or in a sentence of its own. The screen leaves it out, and
where it names an option of reading, offers that choice instead.
"""

import re
from collections.abc import Iterable

OPTION = r"(?<![\w/.-])--[a-z]{2,}(?:-[a-z]+)*"
TYPED = re.compile(rf"{OPTION}|`alframe [a-z]|`ocrmypdf|pip install")
BRACKETS = re.compile(r" \([^()]*\)")
SENTENCE_GAP = re.compile(r"(?<=[.?]) (?=[A-Z`])")


def for_screen(message: str) -> str:
    without_brackets = BRACKETS.sub(lambda found: "" if TYPED.search(found[0]) else found[0], message)
    return " ".join(sentence for sentence in SENTENCE_GAP.split(without_brackets) if not TYPED.search(sentence))


def lines_for_screen(lines: Iterable[str]) -> list[str]:
    return list(filter(None, map(for_screen, lines)))


def options_in(message: str) -> list[str]:
    return re.findall(OPTION, message)
