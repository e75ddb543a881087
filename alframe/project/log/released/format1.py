"""Converts a project of format 1, in which the last answer about a word won."""

import json
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from alframe.framework.registry import Registry
from alframe.project.layout import Layout
from alframe.project.log.entries import IMPORT, Entry, Kind, Log
from alframe.project.log.labels import Label, LabelSet, Merged
from alframe.project.log.rows import Row, compact, to_entries, to_rows
from alframe.project.log.store import Store
from alframe.text.ranges import clusters, intersect_ranges, overlap
from alframe.text.resolver import resolve
from alframe.text.statements import Mention, Source, Statement

KINDS: dict[str, Kind] = {"label": "answer", "skip": "skip", "undo": "undo"}
OUTCOME = "earlier answers"  # the name under which the last word of format 1 is kept
Marked = tuple[int, int, int]  # start and end in the tokens of a sentence, and a label's id


class Answer(NamedTuple):
    """A row of the table `answers`."""

    id: int
    time: str
    key: str
    person: str
    kind: str  # "label", "skip" or "undo"
    source: str  # how the question came up
    sentence: int
    start: int
    end: int
    focus_start: int
    focus_end: int
    newest_label: int  # labels with a higher id were not looked for
    seen: int
    replaces: int | None
    seconds: float
    spans: Sequence[Marked]


def read_answers(store: Store) -> list[Answer]:
    rows = store.run("SELECT * FROM answers ORDER BY id")
    return [Answer._make([*row[:-1], list(map(tuple, json.loads(row[-1])))]) for row in rows]


def replay(answers: Sequence[Answer], length: int) -> tuple[list[Marked], list[int]]:
    """The spans that stood in one sentence, and for each of its tokens the newest label looked for there."""
    undone = {answer.replaces for answer in answers if answer.kind == "undo"}
    gone = undone | {answer.replaces for answer in answers if answer.id not in undone}
    standing = [answer for answer in answers if answer.kind == "label" and answer.id not in gone]
    authors: dict[Marked, Answer] = {}
    newest = [0] * length
    for answer in sorted(standing, key=lambda answer: answer.source != IMPORT):
        for span in [span for span, author in authors.items() if _overrules(answer, span, author)]:
            del authors[span]
            newest[span[0] : span[1]] = [0] * (span[1] - span[0])
        for token in range(answer.start, answer.end):
            newest[token] = max(newest[token], answer.newest_label)
        authors.update(dict.fromkeys(answer.spans, answer))
    return sorted(authors), newest


def _overrules(answer: Answer, span: Marked, author: Answer) -> bool:
    """An earlier span gave way to a new one. It gave way to silence only if it was shown whole, and removed."""
    shown = author.id <= answer.seen or (author.person == answer.person and answer.source != IMPORT)
    removed = shown and answer.start <= span[0] and span[1] <= answer.end and span[2] <= answer.newest_label
    return removed or any(overlap(span, new) for new in answer.spans)


def convert(store: Store, registry: Registry) -> None:
    settings, answers = store.settings(), read_answers(store)
    labels = _labels(store, answers)
    store.run("PRAGMA defer_foreign_keys = ON")
    store.run("CREATE INDEX replaced ON answers (replaces)")  # or dropping the table would take quadratic time
    for table in ("answers", "labels", "settings"):
        store.run(f"DROP TABLE {table}")
    store.run("ALTER TABLE documents RENAME TO old")
    store.make_tables()
    store.set(**settings)
    store.save_labels(labels.rows.values())
    store.run("INSERT INTO texts SELECT digest, text, tokens, sentences, meta, columns FROM old")
    store.run("INSERT INTO documents (number, digest) SELECT id - 1, digest FROM old")
    store.run("DROP TABLE old")

    layout, log = Layout(list(store.documents(range(store.count_documents())))), Log()
    has_outside = registry.create("task", settings["task"]).spans
    store.append(_row(answer, layout) for answer in answers)
    log.extend(to_entries(store.rows(), labels, has_outside))
    store.append(to_rows(_withdrawals(answers, log), labels))
    log.extend(to_entries(store.rows(after=log.last), labels, has_outside))
    by_sentence = defaultdict(list)
    for answer in answers:
        by_sentence[answer.sentence].append(answer)
    outcomes: list[Entry] = []
    for together in (together for together in by_sentence.values() if len(together) > 1):
        document = layout.document_of(together[0].sentence)
        for said, is_withdrawn in _outcomes(together, log, layout, labels):
            outcomes.append(Entry("answer", document, said, uuid.uuid4().hex, IMPORT))
            if is_withdrawn:
                outcomes.append(
                    Entry("withdraw", document, said, uuid.uuid4().hex, IMPORT, replaces=log.last + len(outcomes))
                )
    store.append(to_rows(outcomes, labels, uuid.uuid4().hex))


def _labels(store: Store, answers: Sequence[Answer]) -> LabelSet:
    rows = store.run("SELECT id, name, definition, words, merged_into FROM labels ORDER BY id")
    names, counts = {row[0]: row[1] for row in rows}, Counter(span[2] for a in answers for span in a.spans)
    labels = []
    for number, name, definition, words, into in rows:
        synonym = into is not None and _were_one((name, names[into]), (counts[number], counts[into]))
        # A merge had copied its words to the other label.
        labels.append(
            Label(number, name, definition, json.loads(words) if into is None else [], (), into, Merged(synonym))
        )
    return LabelSet(labels)


def _were_one(names: tuple[str, str], counts: tuple[int, int]) -> bool:
    """Format 1 did not say what a merge meant. This reads it as release 0.2.0 did, so that both give one export."""
    likeness = SequenceMatcher(None, names[0].casefold(), names[1].casefold()).ratio()
    return likeness > 0.75 or min(counts) <= 0.1 * sum(counts)


def _row(answer: Answer, layout: Layout) -> Row:
    def place(start: int, end: int) -> tuple[int, int]:
        return layout.characters(answer.sentence, start, end)

    is_file = answer.source == IMPORT
    spans = [(*place(start, end), label) for start, end, label in answer.spans]
    ranges, focus = [place(answer.start, answer.end)], place(answer.focus_start, answer.focus_end)
    return Row(
        id=answer.id,
        time=answer.time,
        key=answer.key,
        kind=KINDS[answer.kind],
        document=layout.document_of(answer.sentence),
        origin="" if answer.kind == "undo" else answer.source,
        replaces=answer.replaces,
        batch=f"{IMPORT} {answer.time}" if is_file else None,
        mirrors=None,
        source=answer.person,
        source_kind="file" if is_file else "person",
        seen=None if is_file else max(answer.seen, answer.replaces or 0),
        seconds=answer.seconds,
        labels=compact(list(range(1, answer.newest_label + 1))),
        said=compact({"ranges": ranges, "spans": spans, "focus": focus}),
    )


def _withdrawals(answers: Sequence[Answer], log: Log) -> Iterator[Entry]:
    """In format 1 a change took the place of someone else's answer, so withdrawing the change withdrew both."""
    withdrawn_by: dict[int, Source] = {}
    for answer in reversed(answers):
        if answer.replaces is None or answer.kind == "undo" or log.is_undone(answer.id):
            continue
        source = Source(answer.person, "person") if answer.kind == "skip" else withdrawn_by.get(answer.id)
        if source:
            withdrawn_by[answer.replaces] = source
    for number, source in withdrawn_by.items():
        if log.stands(number):
            entry = log.entry(number)
            said = Statement(source, entry.statement.ranges)
            yield Entry("withdraw", entry.document, said, uuid.uuid4().hex, IMPORT, replaces=number)


def _outcomes(
    answers: Sequence[Answer], log: Log, layout: Layout, labels: LabelSet
) -> Iterator[tuple[Statement, bool]]:
    """Format 1 let the last word win. Where the same answers now add up to something else, say what stood then.

    A statement that is withdrawn at once removes spans, and leaves their words unknown.
    """
    sentence, tokens = answers[0].sentence, layout.tokens(answers[0].sentence)
    marked, newest = replay(answers, len(tokens))
    stood = [Mention(*layout.characters(sentence, start, end), labels.name_of[label]) for start, end, label in marked]
    said = [log.entry(a.id).statement for a in answers if a.kind == "label" and not log.is_undone(a.id)]
    now = resolve(said, {statement.number for statement in said if not log.stands(statement.number)})
    read = [(*token, label) for token, label in zip(tokens, newest, strict=True) if label]
    lost = [token for token in read if not any(overlap(token, part) for part in (*now.known, *stood))]
    differing = [*set(stood).symmetric_difference(now.spans), *now.disputes, *lost]
    for start, end, places in clusters(place[:2] for place in (*differing, *stood)):
        if not any(place[:2] in places for place in differing):
            continue
        inside = [token for token in read if overlap(token, (start, end))]
        spans = [span for span in stood if overlap(span, (start, end))]
        sought = labels.up_to(min((label for _, _, label in inside), default=0))
        if sought is not None:
            sought |= {span.label for s in said for span in s.spans if overlap(span, (start, end))}
        unread = [token for token, label in zip(tokens, newest, strict=True) if not label]
        ranges = [(start, end)] if not intersect_ranges([(start, end)], unread) else [place[:2] for place in inside]
        is_personal = any(s.source.kind == "person" and overlap(s.extent, (start, end)) for s in said)
        source = Source(OUTCOME, "person" if is_personal else "file")
        if ranges != [(start, end)]:
            yield Statement(source, [(start, end)], spans, seen=log.last), True
        if ranges:
            yield Statement(source, ranges, spans, sought, seen=log.last if is_personal else None), False
