"""Regular expressions, with a time limit."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from alframe import AlframeError, Corpus, Document, Guesses, Span, compile_pattern
from alframe.arrays import Arrays, pack_strings, unpack_strings
from alframe.limits import PATTERN_SECONDS

PART = "span"  # the name of the group that is the span, in a pattern that also matches what lies around it
SPACES = re.compile("[\u00a0\u2000-\u200a\u202f]")  # which look like the one that people type in a pattern


class Patterns:
    """The matches of regular expressions that start and end where words do.

    `patterns` has one expression, or a list of them, for each label.
    """

    def __init__(self, patterns: Mapping[str, str | Iterable[str]] | None = None) -> None:
        self._patterns = [
            (label, compile_pattern(pattern))
            for label, given in (patterns or {}).items()
            for pattern in (given if isinstance(given, Iterable) and not isinstance(given, str) else [given])
        ]

    def guess(self, corpus: Corpus) -> Guesses:
        """A `span` that is part of a word takes all of it, unless the corpus has the `cuts`."""
        return Guesses.from_characters(corpus, self._found(corpus, self._patterns))

    def cuts(self, corpus: Corpus) -> Iterator[tuple[int, int]]:
        """The document and offset of each edge of a match that may lie within a word."""
        found = self._found(corpus, [pair for pair in self._patterns if PART in pair[1].groupindex])
        return ((number, edge) for number, spans in enumerate(found) for span in spans for edge in span[:2])

    def _found(self, corpus: Corpus, patterns: list[tuple[str, Any]]) -> list[list[Span]]:
        documents = corpus.documents if patterns else []
        found: list[list[Span]] = [[] for _ in corpus.documents]
        allowed = PATTERN_SECONDS * (1 + sum(len(document.text) for document in documents) / 1e6)
        forms = [dict.fromkeys([one.text, SPACES.sub(" ", one.text)]) for one in documents]
        for label, pattern in patterns:
            group, deadline = pattern.groupindex.get(PART, 0), time.process_time() + allowed
            try:
                for document, texts, spans in zip(documents, forms, found, strict=True):
                    left = max(deadline - time.process_time(), 1e-3)
                    matches = (match for text in texts for match in pattern.finditer(text, timeout=left))
                    spans += [(m.start(group), m.end(group), label) for m in matches if _fits(m, group, document)]
            except TimeoutError:
                raise AlframeError(
                    f"The pattern {pattern.pattern!r:.60} for {label!r} took over {allowed:.0f} seconds, which is the "
                    "limit for this much text. Simplify it: a repeat within a repeat, as in (a+)+, is the usual cause."
                ) from None
        return found

    def save(self) -> Arrays:
        labels, patterns = [label for label, _ in self._patterns], [one.pattern for _, one in self._patterns]
        return {"labels": pack_strings(labels), "patterns": pack_strings(patterns)}

    def restore(self, arrays: Arrays) -> None:
        patterns = map(compile_pattern, unpack_strings(arrays["patterns"]))
        self._patterns = list(zip(unpack_strings(arrays["labels"]), patterns, strict=True))


def _fits(match: Any, group: int, document: Document) -> bool:
    """A span may start or end within a word only where the pattern says what comes before or after it."""
    edges = np.asarray(document.tokens).ravel()  # starts and ends in turn, so an odd place lies after a start
    outer = (edge for edge in match.span(group) if edge in match.span())
    return bool(match[group]) and not any((at := edges.searchsorted(edge)) % 2 and edge < edges[at] for edge in outer)
