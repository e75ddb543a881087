"""The answers of a project in format 1, and what they meant there."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from alframe.project.log.entries import IMPORT
from alframe.project.log.store import Store
from alframe.text.ranges import overlap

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
