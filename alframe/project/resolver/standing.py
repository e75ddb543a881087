"""What stands now: in characters for any place, and in tokens for the whole pool."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from alframe.arrays import Ints
from alframe.framework.interfaces import Task
from alframe.project.layout import Layout
from alframe.project.log.entries import SAYING, Entry, Heard, Kind, Log
from alframe.project.resolver.passages import Passages, joined
from alframe.text.ranges import clusters
from alframe.text.resolver import Dispute, Resolution, resolve
from alframe.text.spans import Span, Spans
from alframe.text.statements import Source, Statement

UNKNOWN, SETTLED = 0, 1  # the first two codes
BY_TOKEN = ("codes", "answered", "settled", "skipped", "disputed")


class Standing:
    """It passes over the entries about documents that `layout` lacks, until it is given one that has them."""

    def __init__(self, layout: Layout, log: Log, labels: Sequence[str], task: Task) -> None:
        self._layout, self._log, self._task = Layout([]), log, task
        self._passages = Passages()
        self._named: dict[int, list[str]] = {}  # the labels of the spans that start in each sentence
        self.spans: dict[int, list[Span]] = {}  # in tokens. One that crosses a sentence's end is in pieces.
        self.counts: Counter[str] = Counter()  # of spans, by label
        self.disputes: dict[int, list[Dispute]] = {}  # under the sentence where each starts
        self.dispute_count = 0
        self._shared: set[int] = set()  # the sentences that several people have spoken of
        self.readers: dict[int, set[str]] = {}  # the people whose answer about all of a sentence stands
        self.reader_counts: Ints = np.zeros(0, np.int32)  # the same, as a number for every sentence
        self.label_sets = [frozenset[str](), frozenset(labels)]
        self._codes: dict[frozenset[str] | None, int] = {None: SETTLED, frozenset(labels): SETTLED}
        self.codes: Ints = np.zeros(0, np.int32)  # for each token, which of `label_sets` is known there
        self.answered = np.zeros(0, bool)  # for some label
        self.settled = np.zeros(0, bool)  # for every label
        self.skipped = np.zeros(0, bool)
        self.disputed = np.zeros(0, bool)
        self.revisions: Ints = np.zeros(0, np.int64)  # for each sentence, the log's last id when it last changed
        self.grow(layout)

    def grow(self, layout: Layout) -> None:
        """Take in the documents that have come into the pool."""
        added = layout.numbers[len(self._layout.numbers) :].tolist()
        self._layout, (sentences, tokens) = layout, layout.size
        for name in BY_TOKEN:
            setattr(self, name, np.pad(getattr(self, name), (0, tokens - len(getattr(self, name)))))
        added_sentences = 0, sentences - len(self.revisions)
        self.revisions = np.pad(self.revisions, added_sentences)
        self.reader_counts = np.pad(self.reader_counts, added_sentences)
        self.follow([entry for document in added for entry in self._log.of_document(document)])

    def follow(self, new: Sequence[Entry], changed: Sequence[Entry] = ()) -> None:
        """Take in the log's `new` entries, and those whose fate they `changed`."""
        for entry in filter(self._concerns, new):
            self._passages.add(entry, self._layout)
        sentences: set[int] = set()
        for entry in filter(self._concerns, chain(new, changed)):
            sentences.update(self._layout.touching(entry.document, *entry.extent))
        for passage in self._passages.around(sentences):
            self._update(passage)

    def at(
        self, document: int, start: int = 0, end: int | None = None, person: str | None = None, heard: Heard = None
    ) -> Resolution:
        """What stands in a document, or in the sentences that a range of it touches; or one person's own version."""
        if end is None and not start:
            said = self._of_document(document)
        else:
            end = len(self._layout.documents[document].text) if end is None else end
            passages = self._passages.around(self._layout.touching(document, start, end))
            said = joined(chain.from_iterable(passages), self._pieces)
        if person is not None:  # settling a dispute speaks for the team, and leaves one's own version as it was
            source = Source(person, "person")
            said = [s for s in said if s.source == source and self._log.entry(s.number).origin != "dispute"]
        return self.resolved(said, heard)

    def resolved(self, statements: Iterable[Statement], heard: Heard = None) -> Resolution:
        """What these statements of the log add up to, each as it now stands."""
        left, withdrawn = self._log.effect(statements, heard)
        return resolve(left, withdrawn, flat=not self._task.nested) if left else Resolution([], [], [], [])

    def entries_at(self, sentence: int, kind: Kind = "answer") -> list[Entry]:
        """The answers or skips about a sentence that were not undone, withdrawn or replaced."""
        entries = [self._log.entry(said.number) for said in self._pieces(sentence)]
        return [entry for entry in entries if entry.kind == kind and self._log.stands(entry.id)]

    def shared(self) -> list[tuple[Entry, Statement]]:
        """What each entry says of the sentences that several people have spoken of, oldest first."""
        return [(self._log.entry(said.number), said) for said in joined(sorted(self._shared), self._pieces)]

    def flat_spans(self, sentences: Iterable[int]) -> Spans:
        """The spans of these sentences, as positions in the pool."""
        origins = ((self._layout.positions(sentence).start, sentence) for sentence in sentences)
        return Spans.of(
            [
                (at + start, at + end, label)
                for at, sentence in origins
                for start, end, label in self.spans.get(sentence, ())
            ]
        )

    def guessed(self, document: int) -> dict[Source, list[Statement]]:
        """Each source's guesses about a document, oldest first."""
        by_source = defaultdict(list)
        for entry in self._log.of_document(document):
            if entry.statement.source.is_guess and self._log.stands(entry.id):
                by_source[entry.statement.source].append(entry.statement)
        return by_source

    def _pieces(self, sentence: int) -> Sequence[Statement]:
        return self._passages.pieces(sentence)

    def _of_document(self, document: int) -> list[Statement]:
        return [entry.statement for entry in self._log.of_document(document)]

    def _concerns(self, entry: Entry) -> bool:
        documents = self._layout.documents
        has_text = entry.document < len(documents) and bool(documents[entry.document].text)
        return has_text and entry.kind in SAYING and not entry.statement.source.is_guess

    def _update(self, passage: range) -> None:
        said = joined(passage, self._pieces)
        found = self.resolved(said)
        if len({statement.source for statement in said if statement.source.kind == "person"}) > 1:
            self._shared.update(passage)
        else:
            self._shared.difference_update(passage)
        for sentence in passage:
            first, last = self._layout.share(sentence)
            names = [span.label for span in found.spans if first <= span.start < last]
            self.counts.subtract(self._named.get(sentence, ()))
            self.counts.update(names)
            self._named[sentence] = names
            self.dispute_count -= len(self.disputes.pop(sentence, ()))
            if disputes := [dispute for dispute in found.disputes if first <= dispute.start < last]:
                self.disputes[sentence] = disputes
                self.dispute_count += len(disputes)
            self._mark_tokens(sentence, found)
            self._mark_skips(sentence, said)
            self._note_readers(sentence, said)
            self.revisions[sentence] = self._log.last

    def _mark_tokens(self, sentence: int, found: Resolution) -> None:
        layout, tokens = self._layout, self._layout.positions(sentence)
        spans = {(*layout.within(sentence, start, end), label) for start, end, label in found.spans}
        self.spans[sentence] = sorted(span for span in spans if span[0] < span[1])
        codes, disputed = self.codes[tokens], self.disputed[tokens]
        codes[:] = disputed[:] = 0
        for part in found.known if self._task.spans else ():
            codes[slice(*layout.inside(sentence, part.start, part.end))] = self._code(part.labels)
        for dispute in found.disputes:
            disputed[slice(*layout.within(sentence, dispute.start, dispute.end))] = True
        # All of a group of overlapping spans gets one code, so that no run of equal codes cuts a span.
        for start, end, _ in clusters(self.spans[sentence]):
            if found.disputes and disputed[start:end].any():
                disputed[start:end] = True
            elif self._task.nested:
                sets = [self.label_sets[code] for code in set(codes[start:end].tolist())]
                codes[start:end] = self._code(frozenset.intersection(*sets))
            else:
                codes[start:end] = SETTLED  # a span leaves no room for another
        if found.disputes:
            codes[disputed] = UNKNOWN
        self.answered[tokens], self.settled[tokens] = codes != UNKNOWN, codes == SETTLED

    def _mark_skips(self, sentence: int, said: Sequence[Statement]) -> None:
        """A skip holds until a later answer."""
        skipped = self.skipped[self._layout.positions(sentence)]
        skipped[:] = False
        if any(statement.number in self._log.skips for statement in said):
            for statement in (each for each in said if self._log.entry(each.number).kind != "fact"):
                for place in statement.ranges if statement.number in self._log.current else ():
                    skipped[slice(*self._layout.within(sentence, *place))] = statement.number in self._log.skips

    def _note_readers(self, sentence: int, said: Sequence[Statement]) -> None:
        tokens, log = self._layout.positions(sentence), self._log
        if tokens.start == tokens.stop:
            return
        start, end = self._layout.extent(sentence)
        entries = (log.entry(statement.number) for statement in said if statement.source.kind == "person")
        whole = (entry for entry in entries if entry.kind == "answer" and entry.start <= start and end <= entry.end)
        self.readers[sentence] = {entry.person for entry in whole if log.stands(entry.id)}
        self.reader_counts[sentence] = len(self.readers[sentence])

    def _code(self, labels: frozenset[str] | None) -> int:
        if labels not in self._codes:
            self._codes[labels] = len(self.label_sets)
            self.label_sets.append(labels or frozenset())
        return self._codes[labels]
