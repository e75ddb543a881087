"""What stands, as a Loop is taught it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from alframe.arrays import Bools, Ints
from alframe.framework.interfaces import Task
from alframe.project.resolver.standing import SETTLED, UNKNOWN, Standing
from alframe.tags.nesting import split_layers
from alframe.text.ranges import Range
from alframe.text.spans import Span, Spans

Taught = tuple[int, int, list[Span], frozenset[str] | None]  # the arguments of `Loop.teach` after the sentence


def lessons(standing: Standing, sentence: int, tokens: slice, task: Task) -> Iterator[Taught]:
    """Each run of a sentence's tokens that is known for the same labels. Disputed places are not known."""
    codes, spans = standing.codes[tokens], learnable(standing.spans.get(sentence, ()), task)
    for start, end in runs(codes):
        if (code := codes[start]) != UNKNOWN:
            inside = [span for span in spans if start <= span[0] < end]
            yield start, end, inside, None if code == SETTLED else standing.label_sets[code]


def learnable(spans: Sequence[Span], task: Task) -> list[Span]:
    """A flat task learns the longest of overlapping spans. The project keeps them all."""
    kept = [span for span in spans if task.spans or span[1] - span[0] == 1]
    if task.nested or all(one[1] <= other[0] for one, other in pairwise(kept)):
        return kept
    return split_layers(Spans.of(kept))[0].triples()


def runs(values: Ints | Bools) -> list[Range]:
    """The start and end of each run of equal values."""
    edges = (np.flatnonzero(values[1:] != values[:-1]) + 1).tolist()
    return list(pairwise([0, *edges, len(values)])) if len(values) else []
