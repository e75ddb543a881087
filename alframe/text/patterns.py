"""Users' regular expressions."""

from functools import lru_cache
from typing import Any

from alframe.errors import AlframeError
from alframe.limits import MAX_PATTERN_CHARACTERS, MAX_PATTERN_REPEATS


def compile_pattern(pattern: str) -> Any:
    """The pattern as the `regex` library compiles it, whose searches take a time limit."""
    if not isinstance(pattern, str) or not 0 < len(pattern) <= MAX_PATTERN_CHARACTERS:
        raise AlframeError(
            f"{pattern!r:.60} is not a pattern. Give a string of 1 to {MAX_PATTERN_CHARACTERS:,} characters."
        )
    return _compiled(pattern)


@lru_cache(256)
def _compiled(pattern: str) -> Any:
    import regex

    # Compiling unrolls repeats such as {1000}, and has no time limit. Those of groups may nest, and then multiply.
    unrolled = 1
    for group, count in regex.findall(r"(\)?)\s*\{(\d+)(?:,\d*)?\}", pattern):
        unrolled = unrolled * max(int(count[:20]), 1) if group else unrolled + int(count[:20])
    if unrolled > MAX_PATTERN_REPEATS:
        raise AlframeError(
            f"The pattern {pattern!r:.60} is over the limit of {MAX_PATTERN_REPEATS:,} counted repeats. Use + or *."
        )
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise AlframeError(f"The pattern {pattern!r:.60} is not a regular expression: {error}. Correct it.") from None
