"""The log of answers, and the labels that it adds up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alframe import Corpus, Spans
from alframe.arrays import Bools, Ints
from alframe.project.labelset import LabelSet

Marked = tuple[int, int, int]  # start and end within a sentence, and a label's id
IMPORT = "import"


class Answer(NamedTuple):
    """One entry of the log."""

    key: str  # chosen by the sender, so that a repeated request is stored once
    person: str
    kind: str  # "label", "skip" or "undo"
    source: str  # how the question came up
    sentence: int
    start: int
    end: int
    focus_start: int
    focus_end: int
    newest_label: int  # labels with a higher id were not looked for
    seen: int = 0  # the last entry of the log when the question was shown
    replaces: int | None = None  # the entry that this changes or undoes
    seconds: float = 0
    spans: Sequence[Marked] = ()
    id: int = 0
    time: str = ""


def overlap(one: Sequence[int], other: Sequence[int]) -> bool:
    """Whether two things that begin with a start and an end share a token."""
    return one[0] < other[1] and other[0] < one[1]


def runs(values: Ints | Bools) -> Sequence[tuple[int, int]]:
    """The start and end of each run of equal values."""
    return list(pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]))


class Ledger:
    """What the log says of each token now."""

    def __init__(self, pool: Corpus, labels: LabelSet, has_outside: bool) -> None:
        self._pool, self._labels, self._has_outside = pool, labels, has_outside
        self.log: list[Answer] = []
        self.spans: dict[int, list[Marked]] = {}  # for each sentence that the log mentions
        self.counts: Counter[int] = Counter()  # of spans, by label
        self.looked = np.zeros(len(pool.words), np.int32)  # for each token, the newest label looked for there
        self.skipped = np.zeros(len(pool.words), bool)
        self.answered = 0  # how many answers from the screen stand
        self.skips: dict[int, Answer] = {}  # those that stand
        self.undone: set[int | None] = set()
        self._by_sentence: dict[int, list[Answer]] = defaultdict(list)
        self._standing: dict[int, Answer] = {}

    @property
    def last(self) -> int:
        """The id of the newest entry. Ids count from 1, without gaps."""
        return len(self.log)

    @property
    def settled(self) -> Bools:
        """The tokens that are answered for every label."""
        return self.looked >= self._labels.newest

    def extend(self, answers: Sequence[Answer]) -> None:
        self.log += answers
        self.undone.update(answer.replaces for answer in answers if answer.kind == "undo")
        for answer in answers:
            self._by_sentence[answer.sentence].append(answer)
        for sentence in {answer.sentence for answer in answers}:
            self._replay(sentence)

    def standing(self) -> list[Answer]:
        """The answers and skips that were neither undone nor changed, oldest first."""
        return [self._standing[number] for number in sorted(self._standing)]

    def own(self, person: str) -> Iterator[Answer]:
        """What the person has given on the screen and not undone, newest first."""
        given = (answer for answer in reversed(self.log) if answer.person == person and answer.source != IMPORT)
        return (answer for answer in given if answer.kind != "undo" and answer.id not in self.undone)

    def tokens_of(self, sentence: int) -> slice:
        return slice(*self._pool.sentence_offsets[sentence : sentence + 2].tolist())

    def flat_spans(self, sentences: Iterable[int] | None = None) -> Spans:
        """The spans as positions in the pool, under their labels' names."""
        offsets, names = self._pool.sentence_offsets.tolist(), self._labels.name_of
        return Spans.of(
            [
                (offsets[sentence] + start, offsets[sentence] + end, names[label])
                for sentence in (self.spans if sentences is None else sentences)
                for start, end, label in self.spans.get(sentence, ())
            ]
        ).only(self._labels.names)

    def _replay(self, sentence: int) -> None:
        entries = self._by_sentence[sentence]
        alive = [answer for answer in entries if answer.kind != "undo" and answer.id not in self.undone]
        replaced = {answer.replaces for answer in alive}
        for answer in entries:
            self.answered -= bool(self._standing.pop(answer.id, None)) and _counts(answer)
            self.skips.pop(answer.id, None)
        looked, skipped = self.looked[self.tokens_of(sentence)], self.skipped[self.tokens_of(sentence)]
        looked[:] = skipped[:] = 0
        authors: dict[Marked, Answer] = {}
        # Files come first, so that adding one never overrules a person.
        for answer in sorted(alive, key=lambda answer: answer.source != IMPORT):
            if answer.id in replaced:
                continue
            self._standing[answer.id] = answer
            self.answered += _counts(answer)
            asked = slice(answer.start, answer.end)
            skipped[asked] = answer.kind == "skip"
            if answer.kind == "skip":
                self.skips[answer.id] = answer
                continue
            for span in [span for span, author in authors.items() if _overrules(answer, span, author)]:
                del authors[span]
                looked[span[0] : span[1]] = 0
            if self._has_outside:
                np.maximum(looked[asked], answer.newest_label, out=looked[asked])
            authors.update(dict.fromkeys(answer.spans, answer))
        spans = sorted((start, end, self._labels.current[label]) for start, end, label in authors)
        for start, end, _ in spans:
            looked[start:end] = self._labels.newest
        self.counts.subtract(span[2] for span in self.spans.get(sentence, ()))
        self.counts.update(span[2] for span in spans)
        self.spans[sentence] = spans


def _counts(answer: Answer) -> bool:
    return answer.kind == "label" and answer.source != IMPORT


def _overrules(answer: Answer, span: Marked, author: Answer) -> bool:
    """An earlier span gives way to a new one. It gives way to silence only if it was shown whole, and removed."""
    if not overlap(span, (answer.start, answer.end)):
        return False
    shown = author.id <= answer.seen or (author.person == answer.person and answer.source != IMPORT)
    removed = shown and answer.start <= span[0] and span[1] <= answer.end and span[2] <= answer.newest_label
    return removed or any(overlap(span, new) for new in answer.spans)
