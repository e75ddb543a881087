"""Checks what a caller gives the loop, so that a refused call changes nothing."""

import operator
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from alframe.arrays import Ints
from alframe.errors import AlframeError
from alframe.tags.schemes import Scheme, check_known
from alframe.text.corpus import Corpus
from alframe.text.facts import Fact
from alframe.text.spans import Span, Spans


def flat_range(corpus: Corpus, sentence: int, start: int, end: int) -> tuple[int, int]:
    """A range of a sentence, as positions in the flat token array."""
    sentence, start, end = _integers(sentence, start, end)
    if not 0 <= sentence < len(corpus):
        raise AlframeError(f"There is no sentence {sentence}. Give a number from 0 to {len(corpus) - 1}.")
    origin, limit = corpus.sentence_offsets[sentence : sentence + 2].tolist()
    if not 0 <= start < end <= limit - origin:
        raise AlframeError(
            f"The range {start}-{end} is empty or not within sentence {sentence}. "
            f"Give 0 <= start < end <= {limit - origin}."
        )
    return origin + start, origin + end


def sentence_numbers(corpus: Corpus, sentences: Sequence[int] | Ints) -> Ints:
    numbers = np.asarray(sentences, np.int64)
    if ((numbers < 0) | (numbers >= len(corpus))).any():
        raise AlframeError(f"`sentences` goes past the pool. Give numbers from 0 to {len(corpus) - 1}.")
    return numbers


def flat_spans(
    spans: Iterable[Sequence[object]], start: int, end: int, origin: int, scheme: Scheme, nested: bool
) -> Spans:
    """The spans of an answer about `start` to `end`, in a sentence whose first token is at `origin`."""
    triples = sorted(_triple(span, scheme) for span in spans)
    for first, last, _ in triples:
        if not start <= first < last <= end:
            raise AlframeError(
                f"The span {first}-{last} is empty or not within the range {start}-{end}. "
                "Widen the range, and count both from the start of the sentence."
            )
        if last - first > 1 and not scheme.has_outside:
            raise AlframeError(f"The span {first}-{last} is too long for this task. Give each token its own span.")
    for one, other in pairwise(triples):
        if other[0] < one[1] and not nested:
            raise AlframeError(
                f"The spans {one[0]}-{one[1]} and {other[0]}-{other[1]} overlap. Keep one, or use the task 'nested'."
            )
    rows = [
        (origin + first, origin + last, scheme.labels.index(label)) for first, last, label in dict.fromkeys(triples)
    ]
    starts, ends, types = np.array(rows, np.int64).reshape(-1, 3).T
    return Spans(starts, ends, types, scheme.labels)


def checked_facts(corpus: Corpus, sentence: int, facts: Iterable[Fact], labels: Sequence[str]) -> list[Fact]:
    facts = list(facts)
    for fact in facts:
        if not isinstance(fact, Fact):
            raise AlframeError(f"{fact!r:.40} is not a Fact. Give one as in Fact('negation', (span,), 'negated').")
        for start, end, label in fact.spans:
            flat_range(corpus, sentence, start, end)
            check_known([label], labels)
    return [fact._replace(spans=tuple(map(tuple, fact.spans))) for fact in facts]  # type: ignore[arg-type]


def _triple(span: Sequence[object], scheme: Scheme) -> Span:
    if not isinstance(span, Sequence) or len(span) != 3 or not isinstance(label := span[2], str):
        raise AlframeError(f"{span!r} is not a span. Give a list of (start, end, label), as in [(3, 5, 'protein')].")
    check_known([label], scheme.labels)
    start, end = _integers(span[0], span[1])
    return start, end, label


def _integers(*values: object) -> list[int]:
    try:
        return [operator.index(value) for value in values]  # type: ignore[arg-type]
    except TypeError:
        raise AlframeError(f"{values!r} are not all positions. Give whole numbers that count tokens.") from None
