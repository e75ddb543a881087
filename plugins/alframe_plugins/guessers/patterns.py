"""Regular expressions, with a time limit."""

import time
from collections.abc import Iterable, Mapping

from alframe import AlframeError, Corpus, Guesses, Span, compile_pattern
from alframe.arrays import Arrays, pack_strings, unpack_strings
from alframe.limits import PATTERN_SECONDS

PART = "span"  # the name of the group that is the span, in a pattern that also matches what lies around it


class Patterns:
    """The matches of regular expressions that start and end where words do.

    `patterns` has one expression, or a list of them, for each label.
    """

    def __init__(self, patterns: Mapping[str, str | Iterable[str]] | None = None) -> None:
        self._patterns = [
            (label, compile_pattern(pattern))
            for label, own in (patterns or {}).items()
            for pattern in (own if isinstance(own, Iterable) and not isinstance(own, str) else [own])
        ]

    def guess(self, corpus: Corpus) -> Guesses:
        texts = [document.text for document in corpus.documents]
        found: list[list[Span]] = [[] for _ in texts]
        allowed = PATTERN_SECONDS * (1 + sum(map(len, texts)) / 1e6)
        for label, pattern in self._patterns:
            group, deadline = pattern.groupindex.get(PART, 0), time.process_time() + allowed
            try:
                for text, spans in zip(texts, found, strict=True):
                    matches = pattern.finditer(text, timeout=max(deadline - time.process_time(), 1e-3))
                    spans += [(match.start(group), match.end(group), label) for match in matches if match[group]]
            except TimeoutError:
                raise AlframeError(
                    f"The pattern {pattern.pattern!r:.60} for {label!r} took over {allowed:.0f} seconds, which is the "
                    "limit for this much text. Simplify it: a repeat within a repeat, as in (a+)+, is the usual cause."
                ) from None
        return Guesses.from_characters(corpus, found, widen=False)

    def save(self) -> Arrays:
        labels, patterns = [own[0] for own in self._patterns], [own[1].pattern for own in self._patterns]
        return {"labels": pack_strings(labels), "patterns": pack_strings(patterns)}

    def restore(self, arrays: Arrays) -> None:
        patterns = map(compile_pattern, unpack_strings(arrays["patterns"]))
        self._patterns = list(zip(unpack_strings(arrays["labels"]), patterns, strict=True))
